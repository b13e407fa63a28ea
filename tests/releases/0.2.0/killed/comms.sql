PRAGMA application_id = 1129270852;
PRAGMA user_version = 6;
PRAGMA journal_mode = wal;
BEGIN TRANSACTION;
CREATE TABLE checks (
    id         INTEGER PRIMARY KEY,
    timestamp  TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    task_id    TEXT NOT NULL,    -- that it was run for; task-00 for the whole run
    session_id TEXT UNIQUE,      -- NULL if `setup` failed first
    owner      TEXT,             -- the task whose own check it is; NULL for the plan's
    commands   TEXT NOT NULL,    -- a JSON list
    terms      TEXT NOT NULL,    -- a digest of all that decides the result, apart from the tree
    commit_id  TEXT NOT NULL,
    tree       TEXT NOT NULL,
    fresh      INTEGER NOT NULL, -- its workspace held nothing from earlier
    alone      INTEGER NOT NULL, -- no other check ran beside it
    passed     INTEGER NOT NULL,
    seconds    REAL,
    tallies    TEXT NOT NULL DEFAULT '[]' -- JSON: for each test runner, how many tests passed and were skipped
);
INSERT INTO "checks" VALUES(1,'2026-12-29 15:52:42.318','task-00','s2-5a455cf6',NULL,'["test -e deps/library"]','ae116b44','6fb159303131489fc5ef8e47d6e41dc5ada3c7e1','13ee547c6ad1dabab630066f9836a7a27c267588',0,1,1,0.028,'[]');
INSERT INTO "checks" VALUES(2,'2026-12-29 15:52:43.098','owed','s10-e24b18ee',NULL,'["test -e deps/library"]','ae116b44','f6e0b0f83567381679305c3c07fc586a96b67c1f','b9942c6124a1b883950eea65de047c47ccabc745',0,1,1,0.026,'[]');
CREATE TABLE definitions (
    task_id    TEXT PRIMARY KEY NOT NULL,
    definition TEXT NOT NULL,              -- JSON: the task as it stands, revisions included
    source     TEXT,                       -- JSON: as the plan file last had it; NULL if it came from elsewhere
    ticked     INTEGER NOT NULL DEFAULT 0, -- in the plan file
    family     TEXT NOT NULL,              -- the task that it was added for, or itself
    added_for  TEXT,                       -- the blocked task for which the Repetiteur added it
    added_by   TEXT NOT NULL DEFAULT '',   -- how it came into the run; empty for a task of the file
    added_base TEXT NOT NULL DEFAULT ''    -- what a sync was told to merge
);
INSERT INTO "definitions" VALUES('owed','{"id":"owed","title":"owed","run":"echo owed >> \"$OUT/launches\"; echo owed > owed"}','{"id":"owed","title":"owed","run":"echo owed >> \"$OUT/launches\"; echo owed > owed"}',0,'owed',NULL,'','');
INSERT INTO "definitions" VALUES('checking','{"id":"checking","title":"checking","run":"echo checking >> \"$OUT/launches\"; echo checking > checking","needs":["owed"],"check":["echo checking >> \"$OUT/checks\"\nuntil [ -e \"$OUT/go\" ]; do sleep 0.02; done\n"]}','{"id":"checking","title":"checking","run":"echo checking >> \"$OUT/launches\"; echo checking > checking","needs":["owed"],"check":["echo checking >> \"$OUT/checks\"\nuntil [ -e \"$OUT/go\" ]; do sleep 0.02; done\n"]}',0,'checking',NULL,'','');
INSERT INTO "definitions" VALUES('unsaved','{"id":"unsaved","title":"Work until the power fails.","prompt":"Work until the power fails."}','{"id":"unsaved","title":"Work until the power fails.","prompt":"Work until the power fails."}',0,'unsaved',NULL,'','');
INSERT INTO "definitions" VALUES('alive','{"id":"alive","title":"Outlive the daemon.","prompt":"Outlive the daemon."}','{"id":"alive","title":"Outlive the daemon.","prompt":"Outlive the daemon."}',0,'alive',NULL,'','');
CREATE TABLE events (
    id        INTEGER PRIMARY KEY,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    task_id   TEXT NOT NULL,
    event     TEXT NOT NULL,                -- the new state, or the name of something else that happened
    detail    TEXT NOT NULL DEFAULT '',

    previous  TEXT,                         -- the state that was left; NULL unless this is a change of state
    question_id INTEGER                     -- for the event `question`
);
INSERT INTO "events" VALUES(1,'2026-12-29 15:52:41.843','task-00','run_started','plan',NULL,NULL);
INSERT INTO "events" VALUES(2,'2026-12-29 15:52:41.843','task-00','notice','agents: worker. A musician may edit its workspace and run commands without asking, and cannot git push',NULL,NULL);
INSERT INTO "events" VALUES(3,'2026-12-29 15:52:41.843','task-00','notice','not confined: worker, commands (`run`, `check`, `setup`)',NULL,NULL);
INSERT INTO "events" VALUES(4,'2026-12-29 15:52:41.848','task-00','revision','4 tasks added',NULL,NULL);
INSERT INTO "events" VALUES(5,'2026-12-29 15:52:41.849','task-00','notice','first, the plan''s setup and check are tried on the base',NULL,NULL);
INSERT INTO "events" VALUES(6,'2026-12-29 15:52:42.331','owed','watching','','pending',NULL);
INSERT INTO "events" VALUES(7,'2026-12-29 15:52:42.340','unsaved','watching','offered to worker','pending',NULL);
INSERT INTO "events" VALUES(8,'2026-12-29 15:52:42.344','alive','watching','offered to worker','pending',NULL);
INSERT INTO "events" VALUES(9,'2026-12-29 15:52:42.564','unsaved','working','s4-7d0eab4a','watching',NULL);
INSERT INTO "events" VALUES(10,'2026-12-29 15:52:42.607','owed','working','s3-1063d6f4','watching',NULL);
INSERT INTO "events" VALUES(11,'2026-12-29 15:52:42.624','owed','verifying','the musician finished','working',NULL);
INSERT INTO "events" VALUES(12,'2026-12-29 15:52:43.166','owed','complete','landed as f6e0b0f835','verifying',NULL);
INSERT INTO "events" VALUES(13,'2026-12-29 15:52:43.168','checking','watching','','pending',NULL);
INSERT INTO "events" VALUES(14,'2026-12-29 15:52:43.404','checking','working','s11-dad23908','watching',NULL);
INSERT INTO "events" VALUES(15,'2026-12-29 15:52:43.420','checking','verifying','the musician finished','working',NULL);
CREATE TABLE failures (
    id         INTEGER PRIMARY KEY,
    timestamp  TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    task_id    TEXT NOT NULL,
    move_id    INTEGER NOT NULL,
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
    forgiven   INTEGER NOT NULL DEFAULT 0, -- counts have started afresh since
    of_run     INTEGER NOT NULL DEFAULT 0, -- it is the whole run's, and counts against no task
    cause      TEXT NOT NULL DEFAULT ''    -- tells apart failures that share a public name
);
CREATE TABLE findings (
    id        INTEGER PRIMARY KEY,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    task_id   TEXT NOT NULL,              -- task-00 for the whole run
    kind      TEXT NOT NULL,
    path      TEXT NOT NULL DEFAULT '',
    detail    TEXT NOT NULL DEFAULT '',
    words     TEXT NOT NULL DEFAULT '',   -- the musician's, if its work was sent back for this
    -- The first two are about work that is not on the branch: it went back to its musician, or is about to land.
    state     TEXT NOT NULL CHECK (state IN ('sent_back', 'landing', 'stands', 'withdrawn', 'cured')),
    cure      TEXT,                       -- JSON: what a later landing must do to cure it
    cured_by  TEXT,                       -- the task that did, or is about to
    UNIQUE (task_id, kind, path, detail)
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
    closed_at   TEXT,                       -- once the answer was acted on, or the question no longer stands
    problem     TEXT NOT NULL DEFAULT ''    -- the question without its list of choices
);
CREATE TABLE landings (
    id         INTEGER PRIMARY KEY,
    timestamp  TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    task_id    TEXT NOT NULL,
    move_id    INTEGER NOT NULL,           -- of the task, when this was recorded
    state      TEXT NOT NULL CHECK (state IN ('recorded', 'landed', 'reverted')),
    commit_id  TEXT NOT NULL,              -- empty where there was nothing to commit
    tree       TEXT NOT NULL DEFAULT '',
    prompt     TEXT,                       -- the one that this work answers
    note       TEXT NOT NULL CHECK (note IN ('', 'unverified', 'forced', 'reverted')), -- as in the commit's trailer
    covers     INTEGER NOT NULL DEFAULT 0, -- the plan's check passed on it
    verified   INTEGER NOT NULL,           -- by its own checks, or by the plan's on a later tree
    accept_due INTEGER NOT NULL DEFAULT 0, -- post_accept has yet to succeed
    CHECK (verified = (note = '') OR note = 'unverified')
);
INSERT INTO "landings" VALUES(1,'2026-12-29 15:52:43.130','owed',11,'landed','f6e0b0f83567381679305c3c07fc586a96b67c1f','b9942c6124a1b883950eea65de047c47ccabc745',NULL,'',1,1,1);
CREATE TABLE message_kinds (
    message_id INTEGER PRIMARY KEY,
    kind       TEXT NOT NULL CHECK (kind IN (
                   'operator', -- the operator's words, which hold for as long as the task lasts
                   'context',  -- advice on a full context, which only the session that asked should follow
                   'log'       -- the end of a program's output, which is no summary of its work
               ))
);
CREATE TABLE needs (
    task_id TEXT NOT NULL,
    needed  TEXT NOT NULL,
    PRIMARY KEY (task_id, needed)
) WITHOUT ROWID;
INSERT INTO "needs" VALUES('checking','owed');
CREATE TABLE notes (
    id        INTEGER PRIMARY KEY,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    task_id   TEXT NOT NULL, -- task-00 for the operator
    text      TEXT NOT NULL
);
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
    move_id          INTEGER NOT NULL DEFAULT 0, -- the event that began the present state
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
    forced           INTEGER NOT NULL DEFAULT 0,
    unheard          INTEGER NOT NULL DEFAULT 0  -- `tell` has said something that no musician was given yet
);
INSERT INTO "orchestration_tasks" VALUES('task-00','working',NULL,NULL,NULL,'2026-12-29 15:52:41',NULL,NULL,0,'2026-12-29 15:52:43',NULL,13880,NULL,0,0,NULL,'Conductor','',1,0,0,3,NULL,NULL,0.0,0,0,0,NULL,0,0,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('owed','complete','@STATE@/conductor/plan-@CRC@.run/sessions/s3-1063d6f4/prompt.md',NULL,'musician-owed','2026-12-29 15:52:42','2026-12-29 15:52:43',NULL,0,'2026-12-29 15:52:42',NULL,NULL,NULL,0,0,NULL,'owed','landed as f6e0b0f835',5,12,1,1,1,NULL,0.0,1,0,1,NULL,0,0,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('checking','verifying','@STATE@/conductor/plan-@CRC@.run/sessions/s11-dad23908/prompt.md',NULL,'musician-checking','2026-12-29 15:52:43',NULL,NULL,0,'2026-12-29 15:52:43',NULL,NULL,'@STATE@/conductor/plan-@CRC@/task-1',0,0,NULL,'checking','the musician finished',4,15,1,1,2,NULL,0.0,0,0,0,NULL,0,0,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('unsaved','working','@STATE@/conductor/plan-@CRC@.run/sessions/s4-7d0eab4a/prompt.md','s4-7d0eab4a','musician-unsaved','2026-12-29 15:52:42',NULL,NULL,0,'2026-12-29 15:52:42',NULL,14280,'@STATE@/conductor/plan-@CRC@/task-2',0,0,NULL,'Work until the power fails.','offered to worker',3,9,1,1,3,NULL,0.0,0,0,0,'worker',0,0,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('alive','watching','@STATE@/conductor/plan-@CRC@.run/sessions/s5-49392620/prompt.md',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,'@STATE@/conductor/plan-@CRC@/task-3',0,0,NULL,'Outlive the daemon.','offered to worker',3,8,0,0,4,NULL,0.0,0,0,0,'worker',0,0,0,0,0);
CREATE TABLE repetiteur_conversation (
    id        INTEGER PRIMARY KEY,
    task_id   TEXT,
    sender    TEXT NOT NULL,
    message   TEXT NOT NULL,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),

    exchange  TEXT UNIQUE -- so that a consultation which is adopted is not written down twice
);
CREATE TABLE requests (
    id       INTEGER PRIMARY KEY,
    action   TEXT NOT NULL,
    task_id  TEXT,
    argument TEXT,
    result   TEXT,
    refused  INTEGER NOT NULL DEFAULT 0,
    options  TEXT, -- a JSON object with more arguments
    added    TEXT  -- the task that it added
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
INSERT INTO "revisions" VALUES(1,'2026-12-29 15:52:41.848','plan','task-00','task-00','4 tasks added','[]','[]',1,0);
CREATE TABLE rulings (
    id        INTEGER PRIMARY KEY,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    terms     TEXT NOT NULL,  -- a digest of the criterion and of what judges it
    tree      TEXT NOT NULL,
    verdict   TEXT NOT NULL CHECK (verdict IN ('met', 'unmet', 'unknown')),
    evidence  TEXT NOT NULL,
    start     INTEGER         -- the only `conductor start` that it holds for; NULL if it holds for all
);
CREATE TABLE run (
    key   TEXT PRIMARY KEY NOT NULL,
    value TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO "run" VALUES('cursor','15');
INSERT INTO "run" VALUES('ending','null');
INSERT INTO "run" VALUES('flags','{"plan": "@PLACE@/project/plan.yaml", "overrides": [], "format": null, "tag": null, "group": null, "ray": null, "db": null, "json": false, "withheld": []}');
INSERT INTO "run" VALUES('memory','{"gated": false, "examined": true, "pool_after": 0, "probe_at": 0, "starts": 1, "rounds": 1, "corrections_since": 1798559561.8274238, "cost_usd": 0, "tokens": 0, "prepared": true, "red": false, "green": {"commit": "f6e0b0f83567381679305c3c07fc586a96b67c1f", "tree": "b9942c6124a1b883950eea65de047c47ccabc745", "terms": "ae116b44"}, "tallied": null, "check_seconds": 0.028, "examined_at": 1798559562.3248389, "seen": {}, "payers": {}, "returns": {}}');
INSERT INTO "run" VALUES('plan','{"path": "@PLACE@/project/plan.yaml", "root": "@PLACE@/project", "format": "native", "names_agent": true, "notes": [], "sources": ["plan.yaml"], "documents": [], "for_a_person": []}');
INSERT INTO "run" VALUES('settings','{"name": "plan", "goal": "Be killed with work underway at each stage.", "accept": [], "for_a_person": [], "mandatory": [], "jobs": 4, "corrections": 0, "retries": 3, "backoff": 0.02, "relaunches": 0, "review_cycles": 5, "consultations": 3, "followups": 3, "stale_after": 540, "stall_after": null, "timeout": 7200, "grace": 5, "operator_wait": 0.0, "workspace": "worktree", "workdir": ".", "resources": {}, "base": "HEAD", "setup": ["mkdir -p deps\necho installed > deps/library\necho generated > generated\nwhile [ -e \"$OUT/hold-setup\" ] && [ $CONDUCTOR_TASK_ID = alive ]; do touch \"$OUT/setting-up\"; sleep 0.02; done\n"], "setup_inputs": [], "copied": [".env"], "check": ["test -e deps/library"], "check_at": "task", "rechecks": 1, "prove": false, "expect_red": false, "protect": [], "confine": "agents", "writable": [], "pass_env": [], "wrap": null, "commit_message": "{title}", "agent": ["worker"], "agents": {"worker": {"type": null, "command": "set -e\nwait_for() { until [ -e \"$OUT/$1\" ]; do sleep 0.02; done; }\necho $CONDUCTOR_TASK_ID >> \"$OUT/launches\"\ncase $CONDUCTOR_TASK_ID in\n  unsaved)\n    if [ -e \"$OUT/go\" ]; then\n      cat data/results deps/library generated .env > \"$OUT/found\"\n      { git log --all --format=%s; git -C \"$CONDUCTOR_ROOT\" log --all --format=%s; } > \"$OUT/history\"\n      echo finished > finished\n    else\n      echo committed > committed; git add committed; git commit -qm ''A commit of my own''\n      echo staged > staged; git add staged\n      echo edited >> README; echo untracked > untracked; rm obsolete\n      mkdir data; echo hours of work > data/results\n      touch \"$OUT/edited\"; wait_for go\n    fi;;\n  alive)\n    echo before > before; echo waiting >> \"$OUT/alive\"; wait_for finish\n    grep -q ''Outlive the daemon'' \"$CONDUCTOR_PROMPT\"\n    git add before; git commit -qm ''Before the upgrade''\n    echo after > after\n    musician done ''Lived through the upgrade.'';;\nesac\n", "claims": false, "model": null, "jobs": null, "reserve": 0.0, "provides": [], "args": [], "env": {}}}, "advisor": null, "repetiteur": null, "copyist": null, "critic": null, "reviewer": [], "fallback_after": 300, "budget_usd": null, "budget_tokens": null, "fixes": [], "error_budget": 100, "strict": false, "task_pool": null, "post_accept": "touch \"$OUT/accepting\"\nuntil [ -e \"$OUT/go\" ]; do sleep 0.02; done\necho $CONDUCTOR_TASK_ID $CONDUCTOR_COMMIT >> \"$OUT/accepted\"\n", "keep_awake": true, "notify": [], "pull_request": "none", "forge": null, "issue": null, "issue_label": null}');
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
    move_id       INTEGER NOT NULL DEFAULT 0, -- of the task, when the session began
    purpose       TEXT NOT NULL DEFAULT '',   -- with move_id, how a later daemon finds it again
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
INSERT INTO "sessions" VALUES('s1-3ab4a7d9','task-00','setup',NULL,'@HOST@',14109,'2026-12-29 15:52:42.042','2026-12-29 15:52:42.093','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s1-3ab4a7d9/output.log',1,52035.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',1,'setup 14fddf70',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s2-5a455cf6','task-00','check',NULL,'@HOST@',14175,'2026-12-29 15:52:42.208','2026-12-29 15:52:42.256','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s2-5a455cf6/output.log',2,52051.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',1,'check 13ee547c6ad1dabab630066f9836a7a27c267588 ae116b44',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s3-1063d6f4','owed','musician',NULL,'@HOST@',14304,'2026-12-29 15:52:42.332','2026-12-29 15:52:42.624','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s3-1063d6f4/output.log',3,52090.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/task-1',6,'',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s4-7d0eab4a','unsaved','musician','worker','@HOST@',14280,'2026-12-29 15:52:42.341',NULL,NULL,NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s4-7d0eab4a/output.log',4,52084.0,'another-boot',0,1,'@STATE@/conductor/plan-@CRC@/task-2',7,'','command',0,NULL,NULL,NULL,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s5-49392620','alive','musician','worker','@HOST@',NULL,'2026-12-29 15:52:42.344',NULL,NULL,NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s5-49392620/output.log',5,NULL,NULL,0,2,'@STATE@/conductor/plan-@CRC@/task-3',8,'','command',0,NULL,NULL,NULL,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s6-212e3375','unsaved','setup',NULL,'@HOST@',14228,'2026-12-29 15:52:42.407','2026-12-29 15:52:42.459','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s6-212e3375/output.log',6,52071.0,'another-boot',0,3,'@STATE@/conductor/plan-@CRC@/task-2',7,'setup 14fddf70',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s7-68478e1e','owed','setup',NULL,'@HOST@',14238,'2026-12-29 15:52:42.432','2026-12-29 15:52:42.495','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s7-68478e1e/output.log',7,52074.0,'another-boot',0,4,'@STATE@/conductor/plan-@CRC@/task-1',6,'setup 14fddf70',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s8-6c2a5360','alive','setup',NULL,'@HOST@',14239,'2026-12-29 15:52:42.441','2026-12-29 15:52:43.841','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s8-6c2a5360/output.log',8,52075.0,'another-boot',0,5,'@STATE@/conductor/plan-@CRC@/task-3',8,'setup 14fddf70',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s9-0704ed1d','owed','setup',NULL,'@HOST@',14422,'2026-12-29 15:52:42.945','2026-12-29 15:52:42.978','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s9-0704ed1d/output.log',9,52125.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',11,'setup 14fddf70',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s10-e24b18ee','owed','check',NULL,'@HOST@',14464,'2026-12-29 15:52:43.034','2026-12-29 15:52:43.089','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s10-e24b18ee/output.log',10,52134.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',11,'check b9942c6124a1b883950eea65de047c47ccabc745 ae116b44 0.0',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s11-dad23908','checking','musician',NULL,'@HOST@',14603,'2026-12-29 15:52:43.168','2026-12-29 15:52:43.420','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s11-dad23908/output.log',11,52169.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/task-1',13,'',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s12-a5b7e26f','owed','hook',NULL,'@HOST@',14502,'2026-12-29 15:52:43.179',NULL,NULL,NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s12-a5b7e26f/output.log',12,52149.0,'another-boot',0,3,'@PLACE@/project',12,'post_accept 1',NULL,0,NULL,NULL,NULL,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s13-c48fe42d','checking','setup',NULL,'@HOST@',14546,'2026-12-29 15:52:43.281','2026-12-29 15:52:43.337','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s13-c48fe42d/output.log',13,52158.0,'another-boot',0,4,'@STATE@/conductor/plan-@CRC@/task-1',13,'setup 14fddf70',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s14-f1be41d2','checking','setup',NULL,'@HOST@',14745,'2026-12-29 15:52:43.669','2026-12-29 15:52:43.713','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s14-f1be41d2/output.log',14,52197.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',15,'setup 14fddf70',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s15-d67944f9','checking','check',NULL,'@HOST@',14770,'2026-12-29 15:52:43.763',NULL,NULL,NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s15-d67944f9/output.log',15,52207.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',15,'check 792183dc30404938db637a7aee73bc7a91ba572d 73f0024c 0.0',NULL,0,NULL,NULL,NULL,0,NULL,NULL,0);
CREATE TABLE shipments (
    request_id INTEGER PRIMARY KEY REFERENCES requests (id),
    timestamp  TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    shipped    TEXT -- as `ship --json` prints it; NULL if a change did not apply or a check failed
);
CREATE INDEX tasks_by_state ON orchestration_tasks (state, position);
CREATE INDEX tasks_ready ON orchestration_tasks (external, phase, claims = 0, priority, chain DESC, position)
 WHERE state IN ('pending', 'watching', 'fix_proposed', 'exit_requested') AND unmet = 0 AND session_id IS NULL
   AND position IS NOT NULL AND (external = 0 OR state = 'pending');
CREATE INDEX tasks_unsettled ON orchestration_tasks (phase) WHERE settled = 0 AND position IS NOT NULL;
CREATE INDEX tasks_by_workspace ON orchestration_tasks (workspace) WHERE workspace IS NOT NULL;
CREATE INDEX tasks_by_position ON orchestration_tasks (position);
CREATE INDEX messages_by_task ON orchestration_messages (task_id);
CREATE INDEX sessions_by_task ON sessions (task_id, move_id);
CREATE INDEX sessions_open ON sessions (task_id) WHERE ended_at IS NULL;
CREATE UNIQUE INDEX one_musician_a_task ON sessions (task_id) WHERE ended_at IS NULL AND role = 'musician';
CREATE INDEX interventions_open ON interventions (task_id) WHERE closed_at IS NULL;
CREATE INDEX requests_open ON requests (id) WHERE result IS NULL;
CREATE INDEX events_by_task ON events (task_id);
CREATE INDEX events_degraded ON events (task_id) WHERE event = 'degraded';
CREATE INDEX definitions_by_added_for ON definitions (added_for) WHERE added_for IS NOT NULL;
CREATE INDEX definitions_of_followups ON definitions (task_id) WHERE added_by = 'followup';
CREATE INDEX needs_by_needed ON needs (needed);
CREATE INDEX revisions_by_family ON revisions (family);
CREATE INDEX failures_by_task ON failures (task_id, forgiven);
CREATE INDEX corrections_by_time ON failures (timestamp) WHERE response = 'correct';
CREATE INDEX landings_by_task ON landings (task_id);
CREATE INDEX landings_uncovered ON landings (id) WHERE note = 'unverified' AND verified = 0;
CREATE INDEX landings_owed ON landings (id) WHERE accept_due = 1;
CREATE INDEX landings_unverified ON landings (task_id) WHERE verified = 0;
CREATE INDEX checks_by_tree ON checks (tree);
CREATE INDEX checks_by_task ON checks (task_id);
CREATE INDEX findings_standing ON findings (kind) WHERE state = 'stands';
CREATE INDEX findings_by_curer ON findings (cured_by) WHERE cured_by IS NOT NULL;
CREATE UNIQUE INDEX notes_once ON notes (text, task_id = 'task-00');
CREATE INDEX notes_by_author ON notes (task_id = 'task-00', id);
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
WHEN new.position IS NOT NULL AND (new.state <> old.state OR new.stamp <> old.stamp AND new.move_id = 0)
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
       SET move_id = last_insert_rowid(),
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
CREATE TRIGGER spend_guidance AFTER INSERT ON events
WHEN new.event = 'verifying'
BEGIN
    UPDATE orchestration_tasks SET guided_after = (SELECT coalesce(max(id), 0) FROM orchestration_messages)
     WHERE task_id = new.task_id;
END;
CREATE TRIGGER log_remark AFTER INSERT ON orchestration_messages
WHEN new.message_type IN ('note', 'flag', 'followup')
BEGIN
    INSERT INTO events (task_id, event, detail)
    VALUES (new.task_id, new.message_type, CAST(coalesce(new.message, '') AS TEXT));
END;
CREATE VIEW open_questions AS
SELECT id, task_id, subject, question, choices, asked_at, deadline
  FROM interventions WHERE closed_at IS NULL AND answer IS NULL;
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
       (SELECT timestamp FROM events WHERE id = task.move_id) AS since,
       why, agent, corrections,
       state = 'complete' AND coalesce(
           (SELECT verified FROM landings WHERE task_id = task.task_id AND state = 'landed' AND note <> 'reverted'
             ORDER BY id DESC LIMIT 1), 0) AS verified,
       forced, skip_reason,
       CASE WHEN state = 'complete' THEN
           (SELECT commit_id FROM landings WHERE task_id = task.task_id AND state = 'landed' AND note <> 'reverted'
             ORDER BY commit_id <> '' DESC, id DESC LIMIT 1) END AS landing,
       phase, position
  FROM orchestration_tasks task WHERE position IS NOT NULL;
COMMIT;
