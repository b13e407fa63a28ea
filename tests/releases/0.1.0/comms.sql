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
INSERT INTO "definitions" VALUES('corrected','{"id":"corrected","title":"Fail once.","prompt":"Fail once.","check":["true"]}','{"id":"corrected","title":"Fail once.","prompt":"Fail once.","check":["true"]}',0,'corrected');
INSERT INTO "definitions" VALUES('revised','{"id":"revised","title":"revised","run":"echo revised >> $OUT/launches"}','{"id":"revised","title":"revised","run":"false","alternatives":[{"run":"echo revised >> $OUT/launches"}]}',0,'revised');
INSERT INTO "definitions" VALUES('skipped','{"id":"skipped","title":"skipped","run":"false","optional":true}','{"id":"skipped","title":"skipped","run":"false","optional":true}',0,'skipped');
INSERT INTO "definitions" VALUES('answered','{"id":"answered","title":"answered","run":"echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix"}','{"id":"answered","title":"answered","run":"echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix"}',0,'answered');
INSERT INTO "definitions" VALUES('interrupted','{"id":"interrupted","title":"interrupted","run":"echo interrupted >> $OUT/launches; test -e $OUT/go || sleep 600","needs":["corrected","skipped"]}','{"id":"interrupted","title":"interrupted","run":"echo interrupted >> $OUT/launches; test -e $OUT/go || sleep 600","needs":["corrected","skipped"]}',0,'interrupted');
INSERT INTO "definitions" VALUES('waiting','{"id":"waiting","title":"waiting","run":"echo waiting >> $OUT/launches","needs":["interrupted","answered","revised"]}','{"id":"waiting","title":"waiting","run":"echo waiting >> $OUT/launches","needs":["interrupted","answered","revised"]}',0,'waiting');
CREATE TABLE events (
    id        INTEGER PRIMARY KEY,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    task_id   TEXT NOT NULL,
    event     TEXT NOT NULL,                -- the new state, or the name of something else that happened
    detail    TEXT NOT NULL DEFAULT '',

    previous  TEXT                          -- the state that was left; NULL unless this is a change of state
);
INSERT INTO "events" VALUES(1,'2026-12-25 16:05:16.749','task-00','run_started','plan',NULL);
INSERT INTO "events" VALUES(2,'2026-12-25 16:05:16.749','task-00','notice','agents: worker. A musician may edit its workspace and run commands without asking, and cannot git push; helper roles only read',NULL);
INSERT INTO "events" VALUES(3,'2026-12-25 16:05:16.754','task-00','revision','6 task(s) added',NULL);
INSERT INTO "events" VALUES(4,'2026-12-25 16:05:16.776','task-00','warning','the plan has no check, so work lands unverified; add a `check`',NULL);
INSERT INTO "events" VALUES(5,'2026-12-25 16:05:16.782','corrected','watching','offered to worker','pending');
INSERT INTO "events" VALUES(6,'2026-12-25 16:05:16.784','skipped','watching','','pending');
INSERT INTO "events" VALUES(7,'2026-12-25 16:05:16.785','revised','watching','','pending');
INSERT INTO "events" VALUES(8,'2026-12-25 16:05:16.785','answered','watching','','pending');
INSERT INTO "events" VALUES(9,'2026-12-25 16:05:16.809','corrected','working','s1-c47aee8c','watching');
INSERT INTO "events" VALUES(10,'2026-12-25 16:05:16.821','revised','working','s3-56bdb1e3','watching');
INSERT INTO "events" VALUES(11,'2026-12-25 16:05:16.825','answered','working','s4-fdbf5872','watching');
INSERT INTO "events" VALUES(12,'2026-12-25 16:05:16.828','skipped','working','s2-36a7deba','watching');
INSERT INTO "events" VALUES(13,'2026-12-25 16:05:16.839','corrected','error','CommandFailed: worker exited with status 1','working');
INSERT INTO "events" VALUES(14,'2026-12-25 16:05:16.843','corrected','fix_proposed','Correction 1 of 1.','error');
INSERT INTO "events" VALUES(15,'2026-12-25 16:05:16.853','answered','error','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','working');
INSERT INTO "events" VALUES(16,'2026-12-25 16:05:16.854','answered','fix_proposed','Correction 1 of 1.','error');
INSERT INTO "events" VALUES(17,'2026-12-25 16:05:16.857','revised','error','CommandFailed: `false` exited with status 1','working');
INSERT INTO "events" VALUES(18,'2026-12-25 16:05:16.857','revised','fix_proposed','Correction 1 of 1.','error');
INSERT INTO "events" VALUES(19,'2026-12-25 16:05:16.865','corrected','working','s5-55ab34a0','fix_proposed');
INSERT INTO "events" VALUES(20,'2026-12-25 16:05:16.874','revised','working','s6-6b975f7f','fix_proposed');
INSERT INTO "events" VALUES(21,'2026-12-25 16:05:16.882','answered','working','s7-03d0238b','fix_proposed');
INSERT INTO "events" VALUES(22,'2026-12-25 16:05:16.896','skipped','error','CommandFailed: `false` exited with status 1','working');
INSERT INTO "events" VALUES(23,'2026-12-25 16:05:16.897','skipped','fix_proposed','Correction 1 of 1.','error');
INSERT INTO "events" VALUES(24,'2026-12-25 16:05:16.907','answered','error','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','working');
INSERT INTO "events" VALUES(25,'2026-12-25 16:05:16.908','answered','escalated','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','error');
INSERT INTO "events" VALUES(26,'2026-12-25 16:05:16.909','revised','error','CommandFailed: `false` exited with status 1','working');
INSERT INTO "events" VALUES(27,'2026-12-25 16:05:16.910','revised','escalated','CommandFailed: `false` exited with status 1','error');
INSERT INTO "events" VALUES(28,'2026-12-25 16:05:16.914','corrected','verifying','the musician finished','working');
INSERT INTO "events" VALUES(29,'2026-12-25 16:05:16.922','skipped','working','s8-658e4823','fix_proposed');
INSERT INTO "events" VALUES(30,'2026-12-25 16:05:16.941','skipped','error','CommandFailed: `false` exited with status 1','working');
INSERT INTO "events" VALUES(31,'2026-12-25 16:05:16.942','skipped','escalated','CommandFailed: `false` exited with status 1','error');
INSERT INTO "events" VALUES(32,'2026-12-25 16:05:16.976','corrected','complete','','verifying');
INSERT INTO "events" VALUES(33,'2026-12-25 16:05:17.085','answered','awaiting_operator','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','escalated');
INSERT INTO "events" VALUES(34,'2026-12-25 16:05:17.085','answered','question','1: CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1',NULL);
INSERT INTO "events" VALUES(35,'2026-12-25 16:05:17.101','revised','revision','alternative: try the task''s next alternative: echo revised >> $OUT/launches',NULL);
INSERT INTO "events" VALUES(36,'2026-12-25 16:05:17.102','revised','pending','try the task''s next alternative: echo revised >> $OUT/launches','escalated');
INSERT INTO "events" VALUES(37,'2026-12-25 16:05:17.107','revised','watching','','pending');
INSERT INTO "events" VALUES(38,'2026-12-25 16:05:17.125','revised','working','s13-b28f3b0f','watching');
INSERT INTO "events" VALUES(39,'2026-12-25 16:05:17.146','revised','verifying','the musician finished','working');
INSERT INTO "events" VALUES(40,'2026-12-25 16:05:17.146','revised','complete','','verifying');
INSERT INTO "events" VALUES(41,'2026-12-25 16:05:17.153','skipped','skipped','CommandFailed: `false` exited with status 1','escalated');
INSERT INTO "events" VALUES(42,'2026-12-25 16:05:17.154','skipped','degraded','the run goes on without skipped',NULL);
INSERT INTO "events" VALUES(43,'2026-12-25 16:05:17.154','skipped','failed','CommandFailed: `false` exited with status 1',NULL);
INSERT INTO "events" VALUES(44,'2026-12-25 16:05:17.155','interrupted','watching','','pending');
INSERT INTO "events" VALUES(45,'2026-12-25 16:05:17.174','interrupted','working','s14-854d071b','watching');
INSERT INTO "events" VALUES(46,'2026-12-25 16:05:17.343','task-00','request','stop',NULL);
INSERT INTO "events" VALUES(47,'2026-12-25 16:05:17.354','task-00','hold','stopped on request',NULL);
INSERT INTO "events" VALUES(48,'2026-12-25 16:05:17.354','task-00','steered','stopping: sessions are ended, and their work is kept',NULL);
INSERT INTO "events" VALUES(49,'2026-12-25 16:05:17.356','interrupted','exit_requested','the run is stopping','working');
INSERT INTO "events" VALUES(50,'2026-12-25 16:05:17.380','task-00','run_ended','stopped on request',NULL);
INSERT INTO "events" VALUES(51,'2026-12-25 16:05:17.592','answered','answer','retry',NULL);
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
INSERT INTO "failures" VALUES(1,'2026-12-25 16:05:16.832','corrected',13,'s1-c47aee8c','CommandFailed','recoverable','worker exited with status 1','',0,'correct',0.0,NULL,'','Find the cause in the evidence, mend it, and try again.',0);
INSERT INTO "failures" VALUES(2,'2026-12-25 16:05:16.852','answered',15,'s4-fdbf5872','CommandFailed','recoverable','`echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','',0,'correct',0.0,NULL,'','Find the cause in the evidence, mend it, and try again.',0);
INSERT INTO "failures" VALUES(3,'2026-12-25 16:05:16.852','revised',17,'s3-56bdb1e3','CommandFailed','recoverable','`false` exited with status 1','',0,'correct',0.0,NULL,'','Find the cause in the evidence, mend it, and try again.',1);
INSERT INTO "failures" VALUES(4,'2026-12-25 16:05:16.873','skipped',22,'s2-36a7deba','CommandFailed','recoverable','`false` exited with status 1','',0,'correct',0.0,NULL,'','Find the cause in the evidence, mend it, and try again.',0);
INSERT INTO "failures" VALUES(5,'2026-12-25 16:05:16.905','answered',24,'s7-03d0238b','CommandFailed','recoverable','`echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','',0,'escalate',0.0,NULL,'','',0);
INSERT INTO "failures" VALUES(6,'2026-12-25 16:05:16.905','revised',26,'s6-6b975f7f','CommandFailed','recoverable','`false` exited with status 1','',0,'escalate',0.0,NULL,'','',1);
INSERT INTO "failures" VALUES(7,'2026-12-25 16:05:16.940','skipped',30,'s8-658e4823','CommandFailed','recoverable','`false` exited with status 1','',0,'escalate',0.0,NULL,'','',0);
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
INSERT INTO "interventions" VALUES(1,'answered','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1

The Repetiteur: it has no alternative left to try, and no agent to ask

Tried:
1. CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1 -> Find the cause in the evidence, mend it, and try again.

You can answer:
  retry: try again with fresh counts; your note is the fix
  fix_applied: you have mended it yourself, in its workspace or on the run''s branch
  use_alternative: your note replaces the command
  skip: go on without it; its work is kept
  abort: halt the run

With no answer in 5m, the run goes on without this task. You can still answer after that.','["retry", "fix_applied", "use_alternative", "skip", "abort"]','retry','Take the stairs','2026-12-25 16:05:17.085','2026-12-25 16:05:17.592','failure','2026-12-25 16:10:17.084',NULL);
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
CREATE TABLE orchestration_messages (
    id           INTEGER PRIMARY KEY,
    task_id      TEXT NOT NULL,
    from_session TEXT,
    message      TEXT,
    message_type TEXT,
    timestamp    TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now'))
);
INSERT INTO "orchestration_messages" VALUES(1,'corrected','s1-c47aee8c','CommandFailed: worker exited with status 1','error','2026-12-25 16:05:16.839');
INSERT INTO "orchestration_messages" VALUES(2,'corrected','task-00','Correction 1 of 1.

Root cause: CommandFailed: worker exited with status 1

Fix: Find the cause in the evidence, mend it, and try again.','fix_proposal','2026-12-25 16:05:16.840');
INSERT INTO "orchestration_messages" VALUES(3,'answered','s4-fdbf5872','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','error','2026-12-25 16:05:16.853');
INSERT INTO "orchestration_messages" VALUES(4,'answered','task-00','Correction 1 of 1.

Root cause: CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1

Fix: Find the cause in the evidence, mend it, and try again.','fix_proposal','2026-12-25 16:05:16.854');
INSERT INTO "orchestration_messages" VALUES(5,'revised','s3-56bdb1e3','CommandFailed: `false` exited with status 1','error','2026-12-25 16:05:16.857');
INSERT INTO "orchestration_messages" VALUES(6,'revised','task-00','Correction 1 of 1.

Root cause: CommandFailed: `false` exited with status 1

Fix: Find the cause in the evidence, mend it, and try again.','fix_proposal','2026-12-25 16:05:16.857');
INSERT INTO "orchestration_messages" VALUES(7,'skipped','s2-36a7deba','CommandFailed: `false` exited with status 1','error','2026-12-25 16:05:16.895');
INSERT INTO "orchestration_messages" VALUES(8,'skipped','task-00','Correction 1 of 1.

Root cause: CommandFailed: `false` exited with status 1

Fix: Find the cause in the evidence, mend it, and try again.','fix_proposal','2026-12-25 16:05:16.897');
INSERT INTO "orchestration_messages" VALUES(9,'answered','s7-03d0238b','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','error','2026-12-25 16:05:16.907');
INSERT INTO "orchestration_messages" VALUES(10,'revised','s6-6b975f7f','CommandFailed: `false` exited with status 1','error','2026-12-25 16:05:16.909');
INSERT INTO "orchestration_messages" VALUES(11,'corrected','s5-55ab34a0','Done.','completion','2026-12-25 16:05:16.914');
INSERT INTO "orchestration_messages" VALUES(12,'skipped','s8-658e4823','CommandFailed: `false` exited with status 1','error','2026-12-25 16:05:16.941');
INSERT INTO "orchestration_messages" VALUES(13,'revised','task-00','This task starts again: try the task''s next alternative: echo revised >> $OUT/launches

Any earlier work on it is in the workspace. Keep what still serves.

The last attempt ended with:
CommandFailed: `false` exited with status 1','handoff','2026-12-25 16:05:17.102');
INSERT INTO "orchestration_messages" VALUES(14,'interrupted','task-00','The previous session was interrupted, through no fault of its own. Its work so far is in the workspace. Its last step may be half done, and none of it has been checked: look at the files before you build on them.','handoff','2026-12-25 16:05:17.378');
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
INSERT INTO "orchestration_tasks" VALUES('task-00','exited',NULL,NULL,NULL,'2026-12-25 16:05:16','2026-12-25 16:05:17',NULL,0,'2026-12-25 16:05:16',NULL,7784,NULL,0,0,NULL,'Conductor','',2,0,0,2,NULL,NULL,0.0,0,0,0,NULL,0,0,0,0,0,0,NULL,0);
INSERT INTO "orchestration_tasks" VALUES('corrected','complete','@PLACE@/project/.conductor/plan/sessions/s5-55ab34a0/prompt.md',NULL,'musician-corrected-S2','2026-12-25 16:05:16','2026-12-25 16:05:16','@PLACE@/project/.conductor/plan/sessions/s5-55ab34a0/report.md',0,'2026-12-25 16:05:16','CommandFailed: worker exited with status 1',NULL,NULL,0,1,NULL,'Fail once.','',11,32,2,2,1,NULL,0.0,2,0,1,'worker',0,0,0,0,0,1,'',0);
INSERT INTO "orchestration_tasks" VALUES('revised','complete','@PLACE@/project/.conductor/plan/sessions/s13-b28f3b0f/prompt.md',NULL,'musician-revised-S3','2026-12-25 16:05:17','2026-12-25 16:05:17',NULL,0,'2026-12-25 16:05:17','CommandFailed: `false` exited with status 1',NULL,NULL,0,0,NULL,'revised','',16,40,3,3,2,NULL,0.0,1,0,1,NULL,12,12,0,0,0,0,NULL,0);
INSERT INTO "orchestration_tasks" VALUES('skipped','skipped','@PLACE@/project/.conductor/plan/sessions/s8-658e4823/prompt.md',NULL,'musician-skipped-S2','2026-12-25 16:05:16',NULL,NULL,0,'2026-12-25 16:05:16','CommandFailed: `false` exited with status 1',NULL,'@PLACE@/project',0,1,'optional','skipped','CommandFailed: `false` exited with status 1',12,41,2,2,3,NULL,0.0,2,0,1,NULL,0,0,0,0,0,0,NULL,0);
INSERT INTO "orchestration_tasks" VALUES('answered','awaiting_operator','@PLACE@/project/.conductor/plan/sessions/s7-03d0238b/prompt.md',NULL,'musician-answered-S2','2026-12-25 16:05:16',NULL,NULL,0,'2026-12-25 16:05:16','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1',NULL,'@PLACE@/project',0,1,NULL,'answered','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1',12,33,2,2,4,NULL,0.0,1,0,0,NULL,0,0,0,0,0,0,NULL,0);
INSERT INTO "orchestration_tasks" VALUES('interrupted','exit_requested','@PLACE@/project/.conductor/plan/sessions/s14-854d071b/prompt.md',NULL,'musician-interrupted','2026-12-25 16:05:17',NULL,NULL,0,'2026-12-25 16:05:17',NULL,NULL,'@PLACE@/project',0,0,NULL,'interrupted','the run is stopping',5,49,1,1,5,NULL,0.0,1,0,0,NULL,0,0,0,0,0,0,NULL,0);
INSERT INTO "orchestration_tasks" VALUES('waiting','pending',NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,NULL,'waiting','',1,0,0,0,6,NULL,0.0,0,2,0,NULL,0,0,0,0,0,0,NULL,0);
CREATE TABLE repetiteur_conversation (
    id        INTEGER PRIMARY KEY,
    task_id   TEXT,
    sender    TEXT NOT NULL,
    message   TEXT NOT NULL,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),

    turn      TEXT UNIQUE -- so that a consultation which is adopted is not written down twice
);
INSERT INTO "repetiteur_conversation" VALUES(1,'answered','task-00','# Blocker report: answered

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

## Why it did not help

The last 2 failures were the same.

## The plan

- corrected [verifying]: Fail once.
- revised [escalated]: false
- skipped [fix_proposed]: false
- answered [escalated]: echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix
- interrupted [pending; needs corrected, skipped]: echo interrupted >> $OUT/launches; test -e $OUT/go || sleep 600
- waiting [pending; needs interrupted, answered, revised]: echo waiting >> $OUT/launches

## Git

The tasks share the project''s folder, and nothing is committed.
','2026-12-25 16:05:16.931','25 alone task-00');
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

## Why it did not help

The last 2 failures were the same.

## The plan

- corrected [verifying]: Fail once.
- revised [escalated]: false
- skipped [fix_proposed]: false
- answered [escalated]: echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix
- interrupted [pending; needs corrected, skipped]: echo interrupted >> $OUT/launches; test -e $OUT/go || sleep 600
- waiting [pending; needs interrupted, answered, revised]: echo waiting >> $OUT/launches

## Git

The tasks share the project''s folder, and nothing is committed.
','2026-12-25 16:05:16.935','27 alone task-00');
INSERT INTO "repetiteur_conversation" VALUES(3,'skipped','task-00','# Blocker report: skipped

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

## Why it did not help

The last 2 failures were the same.

## The plan

- corrected [verifying]: Fail once.
- revised [escalated]: false
- skipped [escalated]: false
- answered [escalated]: echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix
- interrupted [pending; needs corrected, skipped]: echo interrupted >> $OUT/launches; test -e $OUT/go || sleep 600
- waiting [pending; needs interrupted, answered, revised]: echo waiting >> $OUT/launches

## Git

The tasks share the project''s folder, and nothing is committed.
','2026-12-25 16:05:16.962','31 alone task-00');
INSERT INTO "repetiteur_conversation" VALUES(4,'answered','repetiteur','{"verdict": "escalate", "summary": "it has no alternative left to try, and no agent to ask"}','2026-12-25 16:05:17.079','25 alone repetiteur');
INSERT INTO "repetiteur_conversation" VALUES(5,'revised','repetiteur','{"verdict": "revise", "summary": "try the task''s next alternative: echo revised >> $OUT/launches", "revise": [{"run": "echo revised >> $OUT/launches"}]}','2026-12-25 16:05:17.089','27 alone repetiteur');
INSERT INTO "repetiteur_conversation" VALUES(6,'skipped','repetiteur','{"verdict": "escalate", "summary": "it has no alternative left to try, and no agent to ask"}','2026-12-25 16:05:17.150','31 alone repetiteur');
CREATE TABLE requests (
    id       INTEGER PRIMARY KEY,
    action   TEXT NOT NULL,
    task_id  TEXT,
    argument TEXT,
    result   TEXT
);
INSERT INTO "requests" VALUES(1,'stop',NULL,NULL,'stopping: sessions are ended, and their work is kept');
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
INSERT INTO "revisions" VALUES(1,'2026-12-25 16:05:16.754','plan','task-00','task-00','6 task(s) added','[]','[]',1,0);
INSERT INTO "revisions" VALUES(2,'2026-12-25 16:05:17.101','alternative','revised','revised','try the task''s next alternative: echo revised >> $OUT/launches','[{"id":"revised","title":"revised","run":"echo revised >> $OUT/launches"}]','[]',1,0);
CREATE TABLE run (
    key   TEXT PRIMARY KEY NOT NULL,
    value TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO "run" VALUES('command','["conductor", "start", "@PLACE@/project/plan.yaml"]');
INSERT INTO "run" VALUES('cursor','50');
INSERT INTO "run" VALUES('ending','{"status": 130, "why": "stopped on request"}');
INSERT INTO "run" VALUES('memory','{"gated": false, "examined": true, "pool_after": 0, "starts": 1, "rounds": 1, "corrections_since": 1798214716.7473028, "green": null, "cost_usd": 0.25, "tokens": 0, "prepared": true}');
INSERT INTO "run" VALUES('plan','{"path": "@PLACE@/project/plan.yaml", "root": "@PLACE@/project", "format": "native", "names_agent": true, "notes": [], "sources": ["plan.yaml"], "documents": []}');
INSERT INTO "run" VALUES('settings','{"name": "plan", "goal": "Have a task at each stage of a run.", "mandatory": [], "jobs": 4, "corrections": 1, "retries": 3, "backoff": 0.02, "relaunches": 2, "review_cycles": 5, "consultations": 3, "stale_after": 540, "stall_after": null, "timeout": 7200, "grace": 5, "operator_wait": 300, "workspace": "shared", "workdir": ".", "resources": {}, "base": "HEAD", "setup": [], "copied": [], "check": [], "check_at": "task", "expect_red": false, "protect": [], "commit_message": "{title}", "agent": ["worker"], "agents": {"worker": {"type": null, "command": "echo $CONDUCTOR_TASK_ID >> $OUT/launches\ntest -n \"$CONDUCTOR_FIX\" && echo ''{\"summary\": \"Done.\", \"cost_usd\": 0.25}''\n", "claims": false, "model": null, "jobs": null, "reserve": 0.0, "provides": [], "args": [], "env": {}}}, "advisor": null, "repetiteur": null, "copyist": null, "reviewer": [], "fallback_after": 300, "budget_usd": null, "budget_tokens": null, "fixes": [], "error_budget": 100, "strict": false, "task_pool": null, "post_accept": null, "notify": []}');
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
INSERT INTO "sessions" VALUES('s1-c47aee8c','corrected','musician','worker','somewhere',7789,'2026-12-25 16:05:16.783','2026-12-25 16:05:16.835','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s1-c47aee8c/output.log',1,759900.0,'',0,0,'@PLACE@/project',5,'','command',0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s2-36a7deba','skipped','musician',NULL,'somewhere',7790,'2026-12-25 16:05:16.784','2026-12-25 16:05:16.894','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s2-36a7deba/output.log',2,759900.0,'',0,1,'@PLACE@/project',6,'',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s3-56bdb1e3','revised','musician',NULL,'somewhere',7791,'2026-12-25 16:05:16.785','2026-12-25 16:05:16.856','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s3-56bdb1e3/output.log',3,759900.0,'',0,2,'@PLACE@/project',7,'',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s4-fdbf5872','answered','musician',NULL,'somewhere',7792,'2026-12-25 16:05:16.785','2026-12-25 16:05:16.853','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s4-fdbf5872/output.log',4,759901.0,'',0,3,'@PLACE@/project',8,'',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s5-55ab34a0','corrected','musician','worker','somewhere',7797,'2026-12-25 16:05:16.846','2026-12-25 16:05:16.913','exited',0.25,'@PLACE@/project/.conductor/plan/sessions/s5-55ab34a0/output.log',5,759905.0,'',0,0,'@PLACE@/project',14,'','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s6-6b975f7f','revised','musician',NULL,'somewhere',7798,'2026-12-25 16:05:16.859','2026-12-25 16:05:16.908','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s6-6b975f7f/output.log',6,759906.0,'',0,2,'@PLACE@/project',18,'',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s7-03d0238b','answered','musician',NULL,'somewhere',7800,'2026-12-25 16:05:16.859','2026-12-25 16:05:16.906','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s7-03d0238b/output.log',7,759907.0,'',0,3,'@PLACE@/project',16,'',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s8-658e4823','skipped','musician',NULL,'somewhere',7803,'2026-12-25 16:05:16.899','2026-12-25 16:05:16.940','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s8-658e4823/output.log',8,759910.0,'',0,1,'@PLACE@/project',23,'',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s9-f16c1a9c','corrected','check',NULL,'somewhere',7805,'2026-12-25 16:05:16.928','2026-12-25 16:05:16.955','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s9-f16c1a9c/output.log',9,759913.0,'',0,0,'@PLACE@/project',28,'verify None root 68c4de0f',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s10-b7a9948f','answered','repetiteur',NULL,'somewhere',7807,'2026-12-25 16:05:16.948','2026-12-25 16:05:17.070','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s10-b7a9948f/output.log',10,759915.0,'',0,1,'@PLACE@/project',25,'alone',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s11-39e43be1','revised','repetiteur',NULL,'somewhere',7808,'2026-12-25 16:05:16.954','2026-12-25 16:05:17.080','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s11-39e43be1/output.log',11,759916.0,'',0,2,'@PLACE@/project',27,'alone',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s12-31b3bda7','skipped','repetiteur',NULL,'somewhere',7811,'2026-12-25 16:05:16.983','2026-12-25 16:05:17.136','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s12-31b3bda7/output.log',12,759919.0,'',0,0,'@PLACE@/project',31,'alone',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s13-b28f3b0f','revised','musician',NULL,'somewhere',7813,'2026-12-25 16:05:17.107','2026-12-25 16:05:17.145','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s13-b28f3b0f/output.log',13,759931.0,'',0,1,'@PLACE@/project',37,'',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s14-854d071b','interrupted','musician',NULL,'somewhere',7815,'2026-12-25 16:05:17.155','2026-12-25 16:05:17.377','stopped',NULL,'@PLACE@/project/.conductor/plan/sessions/s14-854d071b/output.log',14,759936.0,'',0,0,'@PLACE@/project',44,'',NULL,0,NULL,'stopped',143,0,NULL,NULL,0);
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
               (SELECT max(CASE WHEN waiting GLOB 'waits for *' THEN substr(waiting, 11) ELSE 'a machine: ' || waiting END)
                  FROM sessions WHERE task_id = task.task_id AND ended_at IS NULL)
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
