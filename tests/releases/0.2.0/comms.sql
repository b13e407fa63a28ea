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
INSERT INTO "checks" VALUES(1,'2026-12-29 15:52:27.879','corrected','s9-85c7a842','corrected','["true"]','ccaff515','','shared-27',0,1,1,0.053,'[]');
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
INSERT INTO "definitions" VALUES('corrected','{"id":"corrected","title":"Fail once.","prompt":"Fail once.","check":["true"]}','{"id":"corrected","title":"Fail once.","prompt":"Fail once.","check":["true"]}',0,'corrected',NULL,'','');
INSERT INTO "definitions" VALUES('revised','{"id":"revised","title":"revised","run":"echo revised >> $OUT/launches"}','{"id":"revised","title":"revised","run":"false","alternatives":[{"run":"echo revised >> $OUT/launches"}]}',0,'revised',NULL,'','');
INSERT INTO "definitions" VALUES('skipped','{"id":"skipped","title":"skipped","run":"false","optional":true}','{"id":"skipped","title":"skipped","run":"false","optional":true}',0,'skipped',NULL,'','');
INSERT INTO "definitions" VALUES('answered','{"id":"answered","title":"answered","run":"echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix"}','{"id":"answered","title":"answered","run":"echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix"}',0,'answered',NULL,'','');
INSERT INTO "definitions" VALUES('interrupted','{"id":"interrupted","title":"interrupted","run":"echo interrupted >> $OUT/launches; test -e $OUT/go || sleep 600","needs":["corrected","skipped"]}','{"id":"interrupted","title":"interrupted","run":"echo interrupted >> $OUT/launches; test -e $OUT/go || sleep 600","needs":["corrected","skipped"]}',0,'interrupted',NULL,'','');
INSERT INTO "definitions" VALUES('waiting','{"id":"waiting","title":"waiting","run":"echo waiting >> $OUT/launches","needs":["interrupted","answered","revised"]}','{"id":"waiting","title":"waiting","run":"echo waiting >> $OUT/launches","needs":["interrupted","answered","revised"]}',0,'waiting',NULL,'','');
CREATE TABLE events (
    id        INTEGER PRIMARY KEY,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    task_id   TEXT NOT NULL,
    event     TEXT NOT NULL,                -- the new state, or the name of something else that happened
    detail    TEXT NOT NULL DEFAULT '',

    previous  TEXT,                         -- the state that was left; NULL unless this is a change of state
    question_id INTEGER                     -- for the event `question`
);
INSERT INTO "events" VALUES(1,'2026-12-29 15:52:27.344','task-00','run_started','plan',NULL,NULL);
INSERT INTO "events" VALUES(2,'2026-12-29 15:52:27.344','task-00','notice','agents: worker. A musician may edit its workspace and run commands without asking, and cannot git push',NULL,NULL);
INSERT INTO "events" VALUES(3,'2026-12-29 15:52:27.344','task-00','notice','not confined: worker, commands (`run`, `check`, `setup`)',NULL,NULL);
INSERT INTO "events" VALUES(4,'2026-12-29 15:52:27.358','task-00','revision','6 tasks added',NULL,NULL);
INSERT INTO "events" VALUES(5,'2026-12-29 15:52:27.414','task-00','warning','the plan has no check, so work lands unverified; add a `check`',NULL,NULL);
INSERT INTO "events" VALUES(6,'2026-12-29 15:52:27.441','corrected','watching','offered to worker','pending',NULL);
INSERT INTO "events" VALUES(7,'2026-12-29 15:52:27.459','skipped','watching','','pending',NULL);
INSERT INTO "events" VALUES(8,'2026-12-29 15:52:27.460','revised','watching','','pending',NULL);
INSERT INTO "events" VALUES(9,'2026-12-29 15:52:27.461','answered','watching','','pending',NULL);
INSERT INTO "events" VALUES(10,'2026-12-29 15:52:27.500','corrected','working','s1-c9930ffb','watching',NULL);
INSERT INTO "events" VALUES(11,'2026-12-29 15:52:27.518','skipped','working','s2-7729b6ad','watching',NULL);
INSERT INTO "events" VALUES(12,'2026-12-29 15:52:27.526','answered','working','s4-58a966d7','watching',NULL);
INSERT INTO "events" VALUES(13,'2026-12-29 15:52:27.547','revised','working','s3-2ef0e4bc','watching',NULL);
INSERT INTO "events" VALUES(14,'2026-12-29 15:52:27.559','skipped','error','CommandFailed: `false` exited with status 1','working',NULL);
INSERT INTO "events" VALUES(15,'2026-12-29 15:52:27.560','skipped','fix_proposed','Correction 1 of 1.','error',NULL);
INSERT INTO "events" VALUES(16,'2026-12-29 15:52:27.593','corrected','error','CommandFailed: worker exited with status 1','working',NULL);
INSERT INTO "events" VALUES(17,'2026-12-29 15:52:27.594','corrected','fix_proposed','Correction 1 of 1.','error',NULL);
INSERT INTO "events" VALUES(18,'2026-12-29 15:52:27.619','skipped','working','s5-f83fd95d','fix_proposed',NULL);
INSERT INTO "events" VALUES(19,'2026-12-29 15:52:27.629','corrected','working','s6-f19d2966','fix_proposed',NULL);
INSERT INTO "events" VALUES(20,'2026-12-29 15:52:27.655','answered','error','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','working',NULL);
INSERT INTO "events" VALUES(21,'2026-12-29 15:52:27.656','answered','fix_proposed','Correction 1 of 1.','error',NULL);
INSERT INTO "events" VALUES(22,'2026-12-29 15:52:27.692','skipped','error','CommandFailed: `false` exited with status 1','working',NULL);
INSERT INTO "events" VALUES(23,'2026-12-29 15:52:27.692','skipped','escalated','CommandFailed: `false` exited with status 1','error',NULL);
INSERT INTO "events" VALUES(24,'2026-12-29 15:52:27.700','revised','error','CommandFailed: `false` exited with status 1','working',NULL);
INSERT INTO "events" VALUES(25,'2026-12-29 15:52:27.700','revised','fix_proposed','Correction 1 of 1.','error',NULL);
INSERT INTO "events" VALUES(26,'2026-12-29 15:52:27.721','answered','working','s7-1cf58a26','fix_proposed',NULL);
INSERT INTO "events" VALUES(27,'2026-12-29 15:52:27.735','corrected','verifying','the musician finished','working',NULL);
INSERT INTO "events" VALUES(28,'2026-12-29 15:52:27.751','revised','working','s8-e1039a67','fix_proposed',NULL);
INSERT INTO "events" VALUES(29,'2026-12-29 15:52:27.813','revised','error','CommandFailed: `false` exited with status 1','working',NULL);
INSERT INTO "events" VALUES(30,'2026-12-29 15:52:27.816','revised','escalated','CommandFailed: `false` exited with status 1','error',NULL);
INSERT INTO "events" VALUES(31,'2026-12-29 15:52:27.864','answered','error','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','working',NULL);
INSERT INTO "events" VALUES(32,'2026-12-29 15:52:27.865','answered','escalated','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','error',NULL);
INSERT INTO "events" VALUES(33,'2026-12-29 15:52:27.888','corrected','complete','','verifying',NULL);
INSERT INTO "events" VALUES(34,'2026-12-29 15:52:28.044','skipped','skipped','CommandFailed: `false` exited with status 1','escalated',NULL);
INSERT INTO "events" VALUES(35,'2026-12-29 15:52:28.045','skipped','degraded','the run goes on without skipped',NULL,NULL);
INSERT INTO "events" VALUES(36,'2026-12-29 15:52:28.045','skipped','failed','CommandFailed: `false` exited with status 1',NULL,NULL);
INSERT INTO "events" VALUES(37,'2026-12-29 15:52:28.046','interrupted','watching','','pending',NULL);
INSERT INTO "events" VALUES(38,'2026-12-29 15:52:28.080','interrupted','working','s13-085f1f46','watching',NULL);
INSERT INTO "events" VALUES(39,'2026-12-29 15:52:28.095','answered','awaiting_operator','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','escalated',NULL);
INSERT INTO "events" VALUES(40,'2026-12-29 15:52:28.095','answered','question','1: CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1',NULL,1);
INSERT INTO "events" VALUES(41,'2026-12-29 15:52:28.131','revised','revision','alternative: try the task''s next alternative: echo revised >> $OUT/launches',NULL,NULL);
INSERT INTO "events" VALUES(42,'2026-12-29 15:52:28.137','revised','pending','try the task''s next alternative: echo revised >> $OUT/launches','escalated',NULL);
INSERT INTO "events" VALUES(43,'2026-12-29 15:52:28.138','revised','watching','','pending',NULL);
INSERT INTO "events" VALUES(44,'2026-12-29 15:52:28.160','revised','working','s14-27890560','watching',NULL);
INSERT INTO "events" VALUES(45,'2026-12-29 15:52:28.183','revised','verifying','the musician finished','working',NULL);
INSERT INTO "events" VALUES(46,'2026-12-29 15:52:28.185','revised','complete','','verifying',NULL);
INSERT INTO "events" VALUES(47,'2026-12-29 15:52:28.583','task-00','request','stop',NULL,NULL);
INSERT INTO "events" VALUES(48,'2026-12-29 15:52:28.598','task-00','hold','stopped on request',NULL,NULL);
INSERT INTO "events" VALUES(49,'2026-12-29 15:52:28.598','task-00','steered','stopping: sessions are ended, and their work is kept',NULL,NULL);
INSERT INTO "events" VALUES(50,'2026-12-29 15:52:28.599','interrupted','exit_requested','the run is stopping','working',NULL);
INSERT INTO "events" VALUES(51,'2026-12-29 15:52:28.675','task-00','run_ended','stopped on request',NULL,NULL);
INSERT INTO "events" VALUES(52,'2026-12-29 15:52:29.101','answered','answer','retry',NULL,NULL);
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
INSERT INTO "failures" VALUES(1,'2026-12-29 15:52:27.553','skipped',14,'s2-7729b6ad','CommandFailed','recoverable','`false` exited with status 1','',0,'correct',0.0,NULL,'','Find the cause in the evidence, mend it, and try again.',0,0,'');
INSERT INTO "failures" VALUES(2,'2026-12-29 15:52:27.586','corrected',16,'s1-c9930ffb','CommandFailed','recoverable','worker exited with status 1','',0,'correct',0.0,NULL,'','Find the cause in the evidence, mend it, and try again.',0,0,'');
INSERT INTO "failures" VALUES(3,'2026-12-29 15:52:27.614','answered',20,'s4-58a966d7','CommandFailed','recoverable','`echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','',0,'correct',0.0,NULL,'','Find the cause in the evidence, mend it, and try again.',0,0,'');
INSERT INTO "failures" VALUES(4,'2026-12-29 15:52:27.689','skipped',22,'s5-f83fd95d','CommandFailed','recoverable','`false` exited with status 1','',0,'escalate',0.0,NULL,'','',0,0,'');
INSERT INTO "failures" VALUES(5,'2026-12-29 15:52:27.689','revised',24,'s3-2ef0e4bc','CommandFailed','recoverable','`false` exited with status 1','',0,'correct',0.0,NULL,'','Find the cause in the evidence, mend it, and try again.',1,0,'');
INSERT INTO "failures" VALUES(6,'2026-12-29 15:52:27.802','revised',29,'s8-e1039a67','CommandFailed','recoverable','`false` exited with status 1','',0,'escalate',0.0,NULL,'','',1,0,'');
INSERT INTO "failures" VALUES(7,'2026-12-29 15:52:27.862','answered',31,'s7-1cf58a26','CommandFailed','recoverable','`echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','',0,'escalate',0.0,NULL,'','',0,0,'');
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
INSERT INTO "interventions" VALUES(1,'answered','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1

The Repetiteur: it has no alternative left to try, and no agent to ask

Tried:
1. CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1 -> Find the cause in the evidence, mend it, and try again.
   Then: it failed in the same way.

You can answer:
  retry: try again with fresh counts; your note is the fix
  fix_applied: you have mended it yourself, in the project''s folder
  use_alternative: your note replaces the command
  skip: go on without it; its work is kept
  abort: halt the run

With no answer in 5m, the run goes on without this task. You can still answer after that.','["retry", "fix_applied", "use_alternative", "skip", "abort"]','retry','Take the stairs','2026-12-29 15:52:28.095','2026-12-29 15:52:29.101','failure','2026-12-29 15:57:28.082',NULL,'CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1

The Repetiteur: it has no alternative left to try, and no agent to ask

Tried:
1. CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1 -> Find the cause in the evidence, mend it, and try again.
   Then: it failed in the same way.');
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
INSERT INTO "landings" VALUES(1,'2026-12-29 15:52:27.880','corrected',27,'landed','','shared-27','Fail once.','',0,1,0);
INSERT INTO "landings" VALUES(2,'2026-12-29 15:52:28.183','revised',45,'landed','','',NULL,'unverified',0,0,0);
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
INSERT INTO "needs" VALUES('waiting','answered');
INSERT INTO "needs" VALUES('interrupted','corrected');
INSERT INTO "needs" VALUES('waiting','interrupted');
INSERT INTO "needs" VALUES('waiting','revised');
INSERT INTO "needs" VALUES('interrupted','skipped');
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
INSERT INTO "orchestration_messages" VALUES(1,'skipped','s2-7729b6ad','CommandFailed: `false` exited with status 1','error','2026-12-29 15:52:27.558');
INSERT INTO "orchestration_messages" VALUES(2,'skipped','task-00','Correction 1 of 1.

Root cause: CommandFailed: `false` exited with status 1

Fix: Find the cause in the evidence, mend it, and try again.','fix_proposal','2026-12-29 15:52:27.560');
INSERT INTO "orchestration_messages" VALUES(3,'corrected','s1-c9930ffb','CommandFailed: worker exited with status 1','error','2026-12-29 15:52:27.593');
INSERT INTO "orchestration_messages" VALUES(4,'corrected','task-00','Correction 1 of 1.

Root cause: CommandFailed: worker exited with status 1

Fix: Find the cause in the evidence, mend it, and try again.','fix_proposal','2026-12-29 15:52:27.594');
INSERT INTO "orchestration_messages" VALUES(5,'answered','s4-58a966d7','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','error','2026-12-29 15:52:27.655');
INSERT INTO "orchestration_messages" VALUES(6,'answered','task-00','Correction 1 of 1.

Root cause: CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1

Fix: Find the cause in the evidence, mend it, and try again.','fix_proposal','2026-12-29 15:52:27.656');
INSERT INTO "orchestration_messages" VALUES(7,'skipped','s5-f83fd95d','CommandFailed: `false` exited with status 1','error','2026-12-29 15:52:27.692');
INSERT INTO "orchestration_messages" VALUES(8,'revised','s3-2ef0e4bc','CommandFailed: `false` exited with status 1','error','2026-12-29 15:52:27.699');
INSERT INTO "orchestration_messages" VALUES(9,'revised','task-00','Correction 1 of 1.

Root cause: CommandFailed: `false` exited with status 1

Fix: Find the cause in the evidence, mend it, and try again.','fix_proposal','2026-12-29 15:52:27.700');
INSERT INTO "orchestration_messages" VALUES(10,'corrected','s6-f19d2966','Done.','completion','2026-12-29 15:52:27.735');
INSERT INTO "orchestration_messages" VALUES(11,'revised','s8-e1039a67','CommandFailed: `false` exited with status 1','error','2026-12-29 15:52:27.813');
INSERT INTO "orchestration_messages" VALUES(12,'answered','s7-1cf58a26','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','error','2026-12-29 15:52:27.863');
INSERT INTO "orchestration_messages" VALUES(13,'revised','task-00','This task starts again: try the task''s next alternative: echo revised >> $OUT/launches

Any earlier work on it is in the workspace. Keep what still serves.

The last attempt ended with:
CommandFailed: `false` exited with status 1','handoff','2026-12-29 15:52:28.134');
INSERT INTO "orchestration_messages" VALUES(14,'interrupted','task-00','The previous session was interrupted, through no fault of its own. Its work so far is in the workspace. Its last step may be half done, and none of it has been checked: look at the files before you build on them.','handoff','2026-12-29 15:52:28.666');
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
INSERT INTO "orchestration_tasks" VALUES('task-00','exited',NULL,NULL,NULL,'2026-12-29 15:52:27','2026-12-29 15:52:28',NULL,0,'2026-12-29 15:52:27',NULL,11021,NULL,0,0,NULL,'Conductor','',2,0,0,2,NULL,NULL,0.0,0,0,0,NULL,0,0,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('corrected','complete','@PLACE@/home/.local/state/conductor/plan-072e5e2d.run/sessions/s6-f19d2966/prompt.md',NULL,'musician-corrected-S2','2026-12-29 15:52:27','2026-12-29 15:52:27','@PLACE@/home/.local/state/conductor/plan-072e5e2d.run/sessions/s6-f19d2966/report.md',0,'2026-12-29 15:52:27','CommandFailed: worker exited with status 1',NULL,NULL,0,1,NULL,'Fail once.','',10,33,2,2,1,NULL,0.0,2,0,1,'worker',0,10,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('revised','complete','@PLACE@/home/.local/state/conductor/plan-072e5e2d.run/sessions/s14-27890560/prompt.md',NULL,'musician-revised-S3','2026-12-29 15:52:28','2026-12-29 15:52:28',NULL,0,'2026-12-29 15:52:28','CommandFailed: `false` exited with status 1',NULL,NULL,0,0,NULL,'revised','',16,46,3,3,2,NULL,0.0,1,0,1,NULL,13,13,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('skipped','skipped','@PLACE@/home/.local/state/conductor/plan-072e5e2d.run/sessions/s5-f83fd95d/prompt.md',NULL,'musician-skipped-S2','2026-12-29 15:52:27',NULL,NULL,0,'2026-12-29 15:52:27','CommandFailed: `false` exited with status 1',NULL,'@PLACE@/project',0,1,'optional','skipped','CommandFailed: `false` exited with status 1',12,34,2,2,3,NULL,0.0,2,0,1,NULL,0,0,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('answered','awaiting_operator','@PLACE@/home/.local/state/conductor/plan-072e5e2d.run/sessions/s7-1cf58a26/prompt.md',NULL,'musician-answered-S2','2026-12-29 15:52:27',NULL,NULL,0,'2026-12-29 15:52:27','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1',NULL,'@PLACE@/project',0,1,NULL,'answered','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1',12,39,2,2,4,NULL,0.0,1,0,0,NULL,0,0,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('interrupted','exit_requested','@PLACE@/home/.local/state/conductor/plan-072e5e2d.run/sessions/s13-085f1f46/prompt.md',NULL,'musician-interrupted','2026-12-29 15:52:28',NULL,NULL,0,'2026-12-29 15:52:28',NULL,NULL,'@PLACE@/project',0,0,NULL,'interrupted','the run is stopping',5,50,1,1,5,NULL,0.0,1,0,0,NULL,0,0,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('waiting','pending',NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,NULL,'waiting','',1,0,0,0,6,NULL,0.0,0,2,0,NULL,0,0,0,0,0);
CREATE TABLE repetiteur_conversation (
    id        INTEGER PRIMARY KEY,
    task_id   TEXT,
    sender    TEXT NOT NULL,
    message   TEXT NOT NULL,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),

    exchange  TEXT UNIQUE -- so that a consultation which is adopted is not written down twice
);
INSERT INTO "repetiteur_conversation" VALUES(1,'skipped','task-00','# Blocker report: skipped

## The goal of the whole plan

Have a task at each stage of a run.

## The task (skipped)

Run this command:

```
false
```

## What failed

```
CommandFailed: `false` exited with status 1
```

## What was tried

1. CommandFailed: `false` exited with status 1 -> Find the cause in the evidence, mend it, and try again.
   Then: it failed in the same way.

## The plan

- corrected [verifying]: Fail once.
- revised [working]: false
- skipped [escalated]: false
- answered [working]: echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix
- interrupted [pending; needs corrected, skipped]: echo interrupted >> $OUT/launches; test -e $OUT/go || sleep 600
- waiting [pending; needs interrupted, answered, revised]: echo waiting >> $OUT/launches

## Git

The tasks share the project''s folder, and nothing is committed.
','2026-12-29 15:52:27.786','23 alone task-00');
INSERT INTO "repetiteur_conversation" VALUES(2,'revised','task-00','# Blocker report: revised

## The goal of the whole plan

Have a task at each stage of a run.

## The task (revised)

Run this command:

```
false
```

## What failed

```
CommandFailed: `false` exited with status 1
```

## What was tried

1. CommandFailed: `false` exited with status 1 -> Find the cause in the evidence, mend it, and try again.
   Then: it failed in the same way.

## The plan

- corrected [verifying]: Fail once.
- revised [escalated]: false
- skipped [escalated]: false
- answered [working]: echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix
- interrupted [pending; needs corrected, skipped]: echo interrupted >> $OUT/launches; test -e $OUT/go || sleep 600
- waiting [pending; needs interrupted, answered, revised]: echo waiting >> $OUT/launches

## Git

The tasks share the project''s folder, and nothing is committed.
','2026-12-29 15:52:27.845','30 alone task-00');
INSERT INTO "repetiteur_conversation" VALUES(3,'answered','task-00','# Blocker report: answered

## The goal of the whole plan

Have a task at each stage of a run.

## The task (answered)

Run this command:

```
echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix
```

## What failed

```
CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1
```

## What was tried

1. CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1 -> Find the cause in the evidence, mend it, and try again.
   Then: it failed in the same way.

## The plan

- corrected [complete]: Fail once.
- revised [escalated]: false
- skipped [escalated]: false
- answered [escalated]: echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix
- interrupted [pending; needs corrected, skipped]: echo interrupted >> $OUT/launches; test -e $OUT/go || sleep 600
- waiting [pending; needs interrupted, answered, revised]: echo waiting >> $OUT/launches

## Git

The tasks share the project''s folder, and nothing is committed.
','2026-12-29 15:52:27.900','32 alone task-00');
INSERT INTO "repetiteur_conversation" VALUES(4,'skipped','repetiteur','{"verdict": "escalate", "summary": "it has no alternative left to try, and no agent to ask"}','2026-12-29 15:52:28.031','23 alone repetiteur');
INSERT INTO "repetiteur_conversation" VALUES(5,'answered','repetiteur','{"verdict": "escalate", "summary": "it has no alternative left to try, and no agent to ask"}','2026-12-29 15:52:28.078','32 alone repetiteur');
INSERT INTO "repetiteur_conversation" VALUES(6,'revised','repetiteur','{"verdict": "revise", "summary": "try the task''s next alternative: echo revised >> $OUT/launches", "revise": [{"run": "echo revised >> $OUT/launches"}]}','2026-12-29 15:52:28.127','30 alone repetiteur');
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
INSERT INTO "requests" VALUES(1,'stop',NULL,NULL,'stopping: sessions are ended, and their work is kept',0,NULL,NULL);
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
INSERT INTO "revisions" VALUES(1,'2026-12-29 15:52:27.350','plan','task-00','task-00','6 tasks added','[]','[]',1,0);
INSERT INTO "revisions" VALUES(2,'2026-12-29 15:52:28.131','alternative','revised','revised','try the task''s next alternative: echo revised >> $OUT/launches','[{"id":"revised","title":"revised","run":"echo revised >> $OUT/launches"}]','[]',1,0);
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
INSERT INTO "run" VALUES('cursor','51');
INSERT INTO "run" VALUES('ending','{"status": 130, "why": "stopped on request"}');
INSERT INTO "run" VALUES('flags','{"plan": "@PLACE@/project/plan.yaml", "overrides": [], "format": null, "tag": null, "group": null, "ray": null, "db": null, "json": false, "withheld": []}');
INSERT INTO "run" VALUES('memory','{"gated": false, "examined": true, "pool_after": 0, "probe_at": 0, "starts": 1, "rounds": 1, "corrections_since": 1798559547.3264809, "cost_usd": 0.25, "tokens": 0, "prepared": true, "examined_at": 1798559547.426615, "seen": {}, "payers": {}, "returns": {}}');
INSERT INTO "run" VALUES('plan','{"path": "@PLACE@/project/plan.yaml", "root": "@PLACE@/project", "format": "native", "names_agent": true, "notes": [], "sources": ["plan.yaml"], "documents": [], "for_a_person": []}');
INSERT INTO "run" VALUES('settings','{"name": "plan", "goal": "Have a task at each stage of a run.", "accept": [], "for_a_person": [], "mandatory": [], "jobs": 4, "corrections": 1, "retries": 3, "backoff": 0.02, "relaunches": 2, "review_cycles": 5, "consultations": 3, "followups": 3, "stale_after": 540, "stall_after": null, "timeout": 7200, "grace": 5, "operator_wait": 300, "workspace": "shared", "workdir": ".", "resources": {}, "base": "HEAD", "setup": [], "setup_inputs": [], "copied": [], "check": [], "check_at": "task", "rechecks": 1, "prove": false, "expect_red": false, "protect": [], "confine": "agents", "writable": [], "pass_env": [], "wrap": null, "commit_message": "{title}", "agent": ["worker"], "agents": {"worker": {"type": null, "command": "echo $CONDUCTOR_TASK_ID >> $OUT/launches\ntest -n \"$CONDUCTOR_FIX\" && echo ''{\"summary\": \"Done.\", \"cost_usd\": 0.25}''\n", "claims": false, "model": null, "jobs": null, "reserve": 0.0, "provides": [], "args": [], "env": {}}}, "advisor": null, "repetiteur": null, "copyist": null, "critic": null, "reviewer": [], "fallback_after": 300, "budget_usd": null, "budget_tokens": null, "fixes": [], "error_budget": 100, "strict": false, "task_pool": null, "post_accept": null, "keep_awake": true, "notify": [], "pull_request": "none", "forge": null, "issue": null, "issue_label": null}');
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
INSERT INTO "sessions" VALUES('s1-c9930ffb','corrected','musician','worker','somewhere',11150,'2026-12-29 15:52:27.447','2026-12-29 15:52:27.587','exited',NULL,'@PLACE@/home/.local/state/conductor/plan-072e5e2d.run/sessions/s1-c9930ffb/output.log',1,50578.0,'',0,0,'@PLACE@/project',6,'','command',0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s2-7729b6ad','skipped','musician',NULL,'somewhere',11152,'2026-12-29 15:52:27.459','2026-12-29 15:52:27.557','exited',NULL,'@PLACE@/home/.local/state/conductor/plan-072e5e2d.run/sessions/s2-7729b6ad/output.log',2,50579.0,'',0,1,'@PLACE@/project',7,'',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s3-2ef0e4bc','revised','musician',NULL,'somewhere',11151,'2026-12-29 15:52:27.460','2026-12-29 15:52:27.699','exited',NULL,'@PLACE@/home/.local/state/conductor/plan-072e5e2d.run/sessions/s3-2ef0e4bc/output.log',3,50579.0,'',0,2,'@PLACE@/project',8,'',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s4-58a966d7','answered','musician',NULL,'somewhere',11153,'2026-12-29 15:52:27.462','2026-12-29 15:52:27.655','exited',NULL,'@PLACE@/home/.local/state/conductor/plan-072e5e2d.run/sessions/s4-58a966d7/output.log',4,50581.0,'',0,3,'@PLACE@/project',9,'',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s5-f83fd95d','skipped','musician',NULL,'somewhere',11163,'2026-12-29 15:52:27.574','2026-12-29 15:52:27.691','exited',NULL,'@PLACE@/home/.local/state/conductor/plan-072e5e2d.run/sessions/s5-f83fd95d/output.log',5,50590.0,'',0,1,'@PLACE@/project',15,'',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s6-f19d2966','corrected','musician','worker','somewhere',11164,'2026-12-29 15:52:27.603','2026-12-29 15:52:27.732','exited',0.25,'@PLACE@/home/.local/state/conductor/plan-072e5e2d.run/sessions/s6-f19d2966/output.log',6,50592.0,'',0,0,'@PLACE@/project',17,'','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s7-1cf58a26','answered','musician',NULL,'somewhere',11172,'2026-12-29 15:52:27.665','2026-12-29 15:52:27.863','exited',NULL,'@PLACE@/home/.local/state/conductor/plan-072e5e2d.run/sessions/s7-1cf58a26/output.log',7,50598.0,'',0,3,'@PLACE@/project',21,'',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s8-e1039a67','revised','musician',NULL,'somewhere',11188,'2026-12-29 15:52:27.703','2026-12-29 15:52:27.812','exited',NULL,'@PLACE@/home/.local/state/conductor/plan-072e5e2d.run/sessions/s8-e1039a67/output.log',8,50603.0,'',0,1,'@PLACE@/project',25,'',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s9-85c7a842','corrected','check',NULL,'somewhere',11200,'2026-12-29 15:52:27.766','2026-12-29 15:52:27.855','exited',NULL,'@PLACE@/home/.local/state/conductor/plan-072e5e2d.run/sessions/s9-85c7a842/output.log',9,50608.0,'',0,0,'@PLACE@/project',27,'check shared-27 ccaff515 0.0',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s10-decb641e','skipped','repetiteur',NULL,'somewhere',11211,'2026-12-29 15:52:27.811','2026-12-29 15:52:28.025','exited',NULL,'@PLACE@/home/.local/state/conductor/plan-072e5e2d.run/sessions/s10-decb641e/output.log',10,50613.0,'',0,2,'@PLACE@/project',23,'alone',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s11-dc3ff436','revised','repetiteur',NULL,'somewhere',11220,'2026-12-29 15:52:27.861','2026-12-29 15:52:28.125','exited',NULL,'@PLACE@/home/.local/state/conductor/plan-072e5e2d.run/sessions/s11-dc3ff436/output.log',11,50617.0,'',0,0,'@PLACE@/project',30,'alone',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s12-f10cc874','answered','repetiteur',NULL,'somewhere',11225,'2026-12-29 15:52:27.910','2026-12-29 15:52:28.067','exited',NULL,'@PLACE@/home/.local/state/conductor/plan-072e5e2d.run/sessions/s12-f10cc874/output.log',12,50621.0,'',0,1,'@PLACE@/project',32,'alone',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s13-085f1f46','interrupted','musician',NULL,'somewhere',11238,'2026-12-29 15:52:28.046','2026-12-29 15:52:28.666','stopped',NULL,'@PLACE@/home/.local/state/conductor/plan-072e5e2d.run/sessions/s13-085f1f46/output.log',13,50636.0,'',0,2,'@PLACE@/project',37,'',NULL,0,NULL,'stopped',143,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s14-27890560','revised','musician',NULL,'somewhere',11250,'2026-12-29 15:52:28.138','2026-12-29 15:52:28.182','exited',NULL,'@PLACE@/home/.local/state/conductor/plan-072e5e2d.run/sessions/s14-27890560/output.log',14,50645.0,'',0,0,'@PLACE@/project',43,'',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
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
