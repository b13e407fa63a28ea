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
INSERT INTO "checks" VALUES(1,'2026-12-29 15:52:30.834','forced','s2-035a56f9','forced','["false"]','f741afbf','6f084489d98746fa7ce67678f860651f54dae82a','7c2b0d082630a3b962a66c7a0d7070e6db91731e',1,1,0,0.022,'[]');
INSERT INTO "checks" VALUES(2,'2026-12-29 15:52:30.908','forced','s3-d56c7340','forced','["false"]','f741afbf','6f084489d98746fa7ce67678f860651f54dae82a','7c2b0d082630a3b962a66c7a0d7070e6db91731e',0,1,0,0.021,'[]');
INSERT INTO "checks" VALUES(3,'2026-12-29 15:52:34.823','redone','s15-cff82f54','redone','["test -e redone"]','9d847e2c','62eba56bf6d573699ae13eaefab0cfdc4b14a98d','24b39ec65551248d72978e126231c8c95e966173',0,0,1,0.096,'[]');
INSERT INTO "checks" VALUES(4,'2026-12-29 15:52:34.911','verified','s17-f77a2ea5','verified','["test -e verified"]','bc867545','34e8524edfb17dd61be99c838506bed648f4c43b','e7e73b05345701b3a20b937428ef147df3188164',1,0,1,0.047,'[]');
INSERT INTO "checks" VALUES(5,'2026-12-29 15:52:35.174','disputed','s19-406aeb8e','disputed','["test -e another-file"]','118b7c92','16288e739f457caa88160b0557e6580a7b30496c','464bc6428272b8df69d691087f51fd63fb2af53e',0,1,0,0.04,'[]');
INSERT INTO "checks" VALUES(6,'2026-12-29 15:52:35.411','disputed','s20-eea8883e','disputed','["test -e another-file"]','118b7c92','16288e739f457caa88160b0557e6580a7b30496c','464bc6428272b8df69d691087f51fd63fb2af53e',0,1,0,0.056,'[]');
INSERT INTO "checks" VALUES(7,'2026-12-29 15:52:37.683','redone','s24-53f4eb11','redone','["test -e redone"]','9d847e2c','d249b772cc6296795d22050ba06c17d4c7c906db','02f901a9e5021a748f583b2a4d5f6ac46e6a4824',0,1,1,0.042,'[]');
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
INSERT INTO "definitions" VALUES('forced','{"id":"forced","title":"forced","run":"echo forced >> \"$OUT/launches\"; echo forced > forced","check":["false"]}','{"id":"forced","title":"forced","run":"echo forced >> \"$OUT/launches\"; echo forced > forced","check":["false"]}',0,'forced',NULL,'','');
INSERT INTO "definitions" VALUES('verified','{"id":"verified","title":"verified","run":"echo verified >> \"$OUT/launches\"; echo verified > verified; echo The verified task spoke.","needs":["forced"],"check":["test -e verified"]}','{"id":"verified","title":"verified","run":"echo verified >> \"$OUT/launches\"; echo verified > verified; echo The verified task spoke.","needs":["forced"],"check":["test -e verified"]}',0,'verified',NULL,'','');
INSERT INTO "definitions" VALUES('unverified','{"id":"unverified","title":"unverified","run":"echo unverified >> \"$OUT/launches\"; echo unverified > unverified","needs":["forced"]}','{"id":"unverified","title":"unverified","run":"echo unverified >> \"$OUT/launches\"; echo unverified > unverified","needs":["forced"]}',0,'unverified',NULL,'','');
INSERT INTO "definitions" VALUES('redone','{"id":"redone","title":"redone","run":"echo redone >> \"$OUT/launches\"; echo attempt $(grep -c redone \"$OUT/launches\") > redone","needs":["forced"],"check":["test -e redone"]}','{"id":"redone","title":"redone","run":"echo redone >> \"$OUT/launches\"; echo attempt $(grep -c redone \"$OUT/launches\") > redone","needs":["forced"],"check":["test -e redone"]}',0,'redone',NULL,'','');
INSERT INTO "definitions" VALUES('left','{"id":"left","title":"Rewrite the README.","prompt":"Rewrite the README.","needs":["forced"]}','{"id":"left","title":"Rewrite the README.","prompt":"Rewrite the README.","needs":["forced"]}',0,'left',NULL,'','');
INSERT INTO "definitions" VALUES('right','{"id":"right","title":"Rewrite the README in another way.","prompt":"Rewrite the README in another way.","needs":["forced"]}','{"id":"right","title":"Rewrite the README in another way.","prompt":"Rewrite the README in another way.","needs":["forced"]}',0,'right',NULL,'','');
INSERT INTO "definitions" VALUES('asked','{"id":"asked","title":"Get to the top floor.","prompt":"Get to the top floor.","needs":["forced"]}','{"id":"asked","title":"Get to the top floor.","prompt":"Get to the top floor.","needs":["forced"]}',0,'asked',NULL,'','');
INSERT INTO "definitions" VALUES('replanned','{"id":"replanned","title":"Build on nothing.","prompt":"Build on the groundwork.","needs":["groundwork"]}','{"id":"replanned","title":"Build on nothing.","prompt":"Build on nothing.","needs":["forced"]}',0,'replanned',NULL,'','');
INSERT INTO "definitions" VALUES('disputed','{"id":"disputed","title":"disputed","run":"echo disputed >> \"$OUT/launches\"; echo disputed > disputed","needs":["forced"],"check":["test -e another-file"]}','{"id":"disputed","title":"disputed","run":"echo disputed >> \"$OUT/launches\"; echo disputed > disputed","needs":["forced"],"check":["test -e another-file"]}',0,'disputed',NULL,'','');
INSERT INTO "definitions" VALUES('costly','{"id":"costly","title":"Spend the budget.","prompt":"Spend the budget.","needs":["forced"]}','{"id":"costly","title":"Spend the budget.","prompt":"Spend the budget.","needs":["forced"]}',0,'costly',NULL,'','');
INSERT INTO "definitions" VALUES('told','{"id":"told","title":"Wait for the operator''s words.","prompt":"Wait for the operator''s words.","needs":["costly"]}','{"id":"told","title":"Wait for the operator''s words.","prompt":"Wait for the operator''s words.","needs":["costly"]}',0,'told',NULL,'','');
INSERT INTO "definitions" VALUES('groundwork','{"id":"groundwork","title":"Lay the groundwork.","prompt":"Lay the groundwork."}',NULL,0,'replanned','replanned','repetiteur','');
CREATE TABLE events (
    id        INTEGER PRIMARY KEY,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    task_id   TEXT NOT NULL,
    event     TEXT NOT NULL,                -- the new state, or the name of something else that happened
    detail    TEXT NOT NULL DEFAULT '',

    previous  TEXT,                         -- the state that was left; NULL unless this is a change of state
    question_id INTEGER                     -- for the event `question`
);
INSERT INTO "events" VALUES(1,'2026-12-29 15:52:30.294','task-00','run_started','plan',NULL,NULL);
INSERT INTO "events" VALUES(2,'2026-12-29 15:52:30.294','task-00','notice','agents: worker, planner. A musician may edit its workspace and run commands without asking, and cannot git push',NULL,NULL);
INSERT INTO "events" VALUES(3,'2026-12-29 15:52:30.294','task-00','notice','not confined: worker, planner, commands (`run`, `check`, `setup`)',NULL,NULL);
INSERT INTO "events" VALUES(4,'2026-12-29 15:52:30.296','task-00','revision','11 tasks added',NULL,NULL);
INSERT INTO "events" VALUES(5,'2026-12-29 15:52:30.462','task-00','warning','the plan has no check, so work lands unverified; add a `check`',NULL,NULL);
INSERT INTO "events" VALUES(6,'2026-12-29 15:52:30.477','forced','watching','','pending',NULL);
INSERT INTO "events" VALUES(7,'2026-12-29 15:52:30.558','forced','working','s1-b7ff19f5','watching',NULL);
INSERT INTO "events" VALUES(8,'2026-12-29 15:52:30.578','forced','verifying','the musician finished','working',NULL);
INSERT INTO "events" VALUES(9,'2026-12-29 15:52:30.962','forced','error','CheckFailed: `false` exited with status 1','verifying',NULL);
INSERT INTO "events" VALUES(10,'2026-12-29 15:52:30.968','forced','escalated','CheckFailed: `false` exited with status 1','error',NULL);
INSERT INTO "events" VALUES(11,'2026-12-29 15:52:31.222','forced','awaiting_operator','CheckFailed: `false` exited with status 1','escalated',NULL);
INSERT INTO "events" VALUES(12,'2026-12-29 15:52:31.222','forced','question','1: CheckFailed: `false` exited with status 1',NULL,1);
INSERT INTO "events" VALUES(13,'2026-12-29 15:52:31.601','task-00','request','stop',NULL,NULL);
INSERT INTO "events" VALUES(14,'2026-12-29 15:52:31.612','task-00','hold','stopped on request',NULL,NULL);
INSERT INTO "events" VALUES(15,'2026-12-29 15:52:31.612','task-00','steered','stopping: sessions are ended, and their work is kept',NULL,NULL);
INSERT INTO "events" VALUES(16,'2026-12-29 15:52:31.616','task-00','run_ended','stopped on request',NULL,NULL);
INSERT INTO "events" VALUES(17,'2026-12-29 15:52:33.049','task-00','run_started','plan',NULL,NULL);
INSERT INTO "events" VALUES(18,'2026-12-29 15:52:33.049','task-00','notice','agents: worker, planner. A musician may edit its workspace and run commands without asking, and cannot git push',NULL,NULL);
INSERT INTO "events" VALUES(19,'2026-12-29 15:52:33.049','task-00','notice','not confined: worker, planner, commands (`run`, `check`, `setup`)',NULL,NULL);
INSERT INTO "events" VALUES(20,'2026-12-29 15:52:33.062','forced','verifying','forced by the operator','awaiting_operator',NULL);
INSERT INTO "events" VALUES(21,'2026-12-29 15:52:33.063','forced','steered','forced lands despite its checks',NULL,NULL);
INSERT INTO "events" VALUES(22,'2026-12-29 15:52:33.367','forced','complete','forced','verifying',NULL);
INSERT INTO "events" VALUES(23,'2026-12-29 15:52:33.367','forced','degraded','forced landed despite its checks',NULL,NULL);
INSERT INTO "events" VALUES(24,'2026-12-29 15:52:33.371','costly','watching','offered to worker','pending',NULL);
INSERT INTO "events" VALUES(25,'2026-12-29 15:52:33.379','verified','watching','','pending',NULL);
INSERT INTO "events" VALUES(26,'2026-12-29 15:52:33.379','unverified','watching','','pending',NULL);
INSERT INTO "events" VALUES(27,'2026-12-29 15:52:33.380','redone','watching','','pending',NULL);
INSERT INTO "events" VALUES(28,'2026-12-29 15:52:33.380','left','watching','offered to worker','pending',NULL);
INSERT INTO "events" VALUES(29,'2026-12-29 15:52:33.384','right','watching','offered to worker','pending',NULL);
INSERT INTO "events" VALUES(30,'2026-12-29 15:52:33.385','asked','watching','offered to worker','pending',NULL);
INSERT INTO "events" VALUES(31,'2026-12-29 15:52:33.387','replanned','watching','offered to worker','pending',NULL);
INSERT INTO "events" VALUES(32,'2026-12-29 15:52:33.588','unverified','working','s7-6a3ddf7c','watching',NULL);
INSERT INTO "events" VALUES(33,'2026-12-29 15:52:33.600','redone','working','s8-03bd3be8','watching',NULL);
INSERT INTO "events" VALUES(34,'2026-12-29 15:52:33.611','verified','working','s6-9470649d','watching',NULL);
INSERT INTO "events" VALUES(35,'2026-12-29 15:52:33.652','right','working','s10-933389e1','watching',NULL);
INSERT INTO "events" VALUES(36,'2026-12-29 15:52:33.663','left','working','s9-78528602','watching',NULL);
INSERT INTO "events" VALUES(37,'2026-12-29 15:52:33.679','unverified','verifying','the musician finished','working',NULL);
INSERT INTO "events" VALUES(38,'2026-12-29 15:52:33.681','disputed','watching','','pending',NULL);
INSERT INTO "events" VALUES(39,'2026-12-29 15:52:33.729','replanned','working','s12-70ec71af','watching',NULL);
INSERT INTO "events" VALUES(40,'2026-12-29 15:52:33.749','redone','verifying','the musician finished','working',NULL);
INSERT INTO "events" VALUES(41,'2026-12-29 15:52:33.754','verified','verifying','the musician finished','working',NULL);
INSERT INTO "events" VALUES(42,'2026-12-29 15:52:33.769','asked','working','s11-b427535e','watching',NULL);
INSERT INTO "events" VALUES(43,'2026-12-29 15:52:33.784','costly','working','s5-4e649e9c','watching',NULL);
INSERT INTO "events" VALUES(44,'2026-12-29 15:52:33.799','left','verifying','the musician finished','working',NULL);
INSERT INTO "events" VALUES(45,'2026-12-29 15:52:33.851','disputed','working','s13-bab5e228','watching',NULL);
INSERT INTO "events" VALUES(46,'2026-12-29 15:52:33.911','disputed','verifying','the musician finished','working',NULL);
INSERT INTO "events" VALUES(47,'2026-12-29 15:52:34.014','replanned','error','CommandFailed: worker exited with status 1','working',NULL);
INSERT INTO "events" VALUES(48,'2026-12-29 15:52:34.031','replanned','escalated','CommandFailed: worker exited with status 1','error',NULL);
INSERT INTO "events" VALUES(49,'2026-12-29 15:52:34.202','asked','error','CommandFailed: worker exited with status 1','working',NULL);
INSERT INTO "events" VALUES(50,'2026-12-29 15:52:34.202','asked','escalated','CommandFailed: worker exited with status 1','error',NULL);
INSERT INTO "events" VALUES(51,'2026-12-29 15:52:34.521','unverified','complete','landed as 652441fd03','verifying',NULL);
INSERT INTO "events" VALUES(52,'2026-12-29 15:52:34.870','replanned','revision','repetiteur: Lay the groundwork first.',NULL,NULL);
INSERT INTO "events" VALUES(53,'2026-12-29 15:52:34.871','replanned','pending','Lay the groundwork first.','escalated',NULL);
INSERT INTO "events" VALUES(54,'2026-12-29 15:52:34.872','groundwork','watching','offered to worker','pending',NULL);
INSERT INTO "events" VALUES(55,'2026-12-29 15:52:34.934','asked','awaiting_operator','CommandFailed: worker exited with status 1','escalated',NULL);
INSERT INTO "events" VALUES(56,'2026-12-29 15:52:34.934','asked','question','2: CommandFailed: worker exited with status 1',NULL,2);
INSERT INTO "events" VALUES(57,'2026-12-29 15:52:35.014','redone','complete','landed as 5962229f35','verifying',NULL);
INSERT INTO "events" VALUES(58,'2026-12-29 15:52:35.037','groundwork','working','s18-f5deadd8','watching',NULL);
INSERT INTO "events" VALUES(59,'2026-12-29 15:52:35.161','verified','complete','landed as a27f4a20d8','verifying',NULL);
INSERT INTO "events" VALUES(60,'2026-12-29 15:52:35.254','left','complete','landed as 7c551e9c04','verifying',NULL);
INSERT INTO "events" VALUES(61,'2026-12-29 15:52:35.328','right','verifying','the musician finished','working',NULL);
INSERT INTO "events" VALUES(62,'2026-12-29 15:52:35.717','disputed','error','CheckFailed: `test -e another-file` exited with status 1','verifying',NULL);
INSERT INTO "events" VALUES(63,'2026-12-29 15:52:35.717','disputed','escalated','CheckFailed: `test -e another-file` exited with status 1','error',NULL);
INSERT INTO "events" VALUES(64,'2026-12-29 15:52:36.044','right','error','MergeConflict: work that landed meanwhile also changed README','verifying',NULL);
INSERT INTO "events" VALUES(65,'2026-12-29 15:52:36.061','right','fix_proposed','Other work landed first. This spends no correction.','error',NULL);
INSERT INTO "events" VALUES(66,'2026-12-29 15:52:36.187','disputed','awaiting_operator','The Repetiteur proposes a revision that needs your approval: The check names the wrong file.','escalated',NULL);
INSERT INTO "events" VALUES(67,'2026-12-29 15:52:36.188','disputed','question','3: The Repetiteur proposes a revision that needs your approval: The check names the wrong file.',NULL,3);
INSERT INTO "events" VALUES(68,'2026-12-29 15:52:36.203','right','working','s22-b1dba8d9','fix_proposed',NULL);
INSERT INTO "events" VALUES(69,'2026-12-29 15:52:36.963','redone','request','revert',NULL,NULL);
INSERT INTO "events" VALUES(70,'2026-12-29 15:52:37.218','redone','pending','the operator reverted its commit','complete',NULL);
INSERT INTO "events" VALUES(71,'2026-12-29 15:52:37.218','redone','steered','redone is reverted, and will run again unless you skip it; nothing was built on it',NULL,NULL);
INSERT INTO "events" VALUES(72,'2026-12-29 15:52:37.219','redone','watching','','pending',NULL);
INSERT INTO "events" VALUES(73,'2026-12-29 15:52:37.318','redone','working','s23-d6553f5b','watching',NULL);
INSERT INTO "events" VALUES(74,'2026-12-29 15:52:37.355','redone','verifying','the musician finished','working',NULL);
INSERT INTO "events" VALUES(75,'2026-12-29 15:52:37.744','redone','complete','landed as d249b772cc','verifying',NULL);
INSERT INTO "events" VALUES(76,'2026-12-29 15:52:37.830','costly','verifying','the musician finished','working',NULL);
INSERT INTO "events" VALUES(77,'2026-12-29 15:52:37.832','task-00','warning','budget_usd: $1.25 spent, of $1.00',NULL,NULL);
INSERT INTO "events" VALUES(78,'2026-12-29 15:52:37.832','task-00','hold','budget_usd: $1.25 spent, of $1.00',NULL,NULL);
INSERT INTO "events" VALUES(79,'2026-12-29 15:52:38.161','costly','complete','landed as 03ebb52268','verifying',NULL);
INSERT INTO "events" VALUES(80,'2026-12-29 15:52:38.174','task-00','question','4: budget_usd: $1.25 spent, of $1.00, so nothing new starts.',NULL,4);
INSERT INTO "events" VALUES(81,'2026-12-29 15:52:38.683','task-00','request','pause',NULL,NULL);
INSERT INTO "events" VALUES(82,'2026-12-29 15:52:38.693','task-00','hold','paused by the operator; `conductor resume` goes on',NULL,NULL);
INSERT INTO "events" VALUES(83,'2026-12-29 15:52:38.693','task-00','steered','paused: running tasks go on, and nothing new starts',NULL,NULL);
INSERT INTO "events" VALUES(84,'2026-12-29 15:52:39.232','told','request','tell',NULL,NULL);
INSERT INTO "events" VALUES(85,'2026-12-29 15:52:39.242','told','steered','told hears this when it next starts',NULL,NULL);
INSERT INTO "events" VALUES(86,'2026-12-29 15:52:39.593','task-00','request','stop',NULL,NULL);
INSERT INTO "events" VALUES(87,'2026-12-29 15:52:39.604','task-00','hold','stopped on request',NULL,NULL);
INSERT INTO "events" VALUES(88,'2026-12-29 15:52:39.604','task-00','steered','stopping: sessions are ended, and their work is kept',NULL,NULL);
INSERT INTO "events" VALUES(89,'2026-12-29 15:52:39.608','groundwork','exit_requested','the run is stopping','working',NULL);
INSERT INTO "events" VALUES(90,'2026-12-29 15:52:39.609','right','exit_requested','the run is stopping','working',NULL);
INSERT INTO "events" VALUES(91,'2026-12-29 15:52:39.923','task-00','run_ended','stopped on request',NULL,NULL);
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
INSERT INTO "failures" VALUES(1,'2026-12-29 15:52:30.958','forced',9,'s3-d56c7340','CheckFailed','recoverable','`false` exited with status 1','The check ran in a clean workspace, on your change merged with all that has landed, and without your ignored files. Paths in its output are that workspace''s, so edit your own, which has been brought up to the same tip.',0,'escalate',0.0,NULL,'','',0,0,'');
INSERT INTO "failures" VALUES(2,'2026-12-29 15:52:34.002','replanned',47,'s12-70ec71af','CommandFailed','recoverable','worker exited with status 1','',0,'escalate',0.0,NULL,'','',1,0,'');
INSERT INTO "failures" VALUES(3,'2026-12-29 15:52:34.192','asked',49,'s11-b427535e','CommandFailed','recoverable','worker exited with status 1','The diff so far:
 draft | 1 +
 1 file changed, 1 insertion(+)
',0,'escalate',0.0,NULL,'','',0,0,'');
INSERT INTO "failures" VALUES(4,'2026-12-29 15:52:35.715','disputed',62,'s20-eea8883e','CheckFailed','recoverable','`test -e another-file` exited with status 1','The check ran in a clean workspace, on your change merged with all that has landed, and without your ignored files. Paths in its output are that workspace''s, so edit your own, which has been brought up to the same tip.',0,'escalate',0.0,NULL,'','',0,0,'');
INSERT INTO "failures" VALUES(5,'2026-12-29 15:52:36.039','right',64,NULL,'MergeConflict','recoverable','work that landed meanwhile also changed README','Your workspace now holds the branch''s new tip with your work on top, and markers where the two collide. The first side is what landed, and the second is yours. `git log FILE` tells why the first is as it is.

CONFLICT (content): Merge conflict in README',0,'resolve',0.0,NULL,'','Edit each file so that both changes survive, and remove every conflict marker. For a lock file, resolve the files that it is made from, and then make it again with its tool.',0,0,'collision');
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
INSERT INTO "holds" VALUES('run','budget_usd','budget_usd: $1.25 spent, of $1.00','2026-12-29 15:52:37.824',NULL,0);
INSERT INTO "holds" VALUES('run','pause','paused by the operator; `conductor resume` goes on','2026-12-29 15:52:38.692',NULL,0);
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
INSERT INTO "interventions" VALUES(1,'forced','CheckFailed: `false` exited with status 1

The Repetiteur: Only the operator can tell.

Evidence:
The check ran in a clean workspace, on your change merged with all that has landed, and without your ignored files. Paths in its output are that workspace''s, so edit your own, which has been brought up to the same tip.

You can answer:
  retry: try again with fresh counts; your note is the fix
  fix_applied: you have mended it yourself, in its workspace or on the run''s branch
  use_alternative: your note replaces the command
  skip: go on without it; its work is kept
  abort: halt the run','["retry", "fix_applied", "use_alternative", "skip", "abort"]',NULL,NULL,'2026-12-29 15:52:31.222',NULL,'failure',NULL,'2026-12-29 15:52:33','CheckFailed: `false` exited with status 1

The Repetiteur: Only the operator can tell.

Evidence:
The check ran in a clean workspace, on your change merged with all that has landed, and without your ignored files. Paths in its output are that workspace''s, so edit your own, which has been brought up to the same tip.');
INSERT INTO "interventions" VALUES(2,'asked','CommandFailed: worker exited with status 1

The Repetiteur: Only the operator can tell.

Evidence:
The diff so far:
 draft | 1 +
 1 file changed, 1 insertion(+)


You can answer:
  retry: try again with fresh counts; your note is the fix
  fix_applied: you have mended it yourself, in its workspace or on the run''s branch
  use_alternative: your note replaces the prompt
  skip: go on without it; its work is kept
  abort: halt the run','["retry", "fix_applied", "use_alternative", "skip", "abort"]',NULL,NULL,'2026-12-29 15:52:34.934',NULL,'failure',NULL,NULL,'CommandFailed: worker exited with status 1

The Repetiteur: Only the operator can tell.

Evidence:
The diff so far:
 draft | 1 +
 1 file changed, 1 insertion(+)
');
INSERT INTO "interventions" VALUES(3,'disputed','The Repetiteur proposes a revision that needs your approval: The check names the wrong file.

- it holds a shell command, as the check of ''disputed'': test -e disputed
- it changes `check` of ''disputed'' to ["test -e disputed"], which decides whether work counts

The revision:
{
  "revise": [
    {
      "id": "disputed",
      "check": "test -e disputed"
    }
  ]
}

The error:
CheckFailed: `test -e another-file` exited with status 1

Evidence:
The check ran in a clean workspace, on your change merged with all that has landed, and without your ignored files. Paths in its output are that workspace''s, so edit your own, which has been brought up to the same tip.

You can answer:
  approve: go ahead with this
  retry: try again with fresh counts; your note is the fix
  fix_applied: you have mended it yourself, in its workspace or on the run''s branch
  use_alternative: your note replaces the command
  skip: go on without it; its work is kept
  abort: halt the run','["approve", "retry", "fix_applied", "use_alternative", "skip", "abort"]',NULL,NULL,'2026-12-29 15:52:36.187',NULL,'revision',NULL,NULL,'The Repetiteur proposes a revision that needs your approval: The check names the wrong file.

- it holds a shell command, as the check of ''disputed'': test -e disputed
- it changes `check` of ''disputed'' to ["test -e disputed"], which decides whether work counts

The revision:
{
  "revise": [
    {
      "id": "disputed",
      "check": "test -e disputed"
    }
  ]
}

The error:
CheckFailed: `test -e another-file` exited with status 1

Evidence:
The check ran in a clean workspace, on your change merged with all that has landed, and without your ignored files. Paths in its output are that workspace''s, so edit your own, which has been brought up to the same tip.');
INSERT INTO "interventions" VALUES(4,'task-00','budget_usd: $1.25 spent, of $1.00, so nothing new starts.

To extend it, approve with the new sum as your note.','["approve", "abort"]',NULL,NULL,'2026-12-29 15:52:38.174',NULL,'budget_usd',NULL,NULL,'budget_usd: $1.25 spent, of $1.00, so nothing new starts.

To extend it, approve with the new sum as your note.');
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
INSERT INTO "landings" VALUES(1,'2026-12-29 15:52:33.319','forced',20,'landed','67e200d5ee981e449d8930d9f1f147a539f7f40d','7c2b0d082630a3b962a66c7a0d7070e6db91731e',NULL,'forced',0,0,0);
INSERT INTO "landings" VALUES(2,'2026-12-29 15:52:34.377','unverified',37,'landed','652441fd03aec2cb061ff4c404f0ade4d428c300','4e36a83dc17604c7f1df97faf2a2500fa1418d67',NULL,'unverified',0,0,0);
INSERT INTO "landings" VALUES(3,'2026-12-29 15:52:34.912','redone',40,'reverted','5962229f3532b0bdbc22652941c6bf6e223c23b5','24b39ec65551248d72978e126231c8c95e966173',NULL,'',0,1,0);
INSERT INTO "landings" VALUES(4,'2026-12-29 15:52:35.105','verified',41,'landed','a27f4a20d8b96e90cb748126701279571f9275eb','e7e73b05345701b3a20b937428ef147df3188164',NULL,'',0,1,0);
INSERT INTO "landings" VALUES(5,'2026-12-29 15:52:35.225','left',44,'landed','7c551e9c045109507c44b06a46732baf8fe135ad','18079a3d3bf266852ca80abfdd6860f037816faf','Rewrite the README.','unverified',0,0,0);
INSERT INTO "landings" VALUES(6,'2026-12-29 15:52:37.181','redone',57,'landed','350ca27ea28c04110fa4558c4da64f13232b7814','52611b9db202291fcf8ddc5c665659c57dd70780',NULL,'reverted',0,0,0);
INSERT INTO "landings" VALUES(7,'2026-12-29 15:52:37.698','redone',74,'landed','d249b772cc6296795d22050ba06c17d4c7c906db','02f901a9e5021a748f583b2a4d5f6ac46e6a4824',NULL,'',0,1,0);
INSERT INTO "landings" VALUES(8,'2026-12-29 15:52:38.096','costly',76,'landed','03ebb52268f367049f42e12c02156696f67a3c11','fa77432c554de8368f000a34e2f70f7033f774a2','Spend the budget.','unverified',0,0,0);
CREATE TABLE message_kinds (
    message_id INTEGER PRIMARY KEY,
    kind       TEXT NOT NULL CHECK (kind IN (
                   'operator', -- the operator's words, which hold for as long as the task lasts
                   'context',  -- advice on a full context, which only the session that asked should follow
                   'log'       -- the end of a program's output, which is no summary of its work
               ))
);
INSERT INTO "message_kinds" VALUES(10,'operator');
CREATE TABLE needs (
    task_id TEXT NOT NULL,
    needed  TEXT NOT NULL,
    PRIMARY KEY (task_id, needed)
) WITHOUT ROWID;
INSERT INTO "needs" VALUES('told','costly');
INSERT INTO "needs" VALUES('asked','forced');
INSERT INTO "needs" VALUES('costly','forced');
INSERT INTO "needs" VALUES('disputed','forced');
INSERT INTO "needs" VALUES('left','forced');
INSERT INTO "needs" VALUES('redone','forced');
INSERT INTO "needs" VALUES('right','forced');
INSERT INTO "needs" VALUES('unverified','forced');
INSERT INTO "needs" VALUES('verified','forced');
INSERT INTO "needs" VALUES('replanned','groundwork');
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
INSERT INTO "orchestration_messages" VALUES(1,'forced','s3-d56c7340','CheckFailed: `false` exited with status 1

The check ran in a clean workspace, on your change merged with all that has landed, and without your ignored files. Paths in its output are that workspace''s, so edit your own, which has been brought up to the same tip.','error','2026-12-29 15:52:30.962');
INSERT INTO "orchestration_messages" VALUES(2,'replanned','s12-70ec71af','CommandFailed: worker exited with status 1','error','2026-12-29 15:52:34.014');
INSERT INTO "orchestration_messages" VALUES(3,'asked','s11-b427535e','CommandFailed: worker exited with status 1

The diff so far:
 draft | 1 +
 1 file changed, 1 insertion(+)
','error','2026-12-29 15:52:34.202');
INSERT INTO "orchestration_messages" VALUES(4,'replanned','task-00','This task starts again: Lay the groundwork first.

Any earlier work on it is in the workspace. Keep what still serves.

The last attempt ended with:
CommandFailed: worker exited with status 1','handoff','2026-12-29 15:52:34.871');
INSERT INTO "orchestration_messages" VALUES(5,'disputed','s20-eea8883e','CheckFailed: `test -e another-file` exited with status 1

The check ran in a clean workspace, on your change merged with all that has landed, and without your ignored files. Paths in its output are that workspace''s, so edit your own, which has been brought up to the same tip.','error','2026-12-29 15:52:35.717');
INSERT INTO "orchestration_messages" VALUES(6,'right','task-00','MergeConflict: work that landed meanwhile also changed README

Your workspace now holds the branch''s new tip with your work on top, and markers where the two collide. The first side is what landed, and the second is yours. `git log FILE` tells why the first is as it is.

CONFLICT (content): Merge conflict in README','error','2026-12-29 15:52:36.044');
INSERT INTO "orchestration_messages" VALUES(7,'right','task-00','Other work landed first. This spends no correction.

Root cause: MergeConflict: work that landed meanwhile also changed README

Fix: Edit each file so that both changes survive, and remove every conflict marker. For a lock file, resolve the files that it is made from, and then make it again with its tool.

Evidence:
Your workspace now holds the branch''s new tip with your work on top, and markers where the two collide. The first side is what landed, and the second is yours. `git log FILE` tells why the first is as it is.

CONFLICT (content): Merge conflict in README','fix_proposal','2026-12-29 15:52:36.054');
INSERT INTO "orchestration_messages" VALUES(8,'redone','task-00','This task starts again: the operator reverted its commit

Any earlier work on it is in the workspace. Keep what still serves.','handoff','2026-12-29 15:52:37.217');
INSERT INTO "orchestration_messages" VALUES(9,'costly','s5-4e649e9c','Spent it all.','completion','2026-12-29 15:52:37.830');
INSERT INTO "orchestration_messages" VALUES(10,'told','task-00','The operator says: Mind the gap','instruction','2026-12-29 15:52:39.242');
INSERT INTO "orchestration_messages" VALUES(11,'groundwork','task-00','The previous session was interrupted, through no fault of its own. Its work so far is in the workspace. Its last step may be half done, and none of it has been checked: look at the files before you build on them.','handoff','2026-12-29 15:52:39.811');
INSERT INTO "orchestration_messages" VALUES(12,'right','task-00','The previous session was interrupted, through no fault of its own. Its work so far is in the workspace. Its last step may be half done, and none of it has been checked: look at the files before you build on them.','handoff','2026-12-29 15:52:39.919');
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
INSERT INTO "orchestration_tasks" VALUES('task-00','exited',NULL,NULL,NULL,'2026-12-29 15:52:33','2026-12-29 15:52:39',NULL,0,'2026-12-29 15:52:39',NULL,11815,NULL,0,0,NULL,'Conductor','',4,0,0,7,NULL,NULL,0.0,0,0,0,NULL,0,0,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('forced','complete','@STATE@/conductor/plan-@CRC@.run/sessions/s1-b7ff19f5/prompt.md',NULL,'musician-forced','2026-12-29 15:52:30','2026-12-29 15:52:33',NULL,0,'2026-12-29 15:52:30','CheckFailed: `false` exited with status 1',NULL,NULL,0,0,NULL,'forced','forced',11,22,1,1,1,NULL,0.0,2,0,1,NULL,0,1,0,1,0);
INSERT INTO "orchestration_tasks" VALUES('verified','complete','@STATE@/conductor/plan-@CRC@.run/sessions/s6-9470649d/prompt.md',NULL,'musician-verified','2026-12-29 15:52:33','2026-12-29 15:52:35',NULL,0,'2026-12-29 15:52:33',NULL,NULL,NULL,0,0,NULL,'verified','landed as a27f4a20d8',5,59,1,1,2,NULL,0.0,0,0,1,NULL,0,1,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('unverified','complete','@STATE@/conductor/plan-@CRC@.run/sessions/s7-6a3ddf7c/prompt.md',NULL,'musician-unverified','2026-12-29 15:52:33','2026-12-29 15:52:34',NULL,0,'2026-12-29 15:52:33',NULL,NULL,NULL,0,0,NULL,'unverified','landed as 652441fd03',5,51,1,1,3,NULL,0.0,0,0,1,NULL,0,1,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('redone','complete','@STATE@/conductor/plan-@CRC@.run/sessions/s23-d6553f5b/prompt.md',NULL,'musician-redone-S2','2026-12-29 15:52:37','2026-12-29 15:52:37',NULL,0,'2026-12-29 15:52:37',NULL,NULL,NULL,0,0,NULL,'redone','landed as d249b772cc',10,75,2,2,4,NULL,0.0,0,0,1,NULL,0,8,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('left','complete','@STATE@/conductor/plan-@CRC@.run/sessions/s9-78528602/prompt.md',NULL,'musician-left','2026-12-29 15:52:33','2026-12-29 15:52:35',NULL,0,'2026-12-29 15:52:33',NULL,NULL,NULL,0,0,NULL,'Rewrite the README.','landed as 7c551e9c04',5,60,1,1,5,NULL,0.0,0,0,1,'worker',0,1,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('right','exit_requested','@STATE@/conductor/plan-@CRC@.run/sessions/s22-b1dba8d9/prompt.md',NULL,'musician-right-S2','2026-12-29 15:52:36',NULL,NULL,0,'2026-12-29 15:52:36','MergeConflict: work that landed meanwhile also changed README',NULL,'@STATE@/conductor/plan-@CRC@/task-6',0,0,NULL,'Rewrite the README in another way.','the run is stopping',11,90,2,2,6,NULL,0.0,0,0,0,'worker',0,4,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('asked','awaiting_operator','@STATE@/conductor/plan-@CRC@.run/sessions/s11-b427535e/prompt.md',NULL,'musician-asked','2026-12-29 15:52:33',NULL,NULL,0,'2026-12-29 15:52:33','CommandFailed: worker exited with status 1',NULL,'@STATE@/conductor/plan-@CRC@/task-7',0,0,NULL,'Get to the top floor.','CommandFailed: worker exited with status 1',7,55,1,1,7,NULL,0.0,0,0,0,'worker',0,0,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('replanned','pending','@STATE@/conductor/plan-@CRC@.run/sessions/s12-70ec71af/prompt.md',NULL,'musician-replanned','2026-12-29 15:52:33',NULL,NULL,0,'2026-12-29 15:52:33','CommandFailed: worker exited with status 1',NULL,'@STATE@/conductor/plan-@CRC@/task-8',0,0,NULL,'Build on nothing.','Lay the groundwork first.',7,53,1,1,8,NULL,0.0,0,1,0,NULL,17,3,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('disputed','awaiting_operator','@STATE@/conductor/plan-@CRC@.run/sessions/s13-bab5e228/prompt.md',NULL,'musician-disputed','2026-12-29 15:52:33',NULL,NULL,0,'2026-12-29 15:52:33','CheckFailed: `test -e another-file` exited with status 1',NULL,'@STATE@/conductor/plan-@CRC@/task-9',0,0,NULL,'disputed','The Repetiteur proposes a revision that needs your approval: The check names the wrong file.',8,66,1,1,9,NULL,0.0,0,0,0,NULL,0,1,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('costly','complete','@STATE@/conductor/plan-@CRC@.run/sessions/s5-4e649e9c/prompt.md',NULL,'musician-costly','2026-12-29 15:52:33','2026-12-29 15:52:38','@STATE@/conductor/plan-@CRC@.run/sessions/s5-4e649e9c/report.md',0,'2026-12-29 15:52:33',NULL,NULL,NULL,0,0,NULL,'Spend the budget.','landed as 03ebb52268',5,79,1,1,10,NULL,0.0,1,0,1,'worker',0,9,0,0,0);
INSERT INTO "orchestration_tasks" VALUES('told','pending',NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,NULL,'Wait for the operator''s words.','',2,0,0,0,11,NULL,0.0,0,0,0,NULL,0,0,0,0,1);
INSERT INTO "orchestration_tasks" VALUES('groundwork','exit_requested','@STATE@/conductor/plan-@CRC@.run/sessions/s18-f5deadd8/prompt.md',NULL,'musician-groundwork','2026-12-29 15:52:35',NULL,NULL,0,'2026-12-29 15:52:35',NULL,NULL,'@STATE@/conductor/plan-@CRC@/task-3',0,0,NULL,'Lay the groundwork.','the run is stopping',5,89,1,1,13,NULL,0.0,1,0,0,'worker',0,0,0,0,0);
CREATE TABLE repetiteur_conversation (
    id        INTEGER PRIMARY KEY,
    task_id   TEXT,
    sender    TEXT NOT NULL,
    message   TEXT NOT NULL,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),

    exchange  TEXT UNIQUE -- so that a consultation which is adopted is not written down twice
);
INSERT INTO "repetiteur_conversation" VALUES(1,'forced','task-00','# Blocker report: forced

## The goal of the whole plan

Have work that landed in each way, and work that waits for each reason.

## The task (forced)

Run this command:

```
echo forced >> "$OUT/launches"; echo forced > forced
```

## It is done only when these commands exit 0

- `false`

## What failed

```
CheckFailed: `false` exited with status 1

The check ran in a clean workspace, on your change merged with all that has landed, and without your ignored files. Paths in its output are that workspace''s, so edit your own, which has been brought up to the same tip.
```

## What was tried

No fix has been tried on this.

## The plan

- forced [escalated]: echo forced >> "$OUT/launches"; echo forced > forced
- verified [pending; needs forced]: echo verified >> "$OUT/launches"; echo verified > verified; echo The verified task spoke.
- unverified [pending; needs forced]: echo unverified >> "$OUT/launches"; echo unverified > unverified
- redone [pending; needs forced]: echo redone >> "$OUT/launches"; echo attempt $(grep -c redone "$OUT/launches") > redone
- left [pending; needs forced]: Rewrite the README.
- right [pending; needs forced]: Rewrite the README in another way.
- asked [pending; needs forced]: Get to the top floor.
- replanned [pending; needs forced]: Build on nothing.
- disputed [pending; needs forced]: echo disputed >> "$OUT/launches"; echo disputed > disputed
- costly [pending; needs forced]: Spend the budget.
- told [pending; needs costly]: Wait for the operator''s words.

## Git

Branch conductor/plan is at 2faa5a4e1c17, 0 commits after its base 2faa5a4e1c17.
Unlanded work of 1 task:
  refs/conductor/plan/tasks/forced

These files change:

- forced (+1 -0)

```
diff --git a/forced b/forced
new file mode 100644
index 0000000..4d8aad6
--- /dev/null
+++ b/forced
@@ -0,0 +1 @@
+forced
```
','2026-12-29 15:52:31.096','10 repetiteur 1 task-00');
INSERT INTO "repetiteur_conversation" VALUES(2,'forced','repetiteur','{"verdict": "escalate", "summary": "Only the operator can tell."}','2026-12-29 15:52:31.219','10 repetiteur 1 repetiteur');
INSERT INTO "repetiteur_conversation" VALUES(3,'replanned','task-00','# Blocker report: replanned

## The goal of the whole plan

Have work that landed in each way, and work that waits for each reason.

## The task (replanned)

Build on nothing.

## What failed

```
CommandFailed: worker exited with status 1
```

## What was tried

No fix has been tried on this.

## The plan

- forced [complete]: echo forced >> "$OUT/launches"; echo forced > forced
- verified [verifying; needs forced]: echo verified >> "$OUT/launches"; echo verified > verified; echo The verified task spoke.
- unverified [verifying; needs forced]: echo unverified >> "$OUT/launches"; echo unverified > unverified
- redone [verifying; needs forced]: echo redone >> "$OUT/launches"; echo attempt $(grep -c redone "$OUT/launches") > redone
- left [verifying; needs forced]: Rewrite the README.
- right [working; needs forced]: Rewrite the README in another way.
- asked [escalated; needs forced]: Get to the top floor.
- replanned [escalated; needs forced]: Build on nothing.
- disputed [verifying; needs forced]: echo disputed >> "$OUT/launches"; echo disputed > disputed
- costly [working; needs forced]: Spend the budget.
- told [pending; needs costly]: Wait for the operator''s words.

## Git

Branch conductor/plan is at 67e200d5ee98, 1 commit after its base 2faa5a4e1c17.
  67e200d forced
Unlanded work of 6 tasks:
  refs/conductor/plan/tasks/asked
  refs/conductor/plan/tasks/disputed
  refs/conductor/plan/tasks/left
  refs/conductor/plan/tasks/redone
  refs/conductor/plan/tasks/unverified
  refs/conductor/plan/tasks/verified
','2026-12-29 15:52:34.347','48 repetiteur 1 task-00');
INSERT INTO "repetiteur_conversation" VALUES(4,'asked','task-00','# Blocker report: asked

## The goal of the whole plan

Have work that landed in each way, and work that waits for each reason.

## The task (asked)

Get to the top floor.

## What failed

```
CommandFailed: worker exited with status 1

The diff so far:
 draft | 1 +
 1 file changed, 1 insertion(+)
```

## What was tried

No fix has been tried on this.

## The plan

- forced [complete]: echo forced >> "$OUT/launches"; echo forced > forced
- verified [verifying; needs forced]: echo verified >> "$OUT/launches"; echo verified > verified; echo The verified task spoke.
- unverified [complete; needs forced]: echo unverified >> "$OUT/launches"; echo unverified > unverified
- redone [verifying; needs forced]: echo redone >> "$OUT/launches"; echo attempt $(grep -c redone "$OUT/launches") > redone
- left [verifying; needs forced]: Rewrite the README.
- right [working; needs forced]: Rewrite the README in another way.
- asked [escalated; needs forced]: Get to the top floor.
- replanned [escalated; needs forced]: Build on nothing.
- disputed [verifying; needs forced]: echo disputed >> "$OUT/launches"; echo disputed > disputed
- costly [working; needs forced]: Spend the budget.
- told [pending; needs costly]: Wait for the operator''s words.

## Git

Branch conductor/plan is at 652441fd03ae, 2 commits after its base 2faa5a4e1c17.
  652441f unverified
  67e200d forced
Unlanded work of 6 tasks:
  refs/conductor/plan/tasks/asked
  refs/conductor/plan/tasks/disputed
  refs/conductor/plan/tasks/left
  refs/conductor/plan/tasks/redone
  refs/conductor/plan/tasks/unverified
  refs/conductor/plan/tasks/verified

These files change:

- draft (+1 -0)

```
diff --git a/draft b/draft
new file mode 100644
index 0000000..f3d4377
--- /dev/null
+++ b/draft
@@ -0,0 +1 @@
+draft
```
','2026-12-29 15:52:34.593','50 repetiteur 1 task-00');
INSERT INTO "repetiteur_conversation" VALUES(5,'replanned','repetiteur','{"verdict": "revise", "summary": "Lay the groundwork first.",
    "add": [{"id": "groundwork", "prompt": "Lay the groundwork."}],
    "revise": [{"id": "replanned", "prompt": "Build on the groundwork.", "needs": ["groundwork"]}]}','2026-12-29 15:52:34.817','48 repetiteur 1 repetiteur');
INSERT INTO "repetiteur_conversation" VALUES(6,'asked','repetiteur','{"verdict": "escalate", "summary": "Only the operator can tell."}','2026-12-29 15:52:34.925','50 repetiteur 1 repetiteur');
INSERT INTO "repetiteur_conversation" VALUES(7,'disputed','task-00','# Blocker report: disputed

## The goal of the whole plan

Have work that landed in each way, and work that waits for each reason.

## The task (disputed)

Run this command:

```
echo disputed >> "$OUT/launches"; echo disputed > disputed
```

## It is done only when these commands exit 0

- `test -e another-file`

## What failed

```
CheckFailed: `test -e another-file` exited with status 1

The check ran in a clean workspace, on your change merged with all that has landed, and without your ignored files. Paths in its output are that workspace''s, so edit your own, which has been brought up to the same tip.
```

## What was tried

No fix has been tried on this.

## The plan

- forced [complete]: echo forced >> "$OUT/launches"; echo forced > forced
- verified [complete; needs forced]: echo verified >> "$OUT/launches"; echo verified > verified; echo The verified task spoke.
- unverified [complete; needs forced]: echo unverified >> "$OUT/launches"; echo unverified > unverified
- redone [complete; needs forced]: echo redone >> "$OUT/launches"; echo attempt $(grep -c redone "$OUT/launches") > redone
- left [complete; needs forced]: Rewrite the README.
- right [verifying; needs forced]: Rewrite the README in another way.
- asked [awaiting_operator; needs forced]: Get to the top floor.
- replanned [pending; needs groundwork]: Build on the groundwork.
- disputed [escalated; needs forced]: echo disputed >> "$OUT/launches"; echo disputed > disputed
- costly [working; needs forced]: Spend the budget.
- told [pending; needs costly]: Wait for the operator''s words.
- groundwork [working]: Lay the groundwork.

## Git

Branch conductor/plan is at 7c551e9c0451, 5 commits after its base 2faa5a4e1c17.
  7c551e9 Rewrite the README.
  a27f4a2 verified
  5962229 redone
  652441f unverified
  67e200d forced
Unlanded work of 3 tasks:
  refs/conductor/plan/tasks/asked
  refs/conductor/plan/tasks/disputed
  refs/conductor/plan/tasks/right

These files change:

- disputed (+1 -0)

```
diff --git a/disputed b/disputed
new file mode 100644
index 0000000..10d9642
--- /dev/null
+++ b/disputed
@@ -0,0 +1 @@
+disputed
```
','2026-12-29 15:52:35.936','63 repetiteur 1 task-00');
INSERT INTO "repetiteur_conversation" VALUES(8,'disputed','repetiteur','{"verdict": "revise", "summary": "The check names the wrong file.",
    "revise": [{"id": "disputed", "check": "test -e disputed"}]}','2026-12-29 15:52:36.176','63 repetiteur 1 repetiteur');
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
INSERT INTO "requests" VALUES(2,'revert','redone',NULL,'redone is reverted, and will run again unless you skip it; nothing was built on it',0,NULL,NULL);
INSERT INTO "requests" VALUES(3,'pause',NULL,NULL,'paused: running tasks go on, and nothing new starts',0,NULL,NULL);
INSERT INTO "requests" VALUES(4,'tell','told','Mind the gap','told hears this when it next starts',0,NULL,NULL);
INSERT INTO "requests" VALUES(5,'stop',NULL,NULL,'stopping: sessions are ended, and their work is kept',0,NULL,NULL);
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
INSERT INTO "revisions" VALUES(1,'2026-12-29 15:52:30.295','plan','task-00','task-00','11 tasks added','[]','[]',1,0);
INSERT INTO "revisions" VALUES(2,'2026-12-29 15:52:34.869','repetiteur','replanned','replanned','Lay the groundwork first.','[{"id":"replanned","title":"Build on nothing.","prompt":"Build on the groundwork.","needs":["groundwork"]},{"id":"groundwork","title":"Lay the groundwork.","prompt":"Lay the groundwork."}]','[]',1,0);
INSERT INTO "revisions" VALUES(3,'2026-12-29 15:52:36.187','repetiteur','disputed','disputed','The check names the wrong file.','[{"id":"disputed","title":"disputed","run":"echo disputed >> \"$OUT/launches\"; echo disputed > disputed","needs":["forced"],"check":["test -e disputed"]}]','[]',0,0);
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
INSERT INTO "run" VALUES('cursor','91');
INSERT INTO "run" VALUES('ending','{"status": 130, "why": "stopped on request"}');
INSERT INTO "run" VALUES('flags','{"plan": "@PLACE@/project/plan.yaml", "overrides": [], "format": null, "tag": null, "group": null, "ray": null, "db": null, "json": false, "withheld": []}');
INSERT INTO "run" VALUES('memory','{"gated": false, "examined": true, "pool_after": 0, "probe_at": 0, "starts": 2, "rounds": 2, "corrections_since": 1798559553.0379093, "cost_usd": 1.25, "tokens": 0, "prepared": true, "examined_at": 1798559553.1259181, "seen": {}, "payers": {}, "returns": {}, "right_of_way": {"right": ["README"]}, "warned": {"budget_usd": 1.0}}');
INSERT INTO "run" VALUES('plan','{"path": "@PLACE@/project/plan.yaml", "root": "@PLACE@/project", "format": "native", "names_agent": true, "notes": [], "sources": ["plan.yaml"], "documents": [], "for_a_person": []}');
INSERT INTO "run" VALUES('settings','{"name": "plan", "goal": "Have work that landed in each way, and work that waits for each reason.", "accept": [], "for_a_person": [], "mandatory": [], "jobs": 8, "corrections": 0, "retries": 3, "backoff": 0.02, "relaunches": 2, "review_cycles": 5, "consultations": 3, "followups": 3, "stale_after": 540, "stall_after": null, "timeout": 7200, "grace": 5, "operator_wait": "never", "workspace": "worktree", "workdir": ".", "resources": {}, "base": "HEAD", "setup": [], "setup_inputs": [], "copied": [], "check": [], "check_at": "task", "rechecks": 1, "prove": false, "expect_red": false, "protect": [], "confine": "agents", "writable": [], "pass_env": [], "wrap": null, "commit_message": "{title}", "agent": ["worker"], "agents": {"worker": {"type": null, "command": "wait_for() { until [ -e \"$OUT/$1\" ]; do sleep 0.02; done; }\necho $CONDUCTOR_TASK_ID >> \"$OUT/launches\"\ncase $CONDUCTOR_TASK_ID in\n  left) wait_for right-began; echo left > README;;\n  right)\n    if grep -q ''^<<<<<<<'' README; then\n      cp README \"$OUT/conflict\"; wait_for go; printf ''left\\nright\\n'' > README\n    else\n      touch \"$OUT/right-began\"; wait_for left-landed; echo right > README; echo beside > beside\n    fi;;\n  asked) if grep -q ''Take the stairs''; then mv draft asked; else echo draft > draft; exit 1; fi;;\n  replanned) grep -q ''Build on the groundwork'' && cp groundwork replanned;;\n  groundwork) wait_for go; echo groundwork > groundwork;;\n  costly) wait_for spend; echo costly > costly; echo ''{\"summary\": \"Spent it all.\", \"cost_usd\": 1.25}'';;\n  told) grep -q ''Mind the gap'' && echo heard > told;;\nesac\n", "claims": false, "model": null, "jobs": null, "reserve": 0.0, "provides": [], "args": [], "env": {}}, "planner": {"type": null, "command": "echo $CONDUCTOR_TASK_ID >> \"$OUT/consultations\"\ncase $CONDUCTOR_TASK_ID in\n  replanned) echo ''{\"verdict\": \"revise\", \"summary\": \"Lay the groundwork first.\",\n    \"add\": [{\"id\": \"groundwork\", \"prompt\": \"Lay the groundwork.\"}],\n    \"revise\": [{\"id\": \"replanned\", \"prompt\": \"Build on the groundwork.\", \"needs\": [\"groundwork\"]}]}'';;\n  disputed) echo ''{\"verdict\": \"revise\", \"summary\": \"The check names the wrong file.\",\n    \"revise\": [{\"id\": \"disputed\", \"check\": \"test -e disputed\"}]}'';;\n  *) echo ''{\"verdict\": \"escalate\", \"summary\": \"Only the operator can tell.\"}'';;\nesac\n", "claims": false, "model": null, "jobs": null, "reserve": 0.0, "provides": [], "args": [], "env": {}}}, "advisor": null, "repetiteur": ["planner"], "copyist": null, "critic": null, "reviewer": [], "fallback_after": 300, "budget_usd": 1.0, "budget_tokens": null, "fixes": [], "error_budget": 100, "strict": false, "task_pool": null, "post_accept": null, "keep_awake": true, "notify": [], "pull_request": "none", "forge": null, "issue": null, "issue_label": null}');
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
INSERT INTO "sessions" VALUES('s1-b7ff19f5','forced','musician',NULL,'@HOST@',11617,'2026-12-29 15:52:30.479','2026-12-29 15:52:30.577','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s1-b7ff19f5/output.log',1,50885.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/task-1',6,'',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s2-035a56f9','forced','check',NULL,'@HOST@',11650,'2026-12-29 15:52:30.786','2026-12-29 15:52:30.825','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s2-035a56f9/output.log',2,50909.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',8,'check 7c2b0d082630a3b962a66c7a0d7070e6db91731e f741afbf 0.0',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s3-d56c7340','forced','check',NULL,'@HOST@',11665,'2026-12-29 15:52:30.865','2026-12-29 15:52:30.899','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s3-d56c7340/output.log',3,50917.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',8,'check 7c2b0d082630a3b962a66c7a0d7070e6db91731e f741afbf 0.1',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s4-d6774d4a','forced','repetiteur','planner','@HOST@',11722,'2026-12-29 15:52:31.100','2026-12-29 15:52:31.214','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s4-d6774d4a/output.log',4,50941.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/task-1',10,'repetiteur 1','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s5-4e649e9c','costly','musician','worker','@HOST@',12090,'2026-12-29 15:52:33.372','2026-12-29 15:52:37.829','exited',1.25,'@STATE@/conductor/plan-@CRC@.run/sessions/s5-4e649e9c/output.log',5,51203.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/task-1',24,'','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s6-9470649d','verified','musician',NULL,'@HOST@',12051,'2026-12-29 15:52:33.379','2026-12-29 15:52:33.754','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s6-9470649d/output.log',6,51186.0,'another-boot',0,1,'@STATE@/conductor/plan-@CRC@/task-2',25,'',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s7-6a3ddf7c','unverified','musician',NULL,'@HOST@',12052,'2026-12-29 15:52:33.379','2026-12-29 15:52:33.678','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s7-6a3ddf7c/output.log',7,51187.0,'another-boot',0,2,'@STATE@/conductor/plan-@CRC@/task-3',26,'',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s8-03bd3be8','redone','musician',NULL,'@HOST@',12053,'2026-12-29 15:52:33.380','2026-12-29 15:52:33.749','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s8-03bd3be8/output.log',8,51188.0,'another-boot',0,3,'@STATE@/conductor/plan-@CRC@/task-4',27,'',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s9-78528602','left','musician','worker','@HOST@',12057,'2026-12-29 15:52:33.381','2026-12-29 15:52:33.799','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s9-78528602/output.log',9,51190.0,'another-boot',0,4,'@STATE@/conductor/plan-@CRC@/task-5',28,'','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s10-933389e1','right','musician','worker','@HOST@',12066,'2026-12-29 15:52:33.385','2026-12-29 15:52:35.327','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s10-933389e1/output.log',10,51194.0,'another-boot',0,5,'@STATE@/conductor/plan-@CRC@/task-6',29,'','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s11-b427535e','asked','musician','worker','@HOST@',12085,'2026-12-29 15:52:33.385','2026-12-29 15:52:34.201','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s11-b427535e/output.log',11,51201.0,'another-boot',0,6,'@STATE@/conductor/plan-@CRC@/task-7',30,'','command',0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s12-70ec71af','replanned','musician','worker','@HOST@',12082,'2026-12-29 15:52:33.388','2026-12-29 15:52:34.007','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s12-70ec71af/output.log',12,51199.0,'another-boot',0,7,'@STATE@/conductor/plan-@CRC@/task-8',31,'','command',0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s13-bab5e228','disputed','musician',NULL,'@HOST@',12116,'2026-12-29 15:52:33.681','2026-12-29 15:52:33.911','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s13-bab5e228/output.log',13,51213.0,'another-boot',0,2,'@STATE@/conductor/plan-@CRC@/task-9',38,'',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s14-dc1c5adc','replanned','repetiteur','planner','@HOST@',12318,'2026-12-29 15:52:34.371','2026-12-29 15:52:34.798','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s14-dc1c5adc/output.log',14,51271.0,'another-boot',0,1,'@STATE@/conductor/plan-@CRC@/task-8',48,'repetiteur 1','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s15-cff82f54','redone','check',NULL,'@HOST@',12386,'2026-12-29 15:52:34.599','2026-12-29 15:52:34.786','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s15-cff82f54/output.log',15,51292.0,'another-boot',0,2,'@STATE@/conductor/plan-@CRC@/check-1',40,'check 24b39ec65551248d72978e126231c8c95e966173 9d847e2c 0.0',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s16-857a37e1','asked','repetiteur','planner','@HOST@',12390,'2026-12-29 15:52:34.620','2026-12-29 15:52:34.897','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s16-857a37e1/output.log',16,51295.0,'another-boot',0,3,'@STATE@/conductor/plan-@CRC@/task-7',50,'repetiteur 1','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s17-f77a2ea5','verified','check',NULL,'@HOST@',12422,'2026-12-29 15:52:34.744','2026-12-29 15:52:34.838','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s17-f77a2ea5/output.log',17,51306.0,'another-boot',0,4,'@STATE@/conductor/plan-@CRC@/check-2',41,'check e7e73b05345701b3a20b937428ef147df3188164 bc867545 0.0',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s18-f5deadd8','groundwork','musician','worker','@HOST@',12485,'2026-12-29 15:52:34.872','2026-12-29 15:52:39.806','stopped',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s18-f5deadd8/output.log',18,51331.0,'another-boot',0,1,'@STATE@/conductor/plan-@CRC@/task-3',54,'','command',0,NULL,'stopped',143,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s19-406aeb8e','disputed','check',NULL,'@HOST@',12521,'2026-12-29 15:52:35.085','2026-12-29 15:52:35.137','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s19-406aeb8e/output.log',19,51339.0,'another-boot',0,2,'@STATE@/conductor/plan-@CRC@/check-1',46,'check 464bc6428272b8df69d691087f51fd63fb2af53e 118b7c92 0.0',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s20-eea8883e','disputed','check',NULL,'@HOST@',12602,'2026-12-29 15:52:35.314','2026-12-29 15:52:35.401','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s20-eea8883e/output.log',20,51362.0,'another-boot',0,2,'@STATE@/conductor/plan-@CRC@/check-1',46,'check 464bc6428272b8df69d691087f51fd63fb2af53e 118b7c92 0.1',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s21-d9d8e882','disputed','repetiteur','planner','@HOST@',12792,'2026-12-29 15:52:35.953','2026-12-29 15:52:36.145','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s21-d9d8e882/output.log',21,51426.0,'another-boot',0,2,'@STATE@/conductor/plan-@CRC@/task-9',63,'repetiteur 1','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s22-b1dba8d9','right','musician','worker','@HOST@',12827,'2026-12-29 15:52:36.065','2026-12-29 15:52:39.919','stopped',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s22-b1dba8d9/output.log',22,51448.0,'another-boot',0,3,'@STATE@/conductor/plan-@CRC@/task-6',65,'','command',0,NULL,'stopped',143,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s23-d6553f5b','redone','musician',NULL,'@HOST@',13068,'2026-12-29 15:52:37.219','2026-12-29 15:52:37.352','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s23-d6553f5b/output.log',23,51560.0,'another-boot',0,2,'@STATE@/conductor/plan-@CRC@/task-2',72,'',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s24-53f4eb11','redone','check',NULL,'@HOST@',13153,'2026-12-29 15:52:37.606','2026-12-29 15:52:37.673','exited',NULL,'@STATE@/conductor/plan-@CRC@.run/sessions/s24-53f4eb11/output.log',24,51591.0,'another-boot',0,2,'@STATE@/conductor/plan-@CRC@/check-1',74,'check 02f901a9e5021a748f583b2a4d5f6ac46e6a4824 9d847e2c 0.0',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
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
