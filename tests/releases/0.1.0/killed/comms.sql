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
INSERT INTO "definitions" VALUES('owed','{"id":"owed","title":"owed","run":"echo owed >> \"$OUT/launches\"; echo owed > owed"}','{"id":"owed","title":"owed","run":"echo owed >> \"$OUT/launches\"; echo owed > owed"}',0,'owed');
INSERT INTO "definitions" VALUES('checking','{"id":"checking","title":"checking","run":"echo checking >> \"$OUT/launches\"; echo checking > checking","needs":["owed"],"check":["echo checking >> \"$OUT/checks\"\nuntil [ -e \"$OUT/go\" ]; do sleep 0.02; done\n"]}','{"id":"checking","title":"checking","run":"echo checking >> \"$OUT/launches\"; echo checking > checking","needs":["owed"],"check":["echo checking >> \"$OUT/checks\"\nuntil [ -e \"$OUT/go\" ]; do sleep 0.02; done\n"]}',0,'checking');
INSERT INTO "definitions" VALUES('unsaved','{"id":"unsaved","title":"Work until the power fails.","prompt":"Work until the power fails."}','{"id":"unsaved","title":"Work until the power fails.","prompt":"Work until the power fails."}',0,'unsaved');
INSERT INTO "definitions" VALUES('alive','{"id":"alive","title":"Outlive the daemon.","prompt":"Outlive the daemon."}','{"id":"alive","title":"Outlive the daemon.","prompt":"Outlive the daemon."}',0,'alive');
CREATE TABLE events (
    id        INTEGER PRIMARY KEY,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    task_id   TEXT NOT NULL,
    event     TEXT NOT NULL,                -- the new state, or the name of something else that happened
    detail    TEXT NOT NULL DEFAULT '',

    previous  TEXT                          -- the state that was left; NULL unless this is a change of state
);
INSERT INTO "events" VALUES(1,'2026-12-29 11:21:51.076','task-00','run_started','plan',NULL);
INSERT INTO "events" VALUES(2,'2026-12-29 11:21:51.076','task-00','notice','agents: worker. A musician may edit its workspace and run commands without asking, and cannot git push; helper roles only read',NULL);
INSERT INTO "events" VALUES(3,'2026-12-29 11:21:51.079','task-00','revision','4 tasks added',NULL);
INSERT INTO "events" VALUES(4,'2026-12-29 11:21:51.079','task-00','notice','first, the plan''s setup and check are tried on the base',NULL);
INSERT INTO "events" VALUES(5,'2026-12-29 11:21:51.198','owed','watching','','pending');
INSERT INTO "events" VALUES(6,'2026-12-29 11:21:51.199','unsaved','watching','offered to worker','pending');
INSERT INTO "events" VALUES(7,'2026-12-29 11:21:51.200','alive','watching','offered to worker','pending');
INSERT INTO "events" VALUES(8,'2026-12-29 11:21:51.288','owed','working','s3-d2e7e378','watching');
INSERT INTO "events" VALUES(9,'2026-12-29 11:21:51.295','owed','verifying','the musician finished','working');
INSERT INTO "events" VALUES(10,'2026-12-29 11:21:51.304','unsaved','working','s4-b23a1e7c','watching');
INSERT INTO "events" VALUES(11,'2026-12-29 11:21:51.385','owed','complete','landed as 7f2286ec21','verifying');
INSERT INTO "events" VALUES(12,'2026-12-29 11:21:51.386','checking','watching','','pending');
INSERT INTO "events" VALUES(13,'2026-12-29 11:21:51.418','checking','working','s10-a59fcbf6','watching');
INSERT INTO "events" VALUES(14,'2026-12-29 11:21:51.424','checking','verifying','the musician finished','working');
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
INSERT INTO "needs" VALUES('checking','owed');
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
INSERT INTO "orchestration_tasks" VALUES('task-00','working',NULL,NULL,NULL,'2026-12-29 11:21:51',NULL,NULL,0,'2026-12-29 11:21:51',NULL,14008,NULL,0,0,NULL,'Conductor','',1,0,0,2,NULL,NULL,0.0,0,0,0,NULL,0,0,0,0,0,0,NULL,0);
INSERT INTO "orchestration_tasks" VALUES('owed','complete','@PLACE@/project/.conductor/plan/sessions/s3-d2e7e378/prompt.md',NULL,'musician-owed','2026-12-29 11:21:51','2026-12-29 11:21:51',NULL,0,'2026-12-29 11:21:51',NULL,NULL,NULL,0,0,NULL,'owed','landed as 7f2286ec21',7,11,1,1,1,NULL,0.0,1,0,1,NULL,0,0,0,0,0,1,'7f2286ec21b8abf5c265102a23f42da88010a9e8',1);
INSERT INTO "orchestration_tasks" VALUES('checking','verifying','@PLACE@/project/.conductor/plan/sessions/s10-a59fcbf6/prompt.md',NULL,'musician-checking','2026-12-29 11:21:51',NULL,NULL,0,'2026-12-29 11:21:51',NULL,NULL,'@STATE@/conductor/plan-@CRC@/task-1',0,0,NULL,'checking','the musician finished',4,14,1,1,2,NULL,0.0,0,0,0,NULL,0,0,0,0,0,0,NULL,0);
INSERT INTO "orchestration_tasks" VALUES('unsaved','working','@PLACE@/project/.conductor/plan/sessions/s4-b23a1e7c/prompt.md','s4-b23a1e7c','musician-unsaved','2026-12-29 11:21:51',NULL,NULL,0,'2026-12-29 11:21:51',NULL,14099,'@STATE@/conductor/plan-@CRC@/task-2',0,0,NULL,'Work until the power fails.','offered to worker',3,10,1,1,3,NULL,0.0,0,0,0,'worker',0,0,0,0,0,0,NULL,0);
INSERT INTO "orchestration_tasks" VALUES('alive','watching','@PLACE@/project/.conductor/plan/sessions/s5-ba244bfc/prompt.md',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,'@STATE@/conductor/plan-@CRC@/task-3',0,0,NULL,'Outlive the daemon.','offered to worker',3,7,0,0,4,NULL,0.0,0,0,0,'worker',0,0,0,0,0,0,NULL,0);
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
INSERT INTO "revisions" VALUES(1,'2026-12-29 11:21:51.079','plan','task-00','task-00','4 tasks added','[]','[]',1,0);
CREATE TABLE run (
    key   TEXT PRIMARY KEY NOT NULL,
    value TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO "run" VALUES('command','["conductor", "start", "@PLACE@/project/plan.yaml"]');
INSERT INTO "run" VALUES('cursor','14');
INSERT INTO "run" VALUES('ending','null');
INSERT INTO "run" VALUES('memory','{"gated": false, "examined": true, "pool_after": 0, "starts": 1, "rounds": 1, "corrections_since": 1798543311.075221, "cost_usd": 0, "tokens": 0, "prepared": true, "red": false, "green": "b9942c6124a1b883950eea65de047c47ccabc745 ff24d7e6", "check_seconds": 0.006}');
INSERT INTO "run" VALUES('plan','{"path": "@PLACE@/project/plan.yaml", "root": "@PLACE@/project", "format": "native", "names_agent": true, "notes": [], "sources": ["plan.yaml"], "documents": []}');
INSERT INTO "run" VALUES('settings','{"name": "plan", "goal": "Be killed with work underway at each stage.", "mandatory": [], "jobs": 4, "corrections": 0, "retries": 3, "backoff": 0.02, "relaunches": 0, "review_cycles": 5, "consultations": 3, "stale_after": 540, "stall_after": null, "timeout": 7200, "grace": 5, "operator_wait": 0.0, "workspace": "worktree", "workdir": ".", "resources": {}, "base": "HEAD", "setup": ["mkdir -p deps\necho installed > deps/library\necho generated > generated\nwhile [ -e \"$OUT/hold-setup\" ] && [ $CONDUCTOR_TASK_ID = alive ]; do touch \"$OUT/setting-up\"; sleep 0.02; done\n"], "copied": [".env"], "check": ["test -e deps/library"], "check_at": "task", "expect_red": false, "protect": [], "commit_message": "{title}", "agent": ["worker"], "agents": {"worker": {"type": null, "command": "set -e\nwait_for() { until [ -e \"$OUT/$1\" ]; do sleep 0.02; done; }\necho $CONDUCTOR_TASK_ID >> \"$OUT/launches\"\ncase $CONDUCTOR_TASK_ID in\n  unsaved)\n    if [ -e \"$OUT/go\" ]; then\n      cat data/results deps/library generated .env > \"$OUT/found\"\n      { git log --all --format=%s; git -C \"$CONDUCTOR_ROOT\" log --all --format=%s; } > \"$OUT/history\"\n      echo finished > finished\n    else\n      echo committed > committed; git add committed; git commit -qm ''A commit of my own''\n      echo staged > staged; git add staged\n      echo edited >> README; echo untracked > untracked; rm obsolete\n      mkdir data; echo hours of work > data/results\n      touch \"$OUT/edited\"; wait_for go\n    fi;;\n  alive)\n    echo before > before; echo waiting >> \"$OUT/alive\"; wait_for finish\n    grep -q ''Outlive the daemon'' \"$CONDUCTOR_PROMPT\"\n    git add before; git commit -qm ''Before the upgrade''\n    echo after > after\n    musician done ''Lived through the upgrade.'';;\nesac\n", "claims": false, "model": null, "jobs": null, "reserve": 0.0, "provides": [], "args": [], "env": {}}}, "advisor": null, "repetiteur": null, "copyist": null, "reviewer": [], "fallback_after": 300, "budget_usd": null, "budget_tokens": null, "fixes": [], "error_budget": 100, "strict": false, "task_pool": null, "post_accept": "touch \"$OUT/accepting\"\nuntil [ -e \"$OUT/go\" ]; do sleep 0.02; done\necho $CONDUCTOR_TASK_ID $CONDUCTOR_COMMIT >> \"$OUT/accepted\"\n", "notify": []}');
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
INSERT INTO "sessions" VALUES('s1-b0aef1b5','task-00','setup',NULL,'@HOST@',14032,'2026-12-29 11:21:51.134','2026-12-29 11:21:51.148','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s1-b0aef1b5/output.log',1,58674.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',1,'setup 14fddf70',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s2-ad17e527','task-00','check',NULL,'@HOST@',14041,'2026-12-29 11:21:51.168','2026-12-29 11:21:51.179','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s2-ad17e527/output.log',2,58678.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',1,'prepare None 13ee547c6ad1dabab630066f9836a7a27c267588 ff24d7e6',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s3-d2e7e378','owed','musician',NULL,'@HOST@',14094,'2026-12-29 11:21:51.199','2026-12-29 11:21:51.294','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s3-d2e7e378/output.log',3,58689.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/task-1',5,'',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s4-b23a1e7c','unsaved','musician','worker','@HOST@',14099,'2026-12-29 11:21:51.200',NULL,NULL,NULL,'@PLACE@/project/.conductor/plan/sessions/s4-b23a1e7c/output.log',4,58690.0,'another-boot',0,1,'@STATE@/conductor/plan-@CRC@/task-2',6,'','command',0,NULL,NULL,NULL,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s5-ba244bfc','alive','musician','worker','@HOST@',NULL,'2026-12-29 11:21:51.200',NULL,NULL,NULL,'@PLACE@/project/.conductor/plan/sessions/s5-ba244bfc/output.log',5,NULL,NULL,0,2,'@STATE@/conductor/plan-@CRC@/task-3',7,'','command',0,NULL,NULL,NULL,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s6-1c0bbdd8','owed','setup',NULL,'@HOST@',14068,'2026-12-29 11:21:51.235','2026-12-29 11:21:51.252','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s6-1c0bbdd8/output.log',6,58684.0,'another-boot',0,3,'@STATE@/conductor/plan-@CRC@/task-1',5,'setup 14fddf70',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s7-ce24a6b0','unsaved','setup',NULL,'@HOST@',14076,'2026-12-29 11:21:51.252','2026-12-29 11:21:51.269','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s7-ce24a6b0/output.log',7,58686.0,'another-boot',0,4,'@STATE@/conductor/plan-@CRC@/task-2',6,'setup 14fddf70',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s8-c4457f74','alive','setup',NULL,'@HOST@',14083,'2026-12-29 11:21:51.265','2026-12-29 11:21:51.538','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s8-c4457f74/output.log',8,58687.0,'another-boot',0,3,'@STATE@/conductor/plan-@CRC@/task-3',7,'setup 14fddf70',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s9-4a7234da','owed','check',NULL,'@HOST@',14133,'2026-12-29 11:21:51.362','2026-12-29 11:21:51.373','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s9-4a7234da/output.log',9,58697.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',9,'verify None b9942c6124a1b883950eea65de047c47ccabc745 ff24d7e6',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s10-a59fcbf6','checking','musician',NULL,'@HOST@',14153,'2026-12-29 11:21:51.386','2026-12-29 11:21:51.424','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s10-a59fcbf6/output.log',10,58702.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/task-1',12,'',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s11-76ea53db','owed','hook',NULL,'@HOST@',14141,'2026-12-29 11:21:51.390',NULL,NULL,NULL,'@PLACE@/project/.conductor/plan/sessions/s11-76ea53db/output.log',11,58700.0,'another-boot',0,4,'@PLACE@/project',11,'post_accept 1',NULL,0,NULL,NULL,NULL,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s12-a8b2d00e','checking','check',NULL,'@HOST@',14184,'2026-12-29 11:21:51.481',NULL,NULL,NULL,'@PLACE@/project/.conductor/plan/sessions/s12-a8b2d00e/output.log',12,58709.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',14,'verify None 792183dc30404938db637a7aee73bc7a91ba572d 5ac21f2a',NULL,0,NULL,NULL,NULL,0,NULL,NULL,0);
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
