-- The public tables, and the guards that hold musicians to the protocol. Columns below a blank line are Conductor's
-- own. Nothing here needs more than plain SQL, since any SQLite client may run these triggers.

CREATE TABLE orchestration_tasks (
    task_id          TEXT PRIMARY KEY NOT NULL,
    state            TEXT NOT NULL DEFAULT 'pending',
    instruction_path TEXT,
    session_id       TEXT,
    worked_by        TEXT,
    started_at       TEXT,
    completed_at     TEXT,
    report_path      TEXT,
    retry_count      INTEGER DEFAULT 0,
    last_heartbeat   TEXT,
    last_error       TEXT,
    pid              INTEGER,
    workspace        TEXT,
    external         INTEGER NOT NULL DEFAULT 0,
    corrections      INTEGER NOT NULL DEFAULT 0,
    skip_reason      TEXT CHECK (skip_reason IN ('operator', 'optional', 'unanswered')),

    title            TEXT NOT NULL DEFAULT '',
    why              TEXT NOT NULL DEFAULT '',   -- Conductor's reason for its last move
    stamp            INTEGER NOT NULL DEFAULT 0, -- only Conductor raises it, which tells its writes apart
    episode          INTEGER NOT NULL DEFAULT 0, -- the event that began the present state
    claims           INTEGER NOT NULL DEFAULT 0,
    beats            INTEGER NOT NULL DEFAULT 0, -- heartbeats, since two in one second look alike
    position         INTEGER,                    -- in the plan; NULL for a row that is no task
    phase            REAL,
    priority         REAL NOT NULL DEFAULT 0,
    chain            INTEGER NOT NULL DEFAULT 0, -- the longest chain of tasks that wait behind it
    unmet            INTEGER NOT NULL DEFAULT 0, -- needs that are not settled
    settled          INTEGER NOT NULL DEFAULT 0, -- finished in a way that lets others go on
    agent            TEXT,                       -- the one that has the task, or is to have it next
    fresh_after      INTEGER NOT NULL DEFAULT 0, -- no conversation from this session, or an earlier one, is resumed
    guided_after     INTEGER NOT NULL DEFAULT 0, -- messages up to this one belong to earlier counts
    on_trial         INTEGER NOT NULL DEFAULT 0, -- the operator applied a fix, and hears of the next failure
    rerun            INTEGER NOT NULL DEFAULT 0, -- it was complete before
    forced           INTEGER NOT NULL DEFAULT 0,
    verified         INTEGER NOT NULL DEFAULT 0,
    landing          TEXT,                       -- its commit, recorded before the branch moves
    accept_due       INTEGER NOT NULL DEFAULT 0  -- post_accept has yet to succeed
);

CREATE INDEX tasks_by_state ON orchestration_tasks (state, position);
CREATE INDEX tasks_ready ON orchestration_tasks (external, phase, claims = 0, priority, chain DESC, position)
 WHERE state IN ('pending', 'watching', 'fix_proposed', 'exit_requested') AND unmet = 0 AND session_id IS NULL
   AND position IS NOT NULL AND (external = 0 OR state = 'pending');
CREATE INDEX tasks_unsettled ON orchestration_tasks (phase) WHERE settled = 0 AND position IS NOT NULL;
CREATE INDEX tasks_unverified ON orchestration_tasks (forced) WHERE state = 'complete' AND verified = 0;
CREATE INDEX tasks_by_workspace ON orchestration_tasks (workspace) WHERE workspace IS NOT NULL;

CREATE TABLE orchestration_messages (
    id           INTEGER PRIMARY KEY,
    task_id      TEXT NOT NULL,
    from_session TEXT,
    message      TEXT,
    message_type TEXT,
    timestamp    TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now'))
);
CREATE INDEX messages_by_task ON orchestration_messages (task_id);

CREATE TABLE repetiteur_conversation (
    id        INTEGER PRIMARY KEY,
    task_id   TEXT,
    sender    TEXT NOT NULL,
    message   TEXT NOT NULL,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),

    turn      TEXT UNIQUE -- so that a consultation which is adopted is not written down twice
);

CREATE TABLE sessions (
    session_id    TEXT NOT NULL UNIQUE,
    task_id       TEXT NOT NULL,
    role          TEXT NOT NULL,
    agent         TEXT,
    host          TEXT,
    pid           INTEGER,
    started_at    TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    ended_at      TEXT,
    outcome       TEXT,
    cost_usd      REAL,
    log_path      TEXT,

    number        INTEGER PRIMARY KEY,
    pid_started   REAL,
    boot          TEXT,
    beats         INTEGER NOT NULL DEFAULT 0,
    slot          INTEGER NOT NULL DEFAULT 0,
    workspace     TEXT,
    episode       INTEGER NOT NULL DEFAULT 0, -- of the task, when the session began
    purpose       TEXT NOT NULL DEFAULT '',   -- with the episode, how a later daemon finds it again
    adapter       TEXT,                       -- what reads its log; NULL for a plain command
    claims_itself INTEGER NOT NULL DEFAULT 0,
    waiting       TEXT,                       -- why no machine has taken it yet
    ending        TEXT,                       -- why Conductor is ending it
    exit_status   INTEGER,
    tokens        INTEGER NOT NULL DEFAULT 0,
    conversation  TEXT,
    total_usd     REAL,                       -- the conversation's running totals, as its agent counts them
    total_tokens  INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX sessions_by_task ON sessions (task_id, episode);
CREATE INDEX sessions_open ON sessions (task_id) WHERE ended_at IS NULL;
CREATE UNIQUE INDEX one_musician_a_task ON sessions (task_id) WHERE ended_at IS NULL AND role = 'musician';

CREATE TABLE interventions (
    id          INTEGER PRIMARY KEY,
    task_id     TEXT NOT NULL,              -- task-00 for a question about the whole run
    question    TEXT NOT NULL,
    choices     TEXT NOT NULL,              -- a JSON list
    answer      TEXT,
    note        TEXT,
    asked_at    TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    answered_at TEXT,

    subject     TEXT NOT NULL DEFAULT '',
    deadline    TEXT,
    closed_at   TEXT                        -- once the answer was acted on, or the question no longer stands
);
CREATE INDEX interventions_open ON interventions (task_id) WHERE closed_at IS NULL;

CREATE TABLE requests (
    id       INTEGER PRIMARY KEY,
    action   TEXT NOT NULL,
    task_id  TEXT,
    argument TEXT,
    result   TEXT
);
CREATE INDEX requests_open ON requests (id) WHERE result IS NULL;

CREATE TABLE events (
    id        INTEGER PRIMARY KEY,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    task_id   TEXT NOT NULL,
    event     TEXT NOT NULL,                -- the new state, or the name of something else that happened
    detail    TEXT NOT NULL DEFAULT '',

    previous  TEXT                          -- the state that was left; NULL unless this is a change of state
);
CREATE INDEX events_by_task ON events (task_id);

INSERT INTO orchestration_tasks (task_id, state, title) VALUES ('task-00', 'exited', 'Conductor');

CREATE TRIGGER guard_task BEFORE UPDATE OF state, session_id ON orchestration_tasks
WHEN new.stamp = old.stamp
BEGIN
    SELECT CASE
        WHEN new.state IS NULL OR new.state NOT IN ('working', 'error', 'needs_review', 'exited', 'complete')
             AND new.state <> old.state
        THEN RAISE(ABORT, 'not a state for a musician: claim with working, then set error, needs_review, exited, complete or working')
        WHEN old.state = 'pending' AND new.state = 'working'
        THEN RAISE(ABORT, 'a pending task is not offered yet: claim it once it is watching, fix_proposed or exit_requested')
        WHEN old.position IS NULL
          OR old.state IN ('pending', 'exited', 'verifying', 'escalated', 'awaiting_operator', 'complete', 'skipped', 'removed')
        THEN RAISE(IGNORE)
        -- A task that has an owner takes any report, and no new owner.
        WHEN old.session_id IS NOT NULL
        THEN CASE WHEN new.session_id IS NOT old.session_id THEN RAISE(IGNORE) END
        -- One that has none takes only a claim.
        WHEN new.state <> 'working' OR old.state NOT IN ('watching', 'fix_proposed', 'exit_requested')
        THEN RAISE(IGNORE)
        WHEN new.session_id IS NULL
        THEN RAISE(ABORT, 'nobody owns this task: claim it by setting both state = working and session_id')
    END;
END;

-- One trigger, because separate ones would log out of order.
CREATE TRIGGER log_task AFTER UPDATE OF state ON orchestration_tasks
WHEN new.position IS NOT NULL AND (new.state <> old.state OR new.stamp <> old.stamp AND new.episode = 0)
BEGIN
    INSERT INTO events (task_id, event, detail, previous) VALUES (
        new.task_id,
        CASE WHEN new.state = 'complete' AND new.stamp = old.stamp THEN 'verifying' ELSE new.state END,
        CASE WHEN new.stamp <> old.stamp THEN new.why
             WHEN new.state = 'error' THEN substr(CAST(coalesce(new.last_error, '') AS TEXT), 1, 2000)
             ELSE CAST(new.session_id AS TEXT) END,
        old.state
    );
    UPDATE orchestration_tasks
       SET episode = last_insert_rowid(),
           claims = claims + (old.session_id IS NULL AND new.session_id IS NOT NULL),
           worked_by = CASE
               WHEN old.session_id IS NOT NULL OR new.session_id IS NULL THEN worked_by
               WHEN claims = 0 THEN 'musician-' || task_id
               ELSE 'musician-' || task_id || '-S' || (claims + 1) END
     WHERE task_id = new.task_id;
    -- A musician can only say that it is done. Conductor decides whether it is.
    UPDATE orchestration_tasks SET state = 'verifying', stamp = stamp + 1
     WHERE task_id = new.task_id AND new.state = 'complete' AND new.stamp = old.stamp;
END;

CREATE TRIGGER count_heartbeat AFTER UPDATE OF last_heartbeat ON orchestration_tasks
BEGIN
    UPDATE orchestration_tasks SET beats = beats + 1 WHERE task_id = new.task_id;
END;

-- INSERT OR REPLACE would pass by the guard above.
CREATE TRIGGER guard_new_task BEFORE INSERT ON orchestration_tasks
WHEN new.stamp = 0 AND new.task_id NOT GLOB 'fallback-*'
BEGIN
    SELECT RAISE(ABORT, 'tasks come from the plan: use UPDATE to claim one or to report on it');
END;

CREATE TRIGGER guard_lost_task BEFORE DELETE ON orchestration_tasks
WHEN old.task_id NOT GLOB 'fallback-*'
BEGIN
    SELECT RAISE(ABORT, 'tasks come from the plan: take it out of the plan, or use conductor skip');
END;

CREATE TRIGGER log_message AFTER INSERT ON orchestration_messages
WHEN new.message_type IN ('emergency', 'claim_blocked')
BEGIN
    INSERT INTO events (task_id, event, detail) VALUES (
        new.task_id,
        new.message_type,
        CAST(coalesce(CASE new.message_type WHEN 'emergency' THEN new.message ELSE new.from_session END, '') AS TEXT)
    );
END;

CREATE TRIGGER guard_answer BEFORE UPDATE OF answer ON interventions
WHEN new.answer IS NOT old.answer
BEGIN
    SELECT CASE
        WHEN old.closed_at IS NOT NULL
        THEN RAISE(ABORT, 'this question is closed: conductor status shows the open ones')
        WHEN instr(new.answer, '"')
          OR NOT instr(old.choices, '"' || CASE new.answer WHEN 'skip_task' THEN 'skip' ELSE new.answer END || '"')
        THEN RAISE(ABORT, 'the answer must be one of the choices of this question')
    END;
END;

CREATE TRIGGER log_answer AFTER UPDATE OF answer ON interventions
WHEN new.answer IS NOT old.answer AND new.answer IS NOT NULL
BEGIN
    UPDATE interventions SET answered_at = strftime('%Y-%m-%d %H:%M:%f', 'now') WHERE id = new.id;
    INSERT INTO events (task_id, event, detail) VALUES (new.task_id, 'answer', new.answer);
END;

CREATE TRIGGER log_request AFTER INSERT ON requests
BEGIN
    INSERT INTO events (task_id, event, detail) VALUES (coalesce(new.task_id, 'task-00'), 'request', new.action);
END;
