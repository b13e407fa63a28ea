PRAGMA application_id = 1129270852;
PRAGMA user_version = 3;
PRAGMA journal_mode = wal;
BEGIN TRANSACTION;
CREATE TABLE definitions (
    task_id    TEXT PRIMARY KEY NOT NULL,
    definition TEXT NOT NULL,              -- JSON: the task as it stands, revisions included
    source     TEXT,                       -- JSON: as the plan file last had it; NULL if it came from elsewhere
    ticked     INTEGER NOT NULL DEFAULT 0, -- in the plan file
    family     TEXT NOT NULL               -- the task that it was added for, or itself
);
INSERT INTO "definitions" VALUES('feature','{"id":"feature","title":"Add the feature.","prompt":"Add the feature."}','{"id":"feature","title":"Add the feature.","prompt":"Add the feature."}',0,'feature');
INSERT INTO "definitions" VALUES('repair-1','{"id":"repair-1","title":"Make the plan''s check pass","prompt":"The plan''s check fails on the work that has landed. Find the cause and mend it, with the smallest change that is right. Do not weaken, skip or delete a test.\n\nCheckFailed: `test ! -e bug` exited with status 1"}',NULL,0,'repair-1');
INSERT INTO "definitions" VALUES('repair-2','{"id":"repair-2","title":"Make the plan''s check pass","prompt":"The plan''s check fails on the work that has landed. Find the cause and mend it, with the smallest change that is right. Do not weaken, skip or delete a test.\n\nCheckFailed: `test ! -e bug` exited with status 1"}',NULL,0,'repair-2');
INSERT INTO "definitions" VALUES('repair-3','{"id":"repair-3","title":"Make the plan''s check pass","prompt":"The plan''s check fails on the work that has landed. Find the cause and mend it, with the smallest change that is right. Do not weaken, skip or delete a test.\n\nCheckFailed: `test ! -e bug` exited with status 1"}',NULL,0,'repair-3');
CREATE TABLE events (
    id        INTEGER PRIMARY KEY,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    task_id   TEXT NOT NULL,
    event     TEXT NOT NULL,                -- the new state, or the name of something else that happened
    detail    TEXT NOT NULL DEFAULT '',

    previous  TEXT                          -- the state that was left; NULL unless this is a change of state
);
INSERT INTO "events" VALUES(1,'2026-12-29 11:21:52.095','task-00','run_started','plan',NULL);
INSERT INTO "events" VALUES(2,'2026-12-29 11:21:52.095','task-00','notice','agents: worker. A musician may edit its workspace and run commands without asking, and cannot git push; helper roles only read',NULL);
INSERT INTO "events" VALUES(3,'2026-12-29 11:21:52.096','task-00','revision','1 task added',NULL);
INSERT INTO "events" VALUES(4,'2026-12-29 11:21:52.097','task-00','notice','first, the plan''s setup and check are tried on the base',NULL);
INSERT INTO "events" VALUES(5,'2026-12-29 11:21:52.177','feature','watching','offered to worker','pending');
INSERT INTO "events" VALUES(6,'2026-12-29 11:21:52.199','feature','working','s2-e21c5000','watching');
INSERT INTO "events" VALUES(7,'2026-12-29 11:21:52.206','feature','verifying','the musician finished','working');
INSERT INTO "events" VALUES(8,'2026-12-29 11:21:52.248','feature','complete','landed as a1bb747cf9','verifying');
INSERT INTO "events" VALUES(9,'2026-12-29 11:21:52.275','task-00','revision','repair: the plan''s check fails, so repair-1 is added',NULL);
INSERT INTO "events" VALUES(10,'2026-12-29 11:21:52.276','repair-1','watching','offered to worker','pending');
INSERT INTO "events" VALUES(11,'2026-12-29 11:21:52.296','repair-1','working','s4-57edabd8','watching');
INSERT INTO "events" VALUES(12,'2026-12-29 11:21:52.303','repair-1','verifying','the musician finished','working');
INSERT INTO "events" VALUES(13,'2026-12-29 11:21:52.343','repair-1','complete','landed as 029863dbf1','verifying');
INSERT INTO "events" VALUES(14,'2026-12-29 11:21:52.367','task-00','revision','repair: the plan''s check fails, so repair-2 is added',NULL);
INSERT INTO "events" VALUES(15,'2026-12-29 11:21:52.367','repair-2','watching','offered to worker','pending');
INSERT INTO "events" VALUES(16,'2026-12-29 11:21:52.387','repair-2','working','s6-2f8641a0','watching');
INSERT INTO "events" VALUES(17,'2026-12-29 11:21:52.394','repair-2','verifying','the musician finished','working');
INSERT INTO "events" VALUES(18,'2026-12-29 11:21:52.434','repair-2','complete','landed as bcb8a64331','verifying');
INSERT INTO "events" VALUES(19,'2026-12-29 11:21:52.461','task-00','revision','repair: the plan''s check fails, so repair-3 is added',NULL);
INSERT INTO "events" VALUES(20,'2026-12-29 11:21:52.462','repair-3','watching','offered to worker','pending');
INSERT INTO "events" VALUES(21,'2026-12-29 11:21:52.480','repair-3','working','s8-6eb4caa6','watching');
INSERT INTO "events" VALUES(22,'2026-12-29 11:21:52.487','repair-3','verifying','the musician finished','working');
INSERT INTO "events" VALUES(23,'2026-12-29 11:21:52.525','repair-3','complete','landed as bb6aab2d0e','verifying');
INSERT INTO "events" VALUES(24,'2026-12-29 11:21:52.550','task-00','failed','the plan''s check fails: CheckFailed: `test ! -e bug` exited with status 1',NULL);
INSERT INTO "events" VALUES(25,'2026-12-29 11:21:52.554','task-00','run_ended','the plan''s check fails: CheckFailed: `test ! -e bug` exited with status 1',NULL);
CREATE TABLE failures (
    id         INTEGER PRIMARY KEY,
    timestamp  TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    task_id    TEXT NOT NULL,
    episode    INTEGER NOT NULL,
    session_id TEXT,
    name       TEXT NOT NULL,
    type       TEXT NOT NULL,
    message    TEXT NOT NULL,
    evidence   TEXT NOT NULL,
    reported   INTEGER NOT NULL,           -- by the musician itself
    response   TEXT NOT NULL,
    delay      REAL NOT NULL,              -- seconds, before the response
    rule       INTEGER,                    -- its place under `fixes`
    matched    TEXT NOT NULL,              -- the text that the rule matched
    fix        TEXT NOT NULL,
    forgiven   INTEGER NOT NULL DEFAULT 0  -- counts have started afresh since
);
CREATE TABLE holds (
    scope   TEXT NOT NULL,                 -- 'run', or 'agent:NAME'
    reason  TEXT NOT NULL,
    detail  TEXT NOT NULL,
    since   TEXT NOT NULL,
    until   TEXT,                          -- NULL until it is lifted
    strikes INTEGER NOT NULL DEFAULT 0,    -- provider failures in a row
    PRIMARY KEY (scope, reason)
) WITHOUT ROWID;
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
CREATE TABLE needs (
    task_id TEXT NOT NULL,
    needed  TEXT NOT NULL,
    PRIMARY KEY (task_id, needed)
) WITHOUT ROWID;
CREATE TABLE orchestration_messages (
    id           INTEGER PRIMARY KEY,
    task_id      TEXT NOT NULL,
    from_session TEXT,
    message      TEXT,
    message_type TEXT,
    timestamp    TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now'))
);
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
INSERT INTO "orchestration_tasks" VALUES('task-00','exited',NULL,NULL,NULL,'2026-12-29 11:21:52','2026-12-29 11:21:52',NULL,0,'2026-12-29 11:21:52',NULL,14220,NULL,0,0,NULL,'Conductor','',2,0,0,2,NULL,NULL,0.0,0,0,0,NULL,0,0,0,0,0,0,NULL,0);
INSERT INTO "orchestration_tasks" VALUES('feature','complete','@PLACE@/project/.conductor/plan/sessions/s2-e21c5000/prompt.md',NULL,'musician-feature','2026-12-29 11:21:52','2026-12-29 11:21:52',NULL,0,'2026-12-29 11:21:52',NULL,NULL,NULL,0,0,NULL,'Add the feature.','landed as a1bb747cf9',6,8,1,1,1,NULL,0.0,0,0,1,'worker',0,0,0,0,0,0,'a1bb747cf94fed014270a1e035e46534ae12adf5',0);
INSERT INTO "orchestration_tasks" VALUES('repair-1','complete','@PLACE@/project/.conductor/plan/sessions/s4-57edabd8/prompt.md',NULL,'musician-repair-1','2026-12-29 11:21:52','2026-12-29 11:21:52',NULL,0,'2026-12-29 11:21:52',NULL,NULL,NULL,0,0,NULL,'Make the plan''s check pass','landed as 029863dbf1',6,13,1,1,2,NULL,0.0,0,0,1,'worker',0,0,0,0,0,0,'029863dbf1e05f118379fffe4da32be6b45f13c4',0);
INSERT INTO "orchestration_tasks" VALUES('repair-2','complete','@PLACE@/project/.conductor/plan/sessions/s6-2f8641a0/prompt.md',NULL,'musician-repair-2','2026-12-29 11:21:52','2026-12-29 11:21:52',NULL,0,'2026-12-29 11:21:52',NULL,NULL,NULL,0,0,NULL,'Make the plan''s check pass','landed as bcb8a64331',6,18,1,1,3,NULL,0.0,0,0,1,'worker',0,0,0,0,0,0,'bcb8a64331df10ae837d1150d4aa21dd7a46aad7',0);
INSERT INTO "orchestration_tasks" VALUES('repair-3','complete','@PLACE@/project/.conductor/plan/sessions/s8-6eb4caa6/prompt.md',NULL,'musician-repair-3','2026-12-29 11:21:52','2026-12-29 11:21:52',NULL,0,'2026-12-29 11:21:52',NULL,NULL,NULL,0,0,NULL,'Make the plan''s check pass','landed as bb6aab2d0e',6,23,1,1,4,NULL,0.0,0,0,1,'worker',0,0,0,0,0,0,'bb6aab2d0ed5f9a2ddac08fe910fe8526e2cb0b3',0);
CREATE TABLE repetiteur_conversation (
    id        INTEGER PRIMARY KEY,
    task_id   TEXT,
    sender    TEXT NOT NULL,
    message   TEXT NOT NULL,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),

    turn      TEXT UNIQUE -- so that a consultation which is adopted is not written down twice
);
CREATE TABLE requests (
    id       INTEGER PRIMARY KEY,
    action   TEXT NOT NULL,
    task_id  TEXT,
    argument TEXT,
    result   TEXT
);
CREATE TABLE revisions (
    id        INTEGER PRIMARY KEY,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    origin    TEXT NOT NULL,
    task_id   TEXT NOT NULL,               -- that it was made for; task-00 for the whole plan
    family    TEXT NOT NULL,
    summary   TEXT NOT NULL,
    put       TEXT NOT NULL,               -- JSON: the tasks added or changed
    remove    TEXT NOT NULL,               -- JSON: ids
    applied   INTEGER NOT NULL,            -- 0 for one that waited for an approval
    forgiven  INTEGER NOT NULL DEFAULT 0   -- it no longer counts against `consultations`
);
INSERT INTO "revisions" VALUES(1,'2026-12-29 11:21:52.096','plan','task-00','task-00','1 task added','[]','[]',1,0);
INSERT INTO "revisions" VALUES(2,'2026-12-29 11:21:52.275','repair','task-00','task-00','the plan''s check fails, so repair-1 is added','[{"id":"repair-1","title":"Make the plan''s check pass","prompt":"The plan''s check fails on the work that has landed. Find the cause and mend it, with the smallest change that is right. Do not weaken, skip or delete a test.\n\nCheckFailed: `test ! -e bug` exited with status 1"}]','[]',1,0);
INSERT INTO "revisions" VALUES(3,'2026-12-29 11:21:52.367','repair','task-00','task-00','the plan''s check fails, so repair-2 is added','[{"id":"repair-2","title":"Make the plan''s check pass","prompt":"The plan''s check fails on the work that has landed. Find the cause and mend it, with the smallest change that is right. Do not weaken, skip or delete a test.\n\nCheckFailed: `test ! -e bug` exited with status 1"}]','[]',1,0);
INSERT INTO "revisions" VALUES(4,'2026-12-29 11:21:52.461','repair','task-00','task-00','the plan''s check fails, so repair-3 is added','[{"id":"repair-3","title":"Make the plan''s check pass","prompt":"The plan''s check fails on the work that has landed. Find the cause and mend it, with the smallest change that is right. Do not weaken, skip or delete a test.\n\nCheckFailed: `test ! -e bug` exited with status 1"}]','[]',1,0);
CREATE TABLE run (
    key   TEXT PRIMARY KEY NOT NULL,
    value TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO "run" VALUES('command','["conductor", "start", "@PLACE@/project/plan.yaml"]');
INSERT INTO "run" VALUES('cursor','25');
INSERT INTO "run" VALUES('ending','{"status": 1, "why": "the plan''s check fails: CheckFailed: `test ! -e bug` exited with status 1"}');
INSERT INTO "run" VALUES('memory','{"gated": false, "examined": true, "pool_after": 0, "starts": 1, "rounds": 5, "corrections_since": 1798543312.0929494, "cost_usd": 0, "tokens": 0, "prepared": true, "red": false, "green": "13ee547c6ad1dabab630066f9836a7a27c267588 12e05bd4", "check_seconds": 0.005, "repairs": 3}');
INSERT INTO "run" VALUES('plan','{"path": "@PLACE@/project/plan.yaml", "root": "@PLACE@/project", "format": "native", "names_agent": true, "notes": [], "sources": ["plan.yaml"], "documents": []}');
INSERT INTO "run" VALUES('settings','{"name": "plan", "goal": "End with a last check that fails, and no repair left.", "mandatory": [], "jobs": 4, "corrections": 5, "retries": 3, "backoff": 0.02, "relaunches": 2, "review_cycles": 5, "consultations": 3, "stale_after": 540, "stall_after": null, "timeout": 7200, "grace": 5, "operator_wait": 0.0, "workspace": "worktree", "workdir": ".", "resources": {}, "base": "HEAD", "setup": [], "copied": [], "check": ["test ! -e bug"], "check_at": "end", "expect_red": false, "protect": [], "commit_message": "{title}", "agent": ["worker"], "agents": {"worker": {"type": null, "command": "echo $CONDUCTOR_TASK_ID >> \"$OUT/launches\"\necho $CONDUCTOR_TASK_ID > $CONDUCTOR_TASK_ID\necho bug > bug\n", "claims": false, "model": null, "jobs": null, "reserve": 0.0, "provides": [], "args": [], "env": {}}}, "advisor": null, "repetiteur": null, "copyist": null, "reviewer": [], "fallback_after": 300, "budget_usd": null, "budget_tokens": null, "fixes": [], "error_budget": 100, "strict": false, "task_pool": null, "post_accept": null, "notify": []}');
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
INSERT INTO "sessions" VALUES('s1-6f92e7c8','task-00','check',NULL,'@HOST@',14240,'2026-12-29 11:21:52.144','2026-12-29 11:21:52.156','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s1-6f92e7c8/output.log',1,58775.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',1,'prepare None 13ee547c6ad1dabab630066f9836a7a27c267588 12e05bd4',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s2-e21c5000','feature','musician','worker','@HOST@',14251,'2026-12-29 11:21:52.177','2026-12-29 11:21:52.205','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s2-e21c5000/output.log',2,58780.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/task-1',5,'','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s3-8efac3e5','task-00','check',NULL,'@HOST@',14267,'2026-12-29 11:21:52.262','2026-12-29 11:21:52.272','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s3-8efac3e5/output.log',3,58787.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',1,'gate None 00a6864696d368591726e19256803429a140a979 12e05bd4',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s4-57edabd8','repair-1','musician','worker','@HOST@',14271,'2026-12-29 11:21:52.277','2026-12-29 11:21:52.302','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s4-57edabd8/output.log',4,58790.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/task-1',10,'','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s5-2700b8aa','task-00','check',NULL,'@HOST@',14287,'2026-12-29 11:21:52.356','2026-12-29 11:21:52.364','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s5-2700b8aa/output.log',5,58796.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',2,'gate None ca71fcdb4508572bab5b6c4dec8026c301f6dc0e 12e05bd4',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s6-2f8641a0','repair-2','musician','worker','@HOST@',14291,'2026-12-29 11:21:52.367','2026-12-29 11:21:52.393','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s6-2f8641a0/output.log',6,58799.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/task-1',15,'','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s7-12b3c22b','task-00','check',NULL,'@HOST@',14307,'2026-12-29 11:21:52.449','2026-12-29 11:21:52.459','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s7-12b3c22b/output.log',7,58806.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',3,'gate None 01c4278692854088a426977d6eea9d8208f03b11 12e05bd4',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s8-6eb4caa6','repair-3','musician','worker','@HOST@',14311,'2026-12-29 11:21:52.462','2026-12-29 11:21:52.486','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s8-6eb4caa6/output.log',8,58808.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/task-1',20,'','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s9-95fc31a0','task-00','check',NULL,'@HOST@',14327,'2026-12-29 11:21:52.538','2026-12-29 11:21:52.548','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s9-95fc31a0/output.log',9,58815.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',4,'gate None 72e16a83a7426f4090ce04ded6aa28ef99731e23 12e05bd4',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
CREATE INDEX tasks_by_state ON orchestration_tasks (state, position);
CREATE INDEX tasks_ready ON orchestration_tasks (external, phase, claims = 0, priority, chain DESC, position)
 WHERE state IN ('pending', 'watching', 'fix_proposed', 'exit_requested') AND unmet = 0 AND session_id IS NULL
   AND position IS NOT NULL AND (external = 0 OR state = 'pending');
CREATE INDEX tasks_unsettled ON orchestration_tasks (phase) WHERE settled = 0 AND position IS NOT NULL;
CREATE INDEX tasks_unverified ON orchestration_tasks (forced) WHERE state = 'complete' AND verified = 0;
CREATE INDEX tasks_by_workspace ON orchestration_tasks (workspace) WHERE workspace IS NOT NULL;
CREATE INDEX messages_by_task ON orchestration_messages (task_id);
CREATE INDEX sessions_by_task ON sessions (task_id, episode);
CREATE INDEX sessions_open ON sessions (task_id) WHERE ended_at IS NULL;
CREATE UNIQUE INDEX one_musician_a_task ON sessions (task_id) WHERE ended_at IS NULL AND role = 'musician';
CREATE INDEX interventions_open ON interventions (task_id) WHERE closed_at IS NULL;
CREATE INDEX requests_open ON requests (id) WHERE result IS NULL;
CREATE INDEX events_by_task ON events (task_id);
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
CREATE INDEX needs_by_needed ON needs (needed);
CREATE INDEX revisions_by_family ON revisions (family);
CREATE INDEX failures_by_task ON failures (task_id, forgiven);
CREATE INDEX corrections_by_time ON failures (timestamp) WHERE response = 'correct';
CREATE INDEX events_degraded ON events (task_id) WHERE event = 'degraded';
CREATE VIEW open_questions AS
SELECT id, task_id, subject, question, choices, asked_at, deadline
  FROM interventions WHERE closed_at IS NULL AND answer IS NULL;
CREATE VIEW task_overview AS
SELECT task_id, title, state,
       CASE
           WHEN settled THEN NULL
           WHEN state = 'pending' AND unmet > 0 THEN
               (SELECT needed FROM needs JOIN orchestration_tasks other ON other.task_id = needed
                 WHERE needs.task_id = task.task_id AND NOT other.settled)
               || CASE WHEN unmet > 1 THEN ' and ' || (unmet - 1) || ' more' ELSE '' END
           WHEN state IN ('awaiting_operator', 'skipped') THEN coalesce(
               (SELECT 'an answer to question ' || id FROM open_questions WHERE task_id = task.task_id),
               'the run to be started again')
           WHEN state = 'escalated' THEN 'the Repetiteur'
           WHEN state = 'error' THEN 'a fix'
           WHEN state = 'needs_review' THEN 'a review'
           WHEN task_id IN (SELECT task_id FROM sessions WHERE ended_at IS NULL) THEN
               (SELECT 'a machine: ' || max(waiting) FROM sessions WHERE task_id = task.task_id AND ended_at IS NULL)
           WHEN state = 'verifying' THEN coalesce((SELECT detail FROM holds WHERE scope = 'landing'), 'its turn to land')
           WHEN session_id IS NOT NULL THEN NULL
           WHEN external AND state <> 'pending' THEN 'a claim'
           WHEN phase > (SELECT min(phase) FROM orchestration_tasks WHERE settled = 0 AND position IS NOT NULL)
               THEN 'an earlier phase'
           ELSE coalesce(
               (SELECT 'the run to be started again' FROM orchestration_tasks
                 WHERE task_id = 'task-00' AND state = 'exited'),
               (SELECT 'the run''s hold: ' || reason FROM holds WHERE scope = 'run'),
               (SELECT 'the run''s ' || role FROM sessions
                 WHERE task_id = 'task-00' AND ended_at IS NULL AND role IN ('setup', 'check')),
               (SELECT substr(scope, 7) || ': ' || replace(reason, '_', ' ') FROM holds
                 WHERE scope GLOB 'agent:*' AND scope = coalesce('agent:' || task.agent, scope)
                   AND coalesce(until > datetime('now'), 1)
                   AND (SELECT instr(definition, '"prompt":') FROM definitions WHERE task_id = task.task_id)),
               'a free slot' || (SELECT CASE WHEN instr(definition, '"files":') THEN ', or its files' ELSE '' END
                                   FROM definitions WHERE task_id = task.task_id))
       END AS waits_for,
       (SELECT timestamp FROM events WHERE id = episode) AS since,
       why, agent, corrections, verified, forced, skip_reason, landing, phase, position
  FROM orchestration_tasks task WHERE position IS NOT NULL;
CREATE VIEW stale_sessions AS
SELECT task_id, session_id, state, pid, last_heartbeat,
       strftime('%s', 'now') - strftime('%s', last_heartbeat) AS silent_seconds
  FROM orchestration_tasks
 WHERE state = 'working' AND position IS NOT NULL
   AND strftime('%s', 'now') - strftime('%s', last_heartbeat) > (
       -- The plan's stale_after, read without the JSON functions. `never` reads as 0.
       SELECT nullif(CAST(substr(value, instr(value, '"stale_after": ') + 15) AS REAL), 0) FROM run WHERE key = 'settings');
CREATE VIEW failure_log AS
SELECT id, timestamp, task_id, failures.session_id, name, type, message, evidence, response, delay, fix,
       CASE WHEN response = 'halt' THEN 'critical'
            WHEN response IN ('escalate', 'ask') THEN 'high'
            WHEN response IN ('correct', 'resolve', 'rework') THEN 'medium'
            ELSE 'low' END AS severity,
       state AS task_state
  FROM failures JOIN orchestration_tasks USING (task_id);
CREATE VIEW costs AS
SELECT task_id, agent, role, count(*) AS sessions, sum(cost_usd) AS cost_usd, sum(tokens) AS tokens
  FROM sessions WHERE agent IS NOT NULL AND pid IS NOT NULL GROUP BY task_id, agent, role;
COMMIT;
