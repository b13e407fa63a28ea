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
INSERT INTO "checks" VALUES(1,'2026-12-29 15:54:14.378','task-00','s1-6ef49651',NULL,'["test -e README"]','5856f640','1829c4906d44db6686c2a46089913fa868b135d4','9449b2a29dd6a61d66e6e979e70eaab60aff5c47',1,1,1,0.018,'[]');
INSERT INTO "checks" VALUES(2,'2026-12-29 15:54:16.273','careless','s5-7280faa3',NULL,'["test -e README"]','5856f640','cba8776fc0d96e735e2146d93fc8ce8fa2afda14','a5daa70ec969e7a17604b01a05ebaa6c6dbe942b',0,1,1,0.046,'[]');
INSERT INTO "checks" VALUES(3,'2026-12-29 15:54:16.400','feature','s6-25fedb2d',NULL,'["test -e README"]','5856f640','1fdee188304595849b3c40a81938c9c57c2cd0fb','6221da991d48dd9e5462aeb4d756f4751c4472c7',1,1,1,0.037,'[]');
INSERT INTO "checks" VALUES(4,'2026-12-29 15:54:16.877','followup-1','s8-451ecf97',NULL,'["test -e README"]','5856f640','bfc26ba0d97ce258d2b044eef150aef2fbeb8254','d2a7309adfbf1dca6c378f52c87c9333c16b32da',0,1,1,0.02,'[]');
INSERT INTO "checks" VALUES(5,'2026-12-29 15:54:17.014','task-00','s9-c802c4b2',NULL,'["test -e README"]','5856f640','bfc26ba0d97ce258d2b044eef150aef2fbeb8254','d2a7309adfbf1dca6c378f52c87c9333c16b32da',1,1,1,0.017,'[]');
INSERT INTO "checks" VALUES(6,'2026-12-29 15:54:25.234','feature-revision-1','s13-3207737e',NULL,'["test -e README"]','5856f640','e05868c6d9d8e9886dd84e7f9cbb52cfa76bca58','ac95c1d75048fd556c2dec284b0297ae5ba5d738',0,1,1,0.03,'[]');
INSERT INTO "checks" VALUES(7,'2026-12-29 15:54:25.293','sync-1','s14-d253b306',NULL,'["test -e README"]','5856f640','2b9af04f930dc577836eace6d010b8a884448653','2b90598c44cfc64d8382a91614e576e034c39e50',0,1,1,0.024,'[]');
INSERT INTO "checks" VALUES(8,'2026-12-29 15:54:25.562','task-00','s15-34351f15',NULL,'["test -e README"]','5856f640','2b9af04f930dc577836eace6d010b8a884448653','2b90598c44cfc64d8382a91614e576e034c39e50',1,1,1,0.03,'[]');
INSERT INTO "checks" VALUES(9,'2026-12-29 15:54:28.372','task-00','s18-171e782d',NULL,'["test -e README"]','5856f640','1c120b2cdea76b7799e2fe53e410ab16102e41c5','740df41c0ba54065eb8d01760916a9c2881988f3',0,1,1,0.047,'[]');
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
INSERT INTO "definitions" VALUES('feature','{"id":"feature","title":"Add the feature.","prompt":"Add the feature."}','{"id":"feature","title":"Add the feature.","prompt":"Add the feature."}',0,'feature',NULL,'','');
INSERT INTO "definitions" VALUES('careless','{"id":"careless","title":"Tidy up.","prompt":"Tidy up."}','{"id":"careless","title":"Tidy up.","prompt":"Tidy up."}',0,'careless',NULL,'','');
INSERT INTO "definitions" VALUES('followup-1','{"id":"followup-1","title":"The feature has no manual.","prompt":"The feature has no manual.","needs":["feature"],"optional":true}',NULL,0,'followup-1','feature','followup','');
INSERT INTO "definitions" VALUES('feature-revision-1','{"id":"feature-revision-1","title":"Say second.","prompt":"The task feature has landed. The operator has looked at its work, and asks for this change:\n\nSay second.\n\nMake that change, and keep the rest of the work. Where the two disagree, it overrides what follows.\n\nWhat feature was asked to do:\nAdd the feature.","needs":["feature"]}',NULL,0,'feature-revision-1','feature','revise','');
INSERT INTO "definitions" VALUES('sync-1','{"id":"sync-1","title":"Merge main","prompt":"The base branch has new commits, and Conductor has merged them into this run''s branch. The result is in the current folder as uncommitted changes, and it has conflicts or fails a check. Resolve each conflict so that the purpose of both sides is kept, and mend what the merge has broken. Undo none of the base''s changes, and do not run `git merge`, `git reset` or `git stash`: Conductor makes the merge commit."}',NULL,0,'sync-1',NULL,'sync','');
CREATE TABLE events (
    id        INTEGER PRIMARY KEY,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    task_id   TEXT NOT NULL,
    event     TEXT NOT NULL,                -- the new state, or the name of something else that happened
    detail    TEXT NOT NULL DEFAULT '',

    previous  TEXT,                         -- the state that was left; NULL unless this is a change of state
    question_id INTEGER                     -- for the event `question`
);
INSERT INTO "events" VALUES(1,'2026-12-29 15:54:13.906','task-00','run_started','plan',NULL,NULL);
INSERT INTO "events" VALUES(2,'2026-12-29 15:54:13.906','task-00','notice','agents: worker, judge. A musician may edit its workspace and run commands without asking, and cannot git push',NULL,NULL);
INSERT INTO "events" VALUES(3,'2026-12-29 15:54:13.906','task-00','notice','not confined: worker, judge, commands (`run`, `check`, `setup`)',NULL,NULL);
INSERT INTO "events" VALUES(4,'2026-12-29 15:54:13.922','task-00','revision','2 tasks added',NULL,NULL);
INSERT INTO "events" VALUES(5,'2026-12-29 15:54:13.937','task-00','notice','first, the plan''s setup and check are tried on the base',NULL,NULL);
INSERT INTO "events" VALUES(6,'2026-12-29 15:54:14.393','feature','watching','offered to worker','pending',NULL);
INSERT INTO "events" VALUES(7,'2026-12-29 15:54:14.402','careless','watching','offered to worker','pending',NULL);
INSERT INTO "events" VALUES(8,'2026-12-29 15:54:14.486','careless','working','s3-62ac751a','watching',NULL);
INSERT INTO "events" VALUES(9,'2026-12-29 15:54:14.520','feature','working','s2-013896b3','watching',NULL);
INSERT INTO "events" VALUES(10,'2026-12-29 15:54:14.671','careless','verifying','s3-62ac751a','working',NULL);
INSERT INTO "events" VALUES(11,'2026-12-29 15:54:14.879','feature','note','Tests need TZ=UTC.',NULL,NULL);
INSERT INTO "events" VALUES(12,'2026-12-29 15:54:15.158','careless','error','SentBack: tests/test_old.py: a test file is deleted','verifying',NULL);
INSERT INTO "events" VALUES(13,'2026-12-29 15:54:15.160','careless','fix_proposed','A reviewer would ask about the following. This spends no correction.','error',NULL);
INSERT INTO "events" VALUES(14,'2026-12-29 15:54:15.210','feature','flag','I assumed metres.',NULL,NULL);
INSERT INTO "events" VALUES(15,'2026-12-29 15:54:15.390','careless','working','s4-a7bfb7da','fix_proposed',NULL);
INSERT INTO "events" VALUES(16,'2026-12-29 15:54:15.506','feature','followup','The feature has no manual.',NULL,NULL);
INSERT INTO "events" VALUES(17,'2026-12-29 15:54:15.526','task-00','revision','followup: followup-1 is added, for a fault that was reported in feature',NULL,NULL);
INSERT INTO "events" VALUES(18,'2026-12-29 15:54:15.735','careless','verifying','s4-a7bfb7da','working',NULL);
INSERT INTO "events" VALUES(19,'2026-12-29 15:54:15.822','feature','verifying','s2-013896b3','working',NULL);
INSERT INTO "events" VALUES(20,'2026-12-29 15:54:16.423','careless','complete','landed as cba8776fc0','verifying',NULL);
INSERT INTO "events" VALUES(21,'2026-12-29 15:54:16.533','feature','complete','landed as 1fdee18830','verifying',NULL);
INSERT INTO "events" VALUES(22,'2026-12-29 15:54:16.540','followup-1','watching','offered to worker','pending',NULL);
INSERT INTO "events" VALUES(23,'2026-12-29 15:54:16.630','followup-1','working','s7-a141cd84','watching',NULL);
INSERT INTO "events" VALUES(24,'2026-12-29 15:54:16.666','followup-1','verifying','the musician finished','working',NULL);
INSERT INTO "events" VALUES(25,'2026-12-29 15:54:16.923','followup-1','complete','landed as bfc26ba0d9','verifying',NULL);
INSERT INTO "events" VALUES(26,'2026-12-29 15:54:17.126','task-00','notice','the critic judges 1 criterion',NULL,NULL);
INSERT INTO "events" VALUES(27,'2026-12-29 15:54:17.334','task-00','notice','criteria met: 2 of 2',NULL,NULL);
INSERT INTO "events" VALUES(28,'2026-12-29 15:54:17.336','task-00','run_ended','every task is finished, and the goal is met',NULL,NULL);
INSERT INTO "events" VALUES(29,'2026-12-29 15:54:18.253','feature','request','revise',NULL,NULL);
INSERT INTO "events" VALUES(30,'2026-12-29 15:54:19.054','task-00','revision','operator: feature-revision-1 is added, to revise feature',NULL,NULL);
INSERT INTO "events" VALUES(31,'2026-12-29 15:54:19.054','task-00','steered','feature-revision-1 is added, to revise feature',NULL,NULL);
INSERT INTO "events" VALUES(32,'2026-12-29 15:54:20.194','task-00','request','sync',NULL,NULL);
INSERT INTO "events" VALUES(33,'2026-12-29 15:54:20.878','task-00','revision','operator: sync-1 is added, to merge main',NULL,NULL);
INSERT INTO "events" VALUES(34,'2026-12-29 15:54:20.878','task-00','steered','sync-1 is added, to merge main',NULL,NULL);
INSERT INTO "events" VALUES(35,'2026-12-29 15:54:21.468','task-00','request','note',NULL,NULL);
INSERT INTO "events" VALUES(36,'2026-12-29 15:54:22.837','task-00','steered','every prompt from now on has this note; running sessions go on without it',NULL,NULL);
INSERT INTO "events" VALUES(37,'2026-12-29 15:54:24.443','task-00','run_started','plan',NULL,NULL);
INSERT INTO "events" VALUES(38,'2026-12-29 15:54:24.451','task-00','notice','agents: worker, judge. A musician may edit its workspace and run commands without asking, and cannot git push',NULL,NULL);
INSERT INTO "events" VALUES(39,'2026-12-29 15:54:24.451','task-00','notice','not confined: worker, judge, commands (`run`, `check`, `setup`)',NULL,NULL);
INSERT INTO "events" VALUES(40,'2026-12-29 15:54:24.451','task-00','notice','main has moved on by 1 commit. conductor/plan still merges; to check the two together: let sync-1 finish',NULL,NULL);
INSERT INTO "events" VALUES(41,'2026-12-29 15:54:24.517','feature-revision-1','watching','offered to worker','pending',NULL);
INSERT INTO "events" VALUES(42,'2026-12-29 15:54:24.691','feature-revision-1','working','s12-a86ec07f','watching',NULL);
INSERT INTO "events" VALUES(43,'2026-12-29 15:54:24.753','feature-revision-1','verifying','the musician finished','working',NULL);
INSERT INTO "events" VALUES(44,'2026-12-29 15:54:24.814','sync-1','verifying','the base is merged','pending',NULL);
INSERT INTO "events" VALUES(45,'2026-12-29 15:54:25.320','feature-revision-1','complete','landed as e05868c6d9','verifying',NULL);
INSERT INTO "events" VALUES(46,'2026-12-29 15:54:25.386','sync-1','complete','landed as 2b9af04f93','verifying',NULL);
INSERT INTO "events" VALUES(47,'2026-12-29 15:54:25.757','task-00','notice','the critic judges 1 criterion',NULL,NULL);
INSERT INTO "events" VALUES(48,'2026-12-29 15:54:26.031','task-00','notice','criteria met: 2 of 2',NULL,NULL);
INSERT INTO "events" VALUES(49,'2026-12-29 15:54:26.032','task-00','run_ended','every task is finished, and the goal is met',NULL,NULL);
INSERT INTO "events" VALUES(50,'2026-12-29 15:54:26.915','task-00','request','ship',NULL,NULL);
INSERT INTO "events" VALUES(51,'2026-12-29 15:54:28.101','task-00','ship','checking commit 1 of 2: That test was obsolete',NULL,NULL);
INSERT INTO "events" VALUES(52,'2026-12-29 15:54:28.555','task-00','steered','ship/plan has 2 commits on main',NULL,NULL);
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
INSERT INTO "failures" VALUES(1,'2026-12-29 15:54:15.143','careless',12,NULL,'SentBack','recoverable','tests/test_old.py: a test file is deleted','- tests/test_old.py: a test file is deleted

Put the tests back and make them pass, unless your task needs them gone.',0,'reconsider',0.0,NULL,'','Mend it, or say why the task needs it this way.',0,0,'');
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
INSERT INTO "findings" VALUES(1,'2026-12-29 15:54:15.151','careless','tests','tests/test_old.py','a test file is deleted','That test was obsolete.','stands','{"adds": ["tests/test_old.py"], "removes": [], "tallies": []}',NULL);
INSERT INTO "findings" VALUES(2,'2026-12-29 15:54:15.224','feature','flag','','I assumed metres.','','stands',NULL,NULL);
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
INSERT INTO "landings" VALUES(1,'2026-12-29 15:54:16.358','careless',18,'landed','cba8776fc0d96e735e2146d93fc8ce8fa2afda14','a5daa70ec969e7a17604b01a05ebaa6c6dbe942b','Tidy up.','',1,1,0);
INSERT INTO "landings" VALUES(2,'2026-12-29 15:54:16.456','feature',19,'landed','1fdee188304595849b3c40a81938c9c57c2cd0fb','6221da991d48dd9e5462aeb4d756f4751c4472c7','Add the feature.','',1,1,0);
INSERT INTO "landings" VALUES(3,'2026-12-29 15:54:16.890','followup-1',24,'landed','bfc26ba0d97ce258d2b044eef150aef2fbeb8254','d2a7309adfbf1dca6c378f52c87c9333c16b32da','The feature has no manual.','',1,1,0);
INSERT INTO "landings" VALUES(4,'2026-12-29 15:54:25.271','feature-revision-1',43,'landed','e05868c6d9d8e9886dd84e7f9cbb52cfa76bca58','ac95c1d75048fd556c2dec284b0297ae5ba5d738','The task feature has landed. The operator has looked at its work, and asks for this change:

Say second.

Make that change, and keep the rest of the work. Where the two disagree, it overrides what follows.

What feature was asked to do:
Add the feature.','',1,1,0);
INSERT INTO "landings" VALUES(5,'2026-12-29 15:54:25.349','sync-1',44,'landed','2b9af04f930dc577836eace6d010b8a884448653','2b90598c44cfc64d8382a91614e576e034c39e50','The base branch has new commits, and Conductor has merged them into this run''s branch. The result is in the current folder as uncommitted changes, and it has conflicts or fails a check. Resolve each conflict so that the purpose of both sides is kept, and mend what the merge has broken. Undo none of the base''s changes, and do not run `git merge`, `git reset` or `git stash`: Conductor makes the merge commit.','',1,1,0);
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
INSERT INTO "needs" VALUES('feature-revision-1','feature');
INSERT INTO "needs" VALUES('followup-1','feature');
CREATE TABLE notes (
    id        INTEGER PRIMARY KEY,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    task_id   TEXT NOT NULL, -- task-00 for the operator
    text      TEXT NOT NULL
);
INSERT INTO "notes" VALUES(1,'2026-12-29 15:54:14.893','feature','Tests need TZ=UTC.');
INSERT INTO "notes" VALUES(2,'2026-12-29 15:54:22.837','task-00','Mind the gap');
CREATE TABLE orchestration_messages (
    id           INTEGER PRIMARY KEY,
    task_id      TEXT NOT NULL,
    from_session TEXT,
    message      TEXT,
    message_type TEXT,
    timestamp    TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now'))
);
INSERT INTO "orchestration_messages" VALUES(1,'careless','s3-62ac751a','That test was obsolete.','completion','2026-12-29 15:54:14.672');
INSERT INTO "orchestration_messages" VALUES(2,'feature','s2-013896b3','Tests need TZ=UTC.','note','2026-12-29 15:54:14.879');
INSERT INTO "orchestration_messages" VALUES(3,'careless','task-00','SentBack: tests/test_old.py: a test file is deleted

- tests/test_old.py: a test file is deleted

Put the tests back and make them pass, unless your task needs them gone.','error','2026-12-29 15:54:15.158');
INSERT INTO "orchestration_messages" VALUES(4,'careless','task-00','A reviewer would ask about the following. This spends no correction.
Mend it or, if the task needs it this way, leave it and say why in your summary. The user will read your reason.

- tests/test_old.py: a test file is deleted

Put the tests back and make them pass, unless your task needs them gone.','fix_proposal','2026-12-29 15:54:15.160');
INSERT INTO "orchestration_messages" VALUES(5,'feature','s2-013896b3','I assumed metres.','flag','2026-12-29 15:54:15.210');
INSERT INTO "orchestration_messages" VALUES(6,'feature','s2-013896b3','The feature has no manual.','followup','2026-12-29 15:54:15.506');
INSERT INTO "orchestration_messages" VALUES(7,'careless','s4-a7bfb7da','That test was obsolete.','completion','2026-12-29 15:54:15.741');
INSERT INTO "orchestration_messages" VALUES(8,'feature','s2-013896b3','The feature is in.','completion','2026-12-29 15:54:15.825');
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
INSERT INTO "orchestration_tasks" VALUES('task-00','exited',NULL,NULL,NULL,'2026-12-29 15:54:24','2026-12-29 15:54:26',NULL,0,'2026-12-29 15:54:24',NULL,31364,NULL,0,0,NULL,'Conductor','',4,0,0,5,NULL,NULL,0.0,0,0,0,NULL,0,0,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('feature','complete','@STATE@/conductor/plan-@CRC@.run/sessions/s2-013896b3/prompt.md',NULL,'musician-feature','2026-12-29 15:54:14','2026-12-29 15:54:16',NULL,0,'2026-12-29 15:54:15',NULL,NULL,NULL,0,0,NULL,'Add the feature.','landed as 1fdee18830',6,21,1,4,1,NULL,0.0,1,0,1,'worker',0,7,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('careless','complete','@STATE@/conductor/plan-@CRC@.run/sessions/s4-a7bfb7da/prompt.md',NULL,'musician-careless-S2','2026-12-29 15:54:15','2026-12-29 15:54:16',NULL,0,'2026-12-29 15:54:15','SentBack: tests/test_old.py: a test file is deleted',NULL,NULL,0,0,NULL,'Tidy up.','landed as cba8776fc0',13,20,2,2,2,NULL,0.0,0,0,1,'worker',0,6,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('followup-1','complete','@STATE@/conductor/plan-@CRC@.run/sessions/s7-a141cd84/prompt.md',NULL,'musician-followup-1','2026-12-29 15:54:16','2026-12-29 15:54:16',NULL,0,'2026-12-29 15:54:16',NULL,NULL,NULL,0,0,NULL,'The feature has no manual.','landed as bfc26ba0d9',5,25,1,1,3,NULL,0.0,0,0,1,'worker',0,8,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('feature-revision-1','complete','@STATE@/conductor/plan-@CRC@.run/sessions/s12-a86ec07f/prompt.md',NULL,'musician-feature-revision-1','2026-12-29 15:54:24','2026-12-29 15:54:25',NULL,0,'2026-12-29 15:54:24',NULL,NULL,NULL,0,0,NULL,'Say second.','landed as e05868c6d9',5,45,1,1,4,NULL,0.0,0,0,1,'worker',0,8,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('sync-1','complete',NULL,NULL,NULL,NULL,'2026-12-29 15:54:25',NULL,0,NULL,NULL,NULL,NULL,0,0,NULL,'Merge main','landed as 2b9af04f93',4,46,0,0,5,NULL,0.0,0,0,1,NULL,0,8,0,0,0);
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
INSERT INTO "requests" VALUES(1,'revise','feature','Say second.','feature-revision-1 is added, to revise feature',0,NULL,'feature-revision-1');
INSERT INTO "requests" VALUES(2,'sync',NULL,'','sync-1 is added, to merge main',0,'{"name": "main"}','sync-1');
INSERT INTO "requests" VALUES(3,'note',NULL,'Mind the gap','every prompt from now on has this note; running sessions go on without it',0,NULL,NULL);
INSERT INTO "requests" VALUES(4,'ship',NULL,NULL,'ship/plan has 2 commits on main',0,'{"without": [], "branch": null, "base": null, "selector": []}',NULL);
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
INSERT INTO "revisions" VALUES(1,'2026-12-29 15:54:13.921','plan','task-00','task-00','2 tasks added','[]','[]',1,0);
INSERT INTO "revisions" VALUES(2,'2026-12-29 15:54:15.525','followup','task-00','task-00','followup-1 is added, for a fault that was reported in feature','[{"id":"followup-1","title":"The feature has no manual.","prompt":"The feature has no manual.","needs":["feature"],"optional":true}]','[]',1,0);
INSERT INTO "revisions" VALUES(3,'2026-12-29 15:54:19.052','operator','task-00','task-00','feature-revision-1 is added, to revise feature','[{"id":"feature-revision-1","title":"Say second.","prompt":"The task feature has landed. The operator has looked at its work, and asks for this change:\n\nSay second.\n\nMake that change, and keep the rest of the work. Where the two disagree, it overrides what follows.\n\nWhat feature was asked to do:\nAdd the feature.","needs":["feature"]}]','[]',1,0);
INSERT INTO "revisions" VALUES(4,'2026-12-29 15:54:20.877','operator','task-00','task-00','sync-1 is added, to merge main','[{"id":"sync-1","title":"Merge main","prompt":"The base branch has new commits, and Conductor has merged them into this run''s branch. The result is in the current folder as uncommitted changes, and it has conflicts or fails a check. Resolve each conflict so that the purpose of both sides is kept, and mend what the merge has broken. Undo none of the base''s changes, and do not run `git merge`, `git reset` or `git stash`: Conductor makes the merge commit."}]','[]',1,0);
CREATE TABLE rulings (
    id        INTEGER PRIMARY KEY,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    terms     TEXT NOT NULL,  -- a digest of the criterion and of what judges it
    tree      TEXT NOT NULL,
    verdict   TEXT NOT NULL CHECK (verdict IN ('met', 'unmet', 'unknown')),
    evidence  TEXT NOT NULL,
    start     INTEGER         -- the only `conductor start` that it holds for; NULL if it holds for all
);
INSERT INTO "rulings" VALUES(1,'2026-12-29 15:54:17.125','31e07440712b3f23','d2a7309adfbf1dca6c378f52c87c9333c16b32da','met','`test ! -e tests/test_old.py` exits 0.',NULL);
INSERT INTO "rulings" VALUES(2,'2026-12-29 15:54:17.332','e73b962869965001','d2a7309adfbf1dca6c378f52c87c9333c16b32da','met','I saw the feature.',NULL);
INSERT INTO "rulings" VALUES(3,'2026-12-29 15:54:25.751','31e07440712b3f23','2b90598c44cfc64d8382a91614e576e034c39e50','met','`test ! -e tests/test_old.py` exits 0.',NULL);
INSERT INTO "rulings" VALUES(4,'2026-12-29 15:54:26.030','e73b962869965001','2b90598c44cfc64d8382a91614e576e034c39e50','met','I saw the feature.',NULL);
CREATE TABLE run (
    key   TEXT PRIMARY KEY NOT NULL,
    value TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO "run" VALUES('cursor','52');
INSERT INTO "run" VALUES('ending','{"status": 0, "why": "every task is finished, and the goal is met"}');
INSERT INTO "run" VALUES('flags','{"plan": "@PLACE@/project/plan.yaml", "overrides": [], "format": null, "tag": null, "group": null, "ray": null, "db": null, "json": false, "withheld": []}');
INSERT INTO "run" VALUES('memory','{"gated": true, "examined": true, "pool_after": 0, "probe_at": 0, "starts": 2, "rounds": 4, "corrections_since": 1798559664.412062, "cost_usd": 0, "tokens": 0, "prepared": true, "red": false, "green": {"commit": "2b9af04f930dc577836eace6d010b8a884448653", "tree": "2b90598c44cfc64d8382a91614e576e034c39e50", "terms": "5856f640"}, "tallied": null, "check_seconds": 0.018, "examined_at": 1798559664.5031104, "seen": {}, "payers": {}, "returns": {}, "gated_commit": "2b9af04f930dc577836eace6d010b8a884448653", "gated_tree": "2b90598c44cfc64d8382a91614e576e034c39e50", "weighed": "e0b0471b31fb971c"}');
INSERT INTO "run" VALUES('plan','{"path": "@PLACE@/project/plan.yaml", "root": "@PLACE@/project", "format": "native", "names_agent": true, "notes": [], "sources": ["plan.yaml"], "documents": [], "for_a_person": []}');
INSERT INTO "run" VALUES('settings','{"name": "plan", "goal": "Leave all that a morning after leaves.", "accept": [{"text": "The feature is there.", "check": []}, {"text": "The tests are gone.", "check": ["test ! -e tests/test_old.py"]}], "for_a_person": [], "mandatory": [], "jobs": 4, "corrections": 5, "retries": 3, "backoff": 0.02, "relaunches": 2, "review_cycles": 5, "consultations": 3, "followups": 3, "stale_after": 540, "stall_after": null, "timeout": 7200, "grace": 5, "operator_wait": 0.0, "workspace": "worktree", "workdir": ".", "resources": {}, "base": "HEAD", "setup": [], "setup_inputs": [], "copied": [], "check": ["test -e README"], "check_at": "task", "rechecks": 1, "prove": false, "expect_red": false, "protect": [], "confine": "agents", "writable": [], "pass_env": [], "wrap": null, "commit_message": "{title}", "agent": ["worker"], "agents": {"worker": {"type": null, "command": "echo $CONDUCTOR_TASK_ID >> \"$OUT/launches\"\ncase $CONDUCTOR_TASK_ID in\n  feature)\n    echo first > feature\n    musician note ''Tests need TZ=UTC.''\n    musician flag ''I assumed metres.''\n    musician followup ''The feature has no manual.''\n    musician done ''The feature is in.'';;\n  careless) rm -f tests/test_old.py; musician done ''That test was obsolete.'';;\n  later) cp \"$CONDUCTOR_PROMPT\" \"$OUT/prompt\"; echo later > later;;\n  *) if grep -q ''Say second'' \"$CONDUCTOR_PROMPT\"; then echo second > feature; else echo manual > manual; fi;;\nesac\n", "claims": false, "model": null, "jobs": null, "reserve": 0.0, "provides": [], "args": [], "env": {}}, "judge": {"type": null, "command": "echo judged >> \"$OUT/judgements\"\necho ''{\"criteria\": [{\"number\": 1, \"verdict\": \"met\", \"evidence\": \"I saw the feature.\"}]}''\n", "claims": false, "model": null, "jobs": null, "reserve": 0.0, "provides": [], "args": [], "env": {}}}, "advisor": null, "repetiteur": null, "copyist": null, "critic": ["judge"], "reviewer": [], "fallback_after": 300, "budget_usd": null, "budget_tokens": null, "fixes": [], "error_budget": 100, "strict": false, "task_pool": null, "post_accept": null, "keep_awake": true, "notify": [], "pull_request": "none", "forge": null, "issue": null, "issue_label": null}');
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
INSERT INTO "sessions" VALUES('s1-6ef49651','task-00','check',NULL,'@HOST@',29614,'2026-12-29 15:54:14.261','2026-12-29 15:54:14.298','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s1-6ef49651/output.log',1,61256.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',1,'check 9449b2a29dd6a61d66e6e979e70eaab60aff5c47 5856f640',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s2-013896b3','feature','musician','worker','@HOST@',29666,'2026-12-29 15:54:14.398','2026-12-29 15:54:15.975','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s2-013896b3/output.log',2,61281.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/task-1',6,'','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s3-62ac751a','careless','musician','worker','@HOST@',29656,'2026-12-29 15:54:14.403','2026-12-29 15:54:14.975','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s3-62ac751a/output.log',3,61277.0,'another-boot',0,1,'@STATE@/conductor/plan-@CRC@/task-2',7,'','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s4-a7bfb7da','careless','musician','worker','@HOST@',29849,'2026-12-29 15:54:15.176','2026-12-29 15:54:15.901','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s4-a7bfb7da/output.log',4,61367.0,'another-boot',0,1,'@STATE@/conductor/plan-@CRC@/task-2',13,'','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s5-7280faa3','careless','check',NULL,'@HOST@',30013,'2026-12-29 15:54:16.188','2026-12-29 15:54:16.257','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s5-7280faa3/output.log',5,61449.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',18,'check a5daa70ec969e7a17604b01a05ebaa6c6dbe942b 5856f640 0.0',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s6-25fedb2d','feature','check',NULL,'@HOST@',30038,'2026-12-29 15:54:16.298','2026-12-29 15:54:16.385','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s6-25fedb2d/output.log',6,61461.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-2',19,'check 6221da991d48dd9e5462aeb4d756f4751c4472c7 5856f640 0.0',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s7-a141cd84','followup-1','musician','worker','@HOST@',30091,'2026-12-29 15:54:16.541','2026-12-29 15:54:16.665','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s7-a141cd84/output.log',7,61490.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/task-1',22,'','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s8-451ecf97','followup-1','check',NULL,'@HOST@',30140,'2026-12-29 15:54:16.838','2026-12-29 15:54:16.873','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s8-451ecf97/output.log',8,61514.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',24,'check d2a7309adfbf1dca6c378f52c87c9333c16b32da 5856f640 0.0',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s9-c802c4b2','task-00','check',NULL,'@HOST@',30198,'2026-12-29 15:54:16.981','2026-12-29 15:54:17.008','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s9-c802c4b2/output.log',9,61528.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/fresh-1',1,'check d2a7309adfbf1dca6c378f52c87c9333c16b32da 5856f640 fresh 0.0',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s10-970700fa','task-00','check',NULL,'@HOST@',30227,'2026-12-29 15:54:17.061','2026-12-29 15:54:17.111','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s10-970700fa/output.log',10,61537.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',1,'check d2a7309adfbf1dca6c378f52c87c9333c16b32da 31e07440712b3f23 accept-0',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s11-44f0e3f7','task-00','critic','judge','@HOST@',30292,'2026-12-29 15:54:17.287','2026-12-29 15:54:17.309','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s11-44f0e3f7/output.log',11,61559.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-critic',1,'critic 1 b4dc8c91a37d0378','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s12-a86ec07f','feature-revision-1','musician','worker','@HOST@',31730,'2026-12-29 15:54:24.522','2026-12-29 15:54:24.753','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s12-a86ec07f/output.log',12,62298.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/task-1',41,'','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s13-3207737e','feature-revision-1','check',NULL,'@HOST@',31843,'2026-12-29 15:54:25.138','2026-12-29 15:54:25.217','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s13-3207737e/output.log',13,62347.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',43,'check ac95c1d75048fd556c2dec284b0297ae5ba5d738 5856f640 0.0',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s14-d253b306','sync-1','check',NULL,'@HOST@',31859,'2026-12-29 15:54:25.221','2026-12-29 15:54:25.278','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s14-d253b306/output.log',14,62354.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-2',44,'check 2b90598c44cfc64d8382a91614e576e034c39e50 5856f640 0.0',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s15-34351f15','task-00','check',NULL,'@HOST@',31921,'2026-12-29 15:54:25.486','2026-12-29 15:54:25.545','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s15-34351f15/output.log',15,62379.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/fresh-1',3,'check 2b90598c44cfc64d8382a91614e576e034c39e50 5856f640 fresh 0.0',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s16-8dda54ef','task-00','check',NULL,'@HOST@',31966,'2026-12-29 15:54:25.666','2026-12-29 15:54:25.733','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s16-8dda54ef/output.log',16,62397.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',2,'check 2b90598c44cfc64d8382a91614e576e034c39e50 31e07440712b3f23 accept-0',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s17-6ca391ba','task-00','critic','judge','@HOST@',32054,'2026-12-29 15:54:25.946','2026-12-29 15:54:25.979','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s17-6ca391ba/output.log',17,62425.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-critic',2,'critic 1 7ba72215816ff8e9','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s18-171e782d','task-00','check',NULL,'@HOST@',32540,'2026-12-29 15:54:28.256','2026-12-29 15:54:28.343','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s18-171e782d/output.log',18,62657.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',4,'check 740df41c0ba54065eb8d01760916a9c2881988f3 5856f640 ship-4 0.0',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
CREATE TABLE shipments (
    request_id INTEGER PRIMARY KEY REFERENCES requests (id),
    timestamp  TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    shipped    TEXT -- as `ship --json` prints it; NULL if a change did not apply or a check failed
);
INSERT INTO "shipments" VALUES(4,'2026-12-29 15:54:28.554','{"branch": "ship/plan", "base": "main", "commits": [{"commit": "1199e9d782edf7b672bf3c4ef95a2aa12c328256", "subject": "That test was obsolete", "task_id": "careless", "folded": []}, {"commit": "45a74f4d0d2efb8628454c891c7615ca7531b762", "subject": "The feature is in", "task_id": "feature", "folded": ["followup-1", "feature-revision-1"]}], "left_out": [], "notes": []}');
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
