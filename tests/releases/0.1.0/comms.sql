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
INSERT INTO "events" VALUES(1,'2026-12-25 17:50:27.032','task-00','run_started','plan',NULL);
INSERT INTO "events" VALUES(2,'2026-12-25 17:50:27.032','task-00','notice','agents: worker. A musician may edit its workspace and run commands without asking, and cannot git push; helper roles only read',NULL);
INSERT INTO "events" VALUES(3,'2026-12-25 17:50:27.035','task-00','revision','6 tasks added',NULL);
INSERT INTO "events" VALUES(4,'2026-12-25 17:50:27.063','task-00','warning','the plan has no check, so work lands unverified; add a `check`',NULL);
INSERT INTO "events" VALUES(5,'2026-12-25 17:50:27.072','corrected','watching','offered to worker','pending');
INSERT INTO "events" VALUES(6,'2026-12-25 17:50:27.074','skipped','watching','','pending');
INSERT INTO "events" VALUES(7,'2026-12-25 17:50:27.074','revised','watching','','pending');
INSERT INTO "events" VALUES(8,'2026-12-25 17:50:27.075','answered','watching','','pending');
INSERT INTO "events" VALUES(9,'2026-12-25 17:50:27.091','corrected','working','s1-a2e17fca','watching');
INSERT INTO "events" VALUES(10,'2026-12-25 17:50:27.103','revised','working','s3-45530a26','watching');
INSERT INTO "events" VALUES(11,'2026-12-25 17:50:27.114','answered','working','s4-ea0c56f3','watching');
INSERT INTO "events" VALUES(12,'2026-12-25 17:50:27.125','revised','error','CommandFailed: `false` exited with status 1','working');
INSERT INTO "events" VALUES(13,'2026-12-25 17:50:27.127','revised','fix_proposed','Correction 1 of 1.','error');
INSERT INTO "events" VALUES(14,'2026-12-25 17:50:27.141','corrected','error','CommandFailed: worker exited with status 1','working');
INSERT INTO "events" VALUES(15,'2026-12-25 17:50:27.142','corrected','fix_proposed','Correction 1 of 1.','error');
INSERT INTO "events" VALUES(16,'2026-12-25 17:50:27.150','revised','working','s5-f2b12018','fix_proposed');
INSERT INTO "events" VALUES(17,'2026-12-25 17:50:27.161','revised','error','CommandFailed: `false` exited with status 1','working');
INSERT INTO "events" VALUES(18,'2026-12-25 17:50:27.162','revised','escalated','CommandFailed: `false` exited with status 1','error');
INSERT INTO "events" VALUES(19,'2026-12-25 17:50:27.167','skipped','working','s2-310ac85b','watching');
INSERT INTO "events" VALUES(20,'2026-12-25 17:50:27.184','corrected','working','s6-1cd36c36','fix_proposed');
INSERT INTO "events" VALUES(21,'2026-12-25 17:50:27.193','skipped','error','CommandFailed: `false` exited with status 1','working');
INSERT INTO "events" VALUES(22,'2026-12-25 17:50:27.194','skipped','fix_proposed','Correction 1 of 1.','error');
INSERT INTO "events" VALUES(23,'2026-12-25 17:50:27.231','skipped','working','s8-023a84e3','fix_proposed');
INSERT INTO "events" VALUES(24,'2026-12-25 17:50:27.252','answered','error','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','working');
INSERT INTO "events" VALUES(25,'2026-12-25 17:50:27.256','answered','fix_proposed','Correction 1 of 1.','error');
INSERT INTO "events" VALUES(26,'2026-12-25 17:50:27.276','skipped','error','CommandFailed: `false` exited with status 1','working');
INSERT INTO "events" VALUES(27,'2026-12-25 17:50:27.276','skipped','escalated','CommandFailed: `false` exited with status 1','error');
INSERT INTO "events" VALUES(28,'2026-12-25 17:50:27.316','answered','working','s9-7d82f0ef','fix_proposed');
INSERT INTO "events" VALUES(29,'2026-12-25 17:50:27.340','answered','error','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','working');
INSERT INTO "events" VALUES(30,'2026-12-25 17:50:27.340','answered','escalated','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','error');
INSERT INTO "events" VALUES(31,'2026-12-25 17:50:27.351','revised','revision','alternative: try the task''s next alternative: echo revised >> $OUT/launches',NULL);
INSERT INTO "events" VALUES(32,'2026-12-25 17:50:27.352','revised','pending','try the task''s next alternative: echo revised >> $OUT/launches','escalated');
INSERT INTO "events" VALUES(33,'2026-12-25 17:50:27.354','revised','watching','','pending');
INSERT INTO "events" VALUES(34,'2026-12-25 17:50:27.372','revised','working','s11-47ef0a6f','watching');
INSERT INTO "events" VALUES(35,'2026-12-25 17:50:27.408','revised','verifying','the musician finished','working');
INSERT INTO "events" VALUES(36,'2026-12-25 17:50:27.408','revised','complete','','verifying');
INSERT INTO "events" VALUES(37,'2026-12-25 17:50:27.424','corrected','verifying','the musician finished','working');
INSERT INTO "events" VALUES(38,'2026-12-25 17:50:27.468','answered','awaiting_operator','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','escalated');
INSERT INTO "events" VALUES(39,'2026-12-25 17:50:27.468','answered','question','1: CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1',NULL);
INSERT INTO "events" VALUES(40,'2026-12-25 17:50:27.519','corrected','complete','','verifying');
INSERT INTO "events" VALUES(41,'2026-12-25 17:50:27.528','skipped','skipped','CommandFailed: `false` exited with status 1','escalated');
INSERT INTO "events" VALUES(42,'2026-12-25 17:50:27.528','skipped','degraded','the run goes on without skipped',NULL);
INSERT INTO "events" VALUES(43,'2026-12-25 17:50:27.528','skipped','failed','CommandFailed: `false` exited with status 1',NULL);
INSERT INTO "events" VALUES(44,'2026-12-25 17:50:27.529','interrupted','watching','','pending');
INSERT INTO "events" VALUES(45,'2026-12-25 17:50:27.553','interrupted','working','s14-2e507485','watching');
INSERT INTO "events" VALUES(46,'2026-12-25 17:50:27.663','task-00','request','stop',NULL);
INSERT INTO "events" VALUES(47,'2026-12-25 17:50:27.673','task-00','hold','stopped on request',NULL);
INSERT INTO "events" VALUES(48,'2026-12-25 17:50:27.673','task-00','steered','stopping: sessions are ended, and their work is kept',NULL);
INSERT INTO "events" VALUES(49,'2026-12-25 17:50:27.674','interrupted','exit_requested','the run is stopping','working');
INSERT INTO "events" VALUES(50,'2026-12-25 17:50:27.693','task-00','run_ended','stopped on request',NULL);
INSERT INTO "events" VALUES(51,'2026-12-25 17:50:27.872','answered','answer','retry',NULL);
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
INSERT INTO "failures" VALUES(1,'2026-12-25 17:50:27.124','revised',12,'s3-45530a26','CommandFailed','recoverable','`false` exited with status 1','',0,'correct',0.0,NULL,'','Find the cause in the evidence, mend it, and try again.',1);
INSERT INTO "failures" VALUES(2,'2026-12-25 17:50:27.139','corrected',14,'s1-a2e17fca','CommandFailed','recoverable','worker exited with status 1','',0,'correct',0.0,NULL,'','Find the cause in the evidence, mend it, and try again.',0);
INSERT INTO "failures" VALUES(3,'2026-12-25 17:50:27.160','revised',17,'s5-f2b12018','CommandFailed','recoverable','`false` exited with status 1','',0,'escalate',0.0,NULL,'','',1);
INSERT INTO "failures" VALUES(4,'2026-12-25 17:50:27.184','skipped',21,'s2-310ac85b','CommandFailed','recoverable','`false` exited with status 1','',0,'correct',0.0,NULL,'','Find the cause in the evidence, mend it, and try again.',0);
INSERT INTO "failures" VALUES(5,'2026-12-25 17:50:27.214','answered',24,'s4-ea0c56f3','CommandFailed','recoverable','`echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','',0,'correct',0.0,NULL,'','Find the cause in the evidence, mend it, and try again.',0);
INSERT INTO "failures" VALUES(6,'2026-12-25 17:50:27.272','skipped',26,'s8-023a84e3','CommandFailed','recoverable','`false` exited with status 1','',0,'escalate',0.0,NULL,'','',0);
INSERT INTO "failures" VALUES(7,'2026-12-25 17:50:27.334','answered',29,'s9-7d82f0ef','CommandFailed','recoverable','`echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','',0,'escalate',0.0,NULL,'','',0);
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

With no answer in 5m, the run goes on without this task. You can still answer after that.','["retry", "fix_applied", "use_alternative", "skip", "abort"]','retry','Take the stairs','2026-12-25 17:50:27.468','2026-12-25 17:50:27.872','failure','2026-12-25 17:55:27.467',NULL);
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
INSERT INTO "orchestration_messages" VALUES(1,'revised','s3-45530a26','CommandFailed: `false` exited with status 1','error','2026-12-25 17:50:27.125');
INSERT INTO "orchestration_messages" VALUES(2,'revised','task-00','Correction 1 of 1.

Root cause: CommandFailed: `false` exited with status 1

Fix: Find the cause in the evidence, mend it, and try again.','fix_proposal','2026-12-25 17:50:27.126');
INSERT INTO "orchestration_messages" VALUES(3,'corrected','s1-a2e17fca','CommandFailed: worker exited with status 1','error','2026-12-25 17:50:27.141');
INSERT INTO "orchestration_messages" VALUES(4,'corrected','task-00','Correction 1 of 1.

Root cause: CommandFailed: worker exited with status 1

Fix: Find the cause in the evidence, mend it, and try again.','fix_proposal','2026-12-25 17:50:27.142');
INSERT INTO "orchestration_messages" VALUES(5,'revised','s5-f2b12018','CommandFailed: `false` exited with status 1','error','2026-12-25 17:50:27.161');
INSERT INTO "orchestration_messages" VALUES(6,'skipped','s2-310ac85b','CommandFailed: `false` exited with status 1','error','2026-12-25 17:50:27.193');
INSERT INTO "orchestration_messages" VALUES(7,'skipped','task-00','Correction 1 of 1.

Root cause: CommandFailed: `false` exited with status 1

Fix: Find the cause in the evidence, mend it, and try again.','fix_proposal','2026-12-25 17:50:27.194');
INSERT INTO "orchestration_messages" VALUES(8,'answered','s4-ea0c56f3','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','error','2026-12-25 17:50:27.251');
INSERT INTO "orchestration_messages" VALUES(9,'answered','task-00','Correction 1 of 1.

Root cause: CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1

Fix: Find the cause in the evidence, mend it, and try again.','fix_proposal','2026-12-25 17:50:27.256');
INSERT INTO "orchestration_messages" VALUES(10,'skipped','s8-023a84e3','CommandFailed: `false` exited with status 1','error','2026-12-25 17:50:27.276');
INSERT INTO "orchestration_messages" VALUES(11,'answered','s9-7d82f0ef','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1','error','2026-12-25 17:50:27.340');
INSERT INTO "orchestration_messages" VALUES(12,'revised','task-00','This task starts again: try the task''s next alternative: echo revised >> $OUT/launches

Any earlier work on it is in the workspace. Keep what still serves.

The last attempt ended with:
CommandFailed: `false` exited with status 1','handoff','2026-12-25 17:50:27.351');
INSERT INTO "orchestration_messages" VALUES(13,'corrected','s6-1cd36c36','Done.','completion','2026-12-25 17:50:27.423');
INSERT INTO "orchestration_messages" VALUES(14,'interrupted','task-00','The previous session was interrupted, through no fault of its own. Its work so far is in the workspace. Its last step may be half done, and none of it has been checked: look at the files before you build on them.','handoff','2026-12-25 17:50:27.691');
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
INSERT INTO "orchestration_tasks" VALUES('task-00','exited',NULL,NULL,NULL,'2026-12-25 17:50:27','2026-12-25 17:50:27',NULL,0,'2026-12-25 17:50:27',NULL,18576,NULL,0,0,NULL,'Conductor','',2,0,0,2,NULL,NULL,0.0,0,0,0,NULL,0,0,0,0,0,0,NULL,0);
INSERT INTO "orchestration_tasks" VALUES('corrected','complete','@PLACE@/project/.conductor/plan/sessions/s6-1cd36c36/prompt.md',NULL,'musician-corrected-S2','2026-12-25 17:50:27','2026-12-25 17:50:27','@PLACE@/project/.conductor/plan/sessions/s6-1cd36c36/report.md',0,'2026-12-25 17:50:27','CommandFailed: worker exited with status 1',NULL,NULL,0,1,NULL,'Fail once.','',11,40,2,2,1,NULL,0.0,2,0,1,'worker',0,0,0,0,0,1,'',0);
INSERT INTO "orchestration_tasks" VALUES('revised','complete','@PLACE@/project/.conductor/plan/sessions/s11-47ef0a6f/prompt.md',NULL,'musician-revised-S3','2026-12-25 17:50:27','2026-12-25 17:50:27',NULL,0,'2026-12-25 17:50:27','CommandFailed: `false` exited with status 1',NULL,NULL,0,0,NULL,'revised','',16,36,3,3,2,NULL,0.0,1,0,1,NULL,10,11,0,0,0,0,NULL,0);
INSERT INTO "orchestration_tasks" VALUES('skipped','skipped','@PLACE@/project/.conductor/plan/sessions/s8-023a84e3/prompt.md',NULL,'musician-skipped-S2','2026-12-25 17:50:27',NULL,NULL,0,'2026-12-25 17:50:27','CommandFailed: `false` exited with status 1',NULL,'@PLACE@/project',0,1,'optional','skipped','CommandFailed: `false` exited with status 1',12,41,2,2,3,NULL,0.0,2,0,1,NULL,0,0,0,0,0,0,NULL,0);
INSERT INTO "orchestration_tasks" VALUES('answered','awaiting_operator','@PLACE@/project/.conductor/plan/sessions/s9-7d82f0ef/prompt.md',NULL,'musician-answered-S2','2026-12-25 17:50:27',NULL,NULL,0,'2026-12-25 17:50:27','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1',NULL,'@PLACE@/project',0,1,NULL,'answered','CommandFailed: `echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix` exited with status 1',12,38,2,2,4,NULL,0.0,1,0,0,NULL,0,0,0,0,0,0,NULL,0);
INSERT INTO "orchestration_tasks" VALUES('interrupted','exit_requested','@PLACE@/project/.conductor/plan/sessions/s14-2e507485/prompt.md',NULL,'musician-interrupted','2026-12-25 17:50:27',NULL,NULL,0,'2026-12-25 17:50:27',NULL,NULL,'@PLACE@/project',0,0,NULL,'interrupted','the run is stopping',5,49,1,1,5,NULL,0.0,1,0,0,NULL,0,0,0,0,0,0,NULL,0);
INSERT INTO "orchestration_tasks" VALUES('waiting','pending',NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,NULL,'waiting','',1,0,0,0,6,NULL,0.0,0,2,0,NULL,0,0,0,0,0,0,NULL,0);
CREATE TABLE repetiteur_conversation (
    id        INTEGER PRIMARY KEY,
    task_id   TEXT,
    sender    TEXT NOT NULL,
    message   TEXT NOT NULL,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),

    turn      TEXT UNIQUE -- so that a consultation which is adopted is not written down twice
);
INSERT INTO "repetiteur_conversation" VALUES(1,'revised','task-00','# Blocker report: revised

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

- corrected [fix_proposed]: Fail once.
- revised [escalated]: false
- skipped [watching]: false
- answered [working]: echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix
- interrupted [pending; needs corrected, skipped]: echo interrupted >> $OUT/launches; test -e $OUT/go || sleep 600
- waiting [pending; needs interrupted, answered, revised]: echo waiting >> $OUT/launches

## Git

The tasks share the project''s folder, and nothing is committed.
','2026-12-25 17:50:27.173','18 alone task-00');
INSERT INTO "repetiteur_conversation" VALUES(2,'skipped','task-00','# Blocker report: skipped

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

- corrected [working]: Fail once.
- revised [escalated]: false
- skipped [escalated]: false
- answered [fix_proposed]: echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix
- interrupted [pending; needs corrected, skipped]: echo interrupted >> $OUT/launches; test -e $OUT/go || sleep 600
- waiting [pending; needs interrupted, answered, revised]: echo waiting >> $OUT/launches

## Git

The tasks share the project''s folder, and nothing is committed.
','2026-12-25 17:50:27.298','27 alone task-00');
INSERT INTO "repetiteur_conversation" VALUES(3,'revised','repetiteur','{"verdict": "revise", "summary": "try the task''s next alternative: echo revised >> $OUT/launches", "revise": [{"run": "echo revised >> $OUT/launches"}]}','2026-12-25 17:50:27.333','18 alone repetiteur');
INSERT INTO "repetiteur_conversation" VALUES(4,'answered','task-00','# Blocker report: answered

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

- corrected [working]: Fail once.
- revised [watching]: echo revised >> $OUT/launches
- skipped [escalated]: false
- answered [escalated]: echo answered >> $OUT/launches; test -e $OUT/go && cp $CONDUCTOR_FIX $OUT/fix
- interrupted [pending; needs corrected, skipped]: echo interrupted >> $OUT/launches; test -e $OUT/go || sleep 600
- waiting [pending; needs interrupted, answered, revised]: echo waiting >> $OUT/launches

## Git

The tasks share the project''s folder, and nothing is committed.
','2026-12-25 17:50:27.366','30 alone task-00');
INSERT INTO "repetiteur_conversation" VALUES(5,'answered','repetiteur','{"verdict": "escalate", "summary": "it has no alternative left to try, and no agent to ask"}','2026-12-25 17:50:27.463','30 alone repetiteur');
INSERT INTO "repetiteur_conversation" VALUES(6,'skipped','repetiteur','{"verdict": "escalate", "summary": "it has no alternative left to try, and no agent to ask"}','2026-12-25 17:50:27.524','27 alone repetiteur');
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
INSERT INTO "revisions" VALUES(1,'2026-12-25 17:50:27.035','plan','task-00','task-00','6 tasks added','[]','[]',1,0);
INSERT INTO "revisions" VALUES(2,'2026-12-25 17:50:27.351','alternative','revised','revised','try the task''s next alternative: echo revised >> $OUT/launches','[{"id":"revised","title":"revised","run":"echo revised >> $OUT/launches"}]','[]',1,0);
CREATE TABLE run (
    key   TEXT PRIMARY KEY NOT NULL,
    value TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO "run" VALUES('command','["conductor", "start", "@PLACE@/project/plan.yaml"]');
INSERT INTO "run" VALUES('cursor','50');
INSERT INTO "run" VALUES('ending','{"status": 130, "why": "stopped on request"}');
INSERT INTO "run" VALUES('memory','{"gated": false, "examined": true, "pool_after": 0, "starts": 1, "rounds": 1, "corrections_since": 1798221027.028992, "green": null, "cost_usd": 0.25, "tokens": 0, "prepared": true}');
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
INSERT INTO "sessions" VALUES('s1-a2e17fca','corrected','musician','worker','somewhere',18581,'2026-12-25 17:50:27.073','2026-12-25 17:50:27.140','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s1-a2e17fca/output.log',1,1390928.0,'',0,0,'@PLACE@/project',5,'','command',0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s2-310ac85b','skipped','musician',NULL,'somewhere',18582,'2026-12-25 17:50:27.074','2026-12-25 17:50:27.192','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s2-310ac85b/output.log',2,1390929.0,'',0,1,'@PLACE@/project',6,'',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s3-45530a26','revised','musician',NULL,'somewhere',18583,'2026-12-25 17:50:27.074','2026-12-25 17:50:27.124','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s3-45530a26/output.log',3,1390929.0,'',0,2,'@PLACE@/project',7,'',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s4-ea0c56f3','answered','musician',NULL,'somewhere',18584,'2026-12-25 17:50:27.075','2026-12-25 17:50:27.251','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s4-ea0c56f3/output.log',4,1390930.0,'',0,3,'@PLACE@/project',8,'',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s5-f2b12018','revised','musician',NULL,'somewhere',18588,'2026-12-25 17:50:27.128','2026-12-25 17:50:27.160','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s5-f2b12018/output.log',5,1390933.0,'',0,2,'@PLACE@/project',13,'',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s6-1cd36c36','corrected','musician','worker','somewhere',18590,'2026-12-25 17:50:27.144','2026-12-25 17:50:27.418','exited',0.25,'@PLACE@/project/.conductor/plan/sessions/s6-1cd36c36/output.log',6,1390935.0,'',0,0,'@PLACE@/project',15,'','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s7-b3a8d203','revised','repetiteur',NULL,'somewhere',18592,'2026-12-25 17:50:27.176','2026-12-25 17:50:27.324','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s7-b3a8d203/output.log',7,1390938.0,'',0,2,'@PLACE@/project',18,'alone',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s8-023a84e3','skipped','musician',NULL,'somewhere',18594,'2026-12-25 17:50:27.202','2026-12-25 17:50:27.275','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s8-023a84e3/output.log',8,1390941.0,'',0,1,'@PLACE@/project',22,'',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s9-7d82f0ef','answered','musician',NULL,'somewhere',18597,'2026-12-25 17:50:27.257','2026-12-25 17:50:27.339','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s9-7d82f0ef/output.log',9,1390947.0,'',0,3,'@PLACE@/project',25,'',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s10-98843200','skipped','repetiteur',NULL,'somewhere',18598,'2026-12-25 17:50:27.307','2026-12-25 17:50:27.519','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s10-98843200/output.log',10,1390951.0,'',0,1,'@PLACE@/project',27,'alone',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s11-47ef0a6f','revised','musician',NULL,'somewhere',18600,'2026-12-25 17:50:27.354','2026-12-25 17:50:27.407','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s11-47ef0a6f/output.log',11,1390956.0,'',0,2,'@PLACE@/project',33,'',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s12-ea77d6e7','answered','repetiteur',NULL,'somewhere',18603,'2026-12-25 17:50:27.376','2026-12-25 17:50:27.459','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s12-ea77d6e7/output.log',12,1390958.0,'',0,3,'@PLACE@/project',30,'alone',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s13-3649b1d1','corrected','check',NULL,'somewhere',18605,'2026-12-25 17:50:27.438','2026-12-25 17:50:27.503','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s13-3649b1d1/output.log',13,1390965.0,'',0,0,'@PLACE@/project',37,'verify None root 68c4de0f',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s14-2e507485','interrupted','musician',NULL,'somewhere',18607,'2026-12-25 17:50:27.530','2026-12-25 17:50:27.691','stopped',NULL,'@PLACE@/project/.conductor/plan/sessions/s14-2e507485/output.log',14,1390974.0,'',0,0,'@PLACE@/project',44,'',NULL,0,NULL,'stopped',143,0,NULL,NULL,0);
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
