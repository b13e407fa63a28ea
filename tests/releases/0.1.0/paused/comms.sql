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
INSERT INTO "definitions" VALUES('forced','{"id":"forced","title":"forced","run":"echo forced >> \"$OUT/launches\"; echo forced > forced","check":["false"]}','{"id":"forced","title":"forced","run":"echo forced >> \"$OUT/launches\"; echo forced > forced","check":["false"]}',0,'forced');
INSERT INTO "definitions" VALUES('verified','{"id":"verified","title":"verified","run":"echo verified >> \"$OUT/launches\"; echo verified > verified; echo The verified task spoke.","needs":["forced"],"check":["test -e verified"]}','{"id":"verified","title":"verified","run":"echo verified >> \"$OUT/launches\"; echo verified > verified; echo The verified task spoke.","needs":["forced"],"check":["test -e verified"]}',0,'verified');
INSERT INTO "definitions" VALUES('unverified','{"id":"unverified","title":"unverified","run":"echo unverified >> \"$OUT/launches\"; echo unverified > unverified","needs":["forced"]}','{"id":"unverified","title":"unverified","run":"echo unverified >> \"$OUT/launches\"; echo unverified > unverified","needs":["forced"]}',0,'unverified');
INSERT INTO "definitions" VALUES('redone','{"id":"redone","title":"redone","run":"echo redone >> \"$OUT/launches\"; echo attempt $(grep -c redone \"$OUT/launches\") > redone","needs":["forced"],"check":["test -e redone"]}','{"id":"redone","title":"redone","run":"echo redone >> \"$OUT/launches\"; echo attempt $(grep -c redone \"$OUT/launches\") > redone","needs":["forced"],"check":["test -e redone"]}',0,'redone');
INSERT INTO "definitions" VALUES('left','{"id":"left","title":"Rewrite the README.","prompt":"Rewrite the README.","needs":["forced"]}','{"id":"left","title":"Rewrite the README.","prompt":"Rewrite the README.","needs":["forced"]}',0,'left');
INSERT INTO "definitions" VALUES('right','{"id":"right","title":"Rewrite the README in another way.","prompt":"Rewrite the README in another way.","needs":["forced"]}','{"id":"right","title":"Rewrite the README in another way.","prompt":"Rewrite the README in another way.","needs":["forced"]}',0,'right');
INSERT INTO "definitions" VALUES('asked','{"id":"asked","title":"Get to the top floor.","prompt":"Get to the top floor.","needs":["forced"]}','{"id":"asked","title":"Get to the top floor.","prompt":"Get to the top floor.","needs":["forced"]}',0,'asked');
INSERT INTO "definitions" VALUES('replanned','{"id":"replanned","title":"Build on nothing.","prompt":"Build on the groundwork.","needs":["groundwork"]}','{"id":"replanned","title":"Build on nothing.","prompt":"Build on nothing.","needs":["forced"]}',0,'replanned');
INSERT INTO "definitions" VALUES('disputed','{"id":"disputed","title":"disputed","run":"echo disputed >> \"$OUT/launches\"; echo disputed > disputed","needs":["forced"],"check":["test -e another-file"]}','{"id":"disputed","title":"disputed","run":"echo disputed >> \"$OUT/launches\"; echo disputed > disputed","needs":["forced"],"check":["test -e another-file"]}',0,'disputed');
INSERT INTO "definitions" VALUES('costly','{"id":"costly","title":"Spend the budget.","prompt":"Spend the budget.","needs":["forced"]}','{"id":"costly","title":"Spend the budget.","prompt":"Spend the budget.","needs":["forced"]}',0,'costly');
INSERT INTO "definitions" VALUES('told','{"id":"told","title":"Wait for the operator''s words.","prompt":"Wait for the operator''s words.","needs":["costly"]}','{"id":"told","title":"Wait for the operator''s words.","prompt":"Wait for the operator''s words.","needs":["costly"]}',0,'told');
INSERT INTO "definitions" VALUES('groundwork','{"id":"groundwork","title":"Lay the groundwork.","prompt":"Lay the groundwork."}',NULL,0,'replanned');
CREATE TABLE events (
    id        INTEGER PRIMARY KEY,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    task_id   TEXT NOT NULL,
    event     TEXT NOT NULL,                -- the new state, or the name of something else that happened
    detail    TEXT NOT NULL DEFAULT '',

    previous  TEXT                          -- the state that was left; NULL unless this is a change of state
);
INSERT INTO "events" VALUES(1,'2026-12-29 11:21:48.239','task-00','run_started','plan',NULL);
INSERT INTO "events" VALUES(2,'2026-12-29 11:21:48.239','task-00','notice','agents: worker, planner. A musician may edit its workspace and run commands without asking, and cannot git push; helper roles only read',NULL);
INSERT INTO "events" VALUES(3,'2026-12-29 11:21:48.241','task-00','revision','11 tasks added',NULL);
INSERT INTO "events" VALUES(4,'2026-12-29 11:21:48.280','task-00','warning','the plan has no check, so work lands unverified; add a `check`',NULL);
INSERT INTO "events" VALUES(5,'2026-12-29 11:21:48.285','forced','watching','','pending');
INSERT INTO "events" VALUES(6,'2026-12-29 11:21:48.309','forced','working','s1-4359b0c6','watching');
INSERT INTO "events" VALUES(7,'2026-12-29 11:21:48.315','forced','verifying','the musician finished','working');
INSERT INTO "events" VALUES(8,'2026-12-29 11:21:48.379','forced','error','CheckFailed: `false` exited with status 1','verifying');
INSERT INTO "events" VALUES(9,'2026-12-29 11:21:48.380','forced','escalated','CheckFailed: `false` exited with status 1','error');
INSERT INTO "events" VALUES(10,'2026-12-29 11:21:48.467','forced','awaiting_operator','CheckFailed: `false` exited with status 1','escalated');
INSERT INTO "events" VALUES(11,'2026-12-29 11:21:48.467','forced','question','1: CheckFailed: `false` exited with status 1',NULL);
INSERT INTO "events" VALUES(12,'2026-12-29 11:21:48.565','task-00','request','stop',NULL);
INSERT INTO "events" VALUES(13,'2026-12-29 11:21:48.575','task-00','hold','stopped on request',NULL);
INSERT INTO "events" VALUES(14,'2026-12-29 11:21:48.575','task-00','steered','stopping: sessions are ended, and their work is kept',NULL);
INSERT INTO "events" VALUES(15,'2026-12-29 11:21:48.576','task-00','run_ended','stopped on request',NULL);
INSERT INTO "events" VALUES(16,'2026-12-29 11:21:49.095','task-00','run_started','plan',NULL);
INSERT INTO "events" VALUES(17,'2026-12-29 11:21:49.095','task-00','notice','agents: worker, planner. A musician may edit its workspace and run commands without asking, and cannot git push; helper roles only read',NULL);
INSERT INTO "events" VALUES(18,'2026-12-29 11:21:49.098','forced','verifying','forced by the operator','awaiting_operator');
INSERT INTO "events" VALUES(19,'2026-12-29 11:21:49.098','forced','steered','forced lands despite its checks',NULL);
INSERT INTO "events" VALUES(20,'2026-12-29 11:21:49.141','forced','complete','forced','verifying');
INSERT INTO "events" VALUES(21,'2026-12-29 11:21:49.142','forced','degraded','forced landed despite its checks',NULL);
INSERT INTO "events" VALUES(22,'2026-12-29 11:21:49.144','costly','watching','offered to worker','pending');
INSERT INTO "events" VALUES(23,'2026-12-29 11:21:49.145','verified','watching','','pending');
INSERT INTO "events" VALUES(24,'2026-12-29 11:21:49.145','unverified','watching','','pending');
INSERT INTO "events" VALUES(25,'2026-12-29 11:21:49.146','redone','watching','','pending');
INSERT INTO "events" VALUES(26,'2026-12-29 11:21:49.146','left','watching','offered to worker','pending');
INSERT INTO "events" VALUES(27,'2026-12-29 11:21:49.147','right','watching','offered to worker','pending');
INSERT INTO "events" VALUES(28,'2026-12-29 11:21:49.147','asked','watching','offered to worker','pending');
INSERT INTO "events" VALUES(29,'2026-12-29 11:21:49.148','replanned','watching','offered to worker','pending');
INSERT INTO "events" VALUES(30,'2026-12-29 11:21:49.186','costly','working','s4-6a698e39','watching');
INSERT INTO "events" VALUES(31,'2026-12-29 11:21:49.193','verified','working','s5-49f13fc4','watching');
INSERT INTO "events" VALUES(32,'2026-12-29 11:21:49.214','verified','verifying','the musician finished','working');
INSERT INTO "events" VALUES(33,'2026-12-29 11:21:49.219','disputed','watching','','pending');
INSERT INTO "events" VALUES(34,'2026-12-29 11:21:49.236','asked','working','s10-f8753fc1','watching');
INSERT INTO "events" VALUES(35,'2026-12-29 11:21:49.240','unverified','working','s6-760a3ec9','watching');
INSERT INTO "events" VALUES(36,'2026-12-29 11:21:49.259','replanned','working','s11-12162072','watching');
INSERT INTO "events" VALUES(37,'2026-12-29 11:21:49.271','right','working','s9-db38cc2b','watching');
INSERT INTO "events" VALUES(38,'2026-12-29 11:21:49.284','unverified','verifying','the musician finished','working');
INSERT INTO "events" VALUES(39,'2026-12-29 11:21:49.289','left','working','s8-f7cc179a','watching');
INSERT INTO "events" VALUES(40,'2026-12-29 11:21:49.295','redone','working','s7-546684d7','watching');
INSERT INTO "events" VALUES(41,'2026-12-29 11:21:49.324','redone','verifying','the musician finished','working');
INSERT INTO "events" VALUES(42,'2026-12-29 11:21:49.325','left','verifying','the musician finished','working');
INSERT INTO "events" VALUES(43,'2026-12-29 11:21:49.331','disputed','working','s12-f0cf0430','watching');
INSERT INTO "events" VALUES(44,'2026-12-29 11:21:49.354','disputed','verifying','the musician finished','working');
INSERT INTO "events" VALUES(45,'2026-12-29 11:21:49.355','replanned','error','CommandFailed: worker exited with status 1','working');
INSERT INTO "events" VALUES(46,'2026-12-29 11:21:49.355','replanned','escalated','CommandFailed: worker exited with status 1','error');
INSERT INTO "events" VALUES(47,'2026-12-29 11:21:49.377','asked','error','CommandFailed: worker exited with status 1','working');
INSERT INTO "events" VALUES(48,'2026-12-29 11:21:49.378','asked','escalated','CommandFailed: worker exited with status 1','error');
INSERT INTO "events" VALUES(49,'2026-12-29 11:21:49.483','verified','complete','landed as d9de5d65f9','verifying');
INSERT INTO "events" VALUES(50,'2026-12-29 11:21:49.521','unverified','complete','landed as d809630826','verifying');
INSERT INTO "events" VALUES(51,'2026-12-29 11:21:49.568','redone','complete','landed as a95d70273c','verifying');
INSERT INTO "events" VALUES(52,'2026-12-29 11:21:49.586','left','complete','landed as 650950c8a0','verifying');
INSERT INTO "events" VALUES(53,'2026-12-29 11:21:49.588','replanned','revision','repetiteur: Lay the groundwork first.',NULL);
INSERT INTO "events" VALUES(54,'2026-12-29 11:21:49.588','replanned','pending','Lay the groundwork first.','escalated');
INSERT INTO "events" VALUES(55,'2026-12-29 11:21:49.590','groundwork','watching','offered to worker','pending');
INSERT INTO "events" VALUES(56,'2026-12-29 11:21:49.601','asked','awaiting_operator','CommandFailed: worker exited with status 1','escalated');
INSERT INTO "events" VALUES(57,'2026-12-29 11:21:49.601','asked','question','2: CommandFailed: worker exited with status 1',NULL);
INSERT INTO "events" VALUES(58,'2026-12-29 11:21:49.612','groundwork','working','s18-0ebd2f13','watching');
INSERT INTO "events" VALUES(59,'2026-12-29 11:21:49.617','right','verifying','the musician finished','working');
INSERT INTO "events" VALUES(60,'2026-12-29 11:21:49.655','disputed','error','CheckFailed: `test -e another-file` exited with status 1','verifying');
INSERT INTO "events" VALUES(61,'2026-12-29 11:21:49.655','disputed','escalated','CheckFailed: `test -e another-file` exited with status 1','error');
INSERT INTO "events" VALUES(62,'2026-12-29 11:21:49.705','right','error','MergeConflict: work that landed meanwhile also changed README','verifying');
INSERT INTO "events" VALUES(63,'2026-12-29 11:21:49.706','right','fix_proposed','Other work landed first. This spends no correction.','error');
INSERT INTO "events" VALUES(64,'2026-12-29 11:21:49.721','right','working','s20-e26dc01b','fix_proposed');
INSERT INTO "events" VALUES(65,'2026-12-29 11:21:49.758','disputed','awaiting_operator','The Repetiteur proposes a revision that needs your approval: The check names the wrong file.','escalated');
INSERT INTO "events" VALUES(66,'2026-12-29 11:21:49.758','disputed','question','3: The Repetiteur proposes a revision that needs your approval: The check names the wrong file.',NULL);
INSERT INTO "events" VALUES(67,'2026-12-29 11:21:49.824','redone','request','revert',NULL);
INSERT INTO "events" VALUES(68,'2026-12-29 11:21:49.866','redone','pending','the operator reverted its commit','complete');
INSERT INTO "events" VALUES(69,'2026-12-29 11:21:49.866','redone','steered','redone is reverted and open again; nothing was built on it',NULL);
INSERT INTO "events" VALUES(70,'2026-12-29 11:21:49.867','redone','watching','','pending');
INSERT INTO "events" VALUES(71,'2026-12-29 11:21:49.884','redone','working','s21-aa265a66','watching');
INSERT INTO "events" VALUES(72,'2026-12-29 11:21:49.892','redone','verifying','the musician finished','working');
INSERT INTO "events" VALUES(73,'2026-12-29 11:21:49.956','redone','complete','landed as 5e4d45e0e1','verifying');
INSERT INTO "events" VALUES(74,'2026-12-29 11:21:49.973','costly','verifying','the musician finished','working');
INSERT INTO "events" VALUES(75,'2026-12-29 11:21:49.973','task-00','warning','budget_usd: $1.25 spent, of $1.00',NULL);
INSERT INTO "events" VALUES(76,'2026-12-29 11:21:49.974','task-00','hold','budget_usd: $1.25 spent, of $1.00',NULL);
INSERT INTO "events" VALUES(77,'2026-12-29 11:21:50.026','costly','complete','landed as a72ca59a45','verifying');
INSERT INTO "events" VALUES(78,'2026-12-29 11:21:50.027','task-00','question','4: budget_usd: $1.25 spent, of $1.00, so nothing new starts.',NULL);
INSERT INTO "events" VALUES(79,'2026-12-29 11:21:50.131','task-00','request','pause',NULL);
INSERT INTO "events" VALUES(80,'2026-12-29 11:21:50.140','task-00','hold','paused by the operator; `conductor resume` goes on',NULL);
INSERT INTO "events" VALUES(81,'2026-12-29 11:21:50.140','task-00','steered','paused: running tasks go on, and nothing new starts',NULL);
INSERT INTO "events" VALUES(82,'2026-12-29 11:21:50.250','told','request','tell',NULL);
INSERT INTO "events" VALUES(83,'2026-12-29 11:21:50.259','told','steered','told hears this when it next starts',NULL);
INSERT INTO "events" VALUES(84,'2026-12-29 11:21:50.374','task-00','request','stop',NULL);
INSERT INTO "events" VALUES(85,'2026-12-29 11:21:50.384','task-00','hold','stopped on request',NULL);
INSERT INTO "events" VALUES(86,'2026-12-29 11:21:50.384','task-00','steered','stopping: sessions are ended, and their work is kept',NULL);
INSERT INTO "events" VALUES(87,'2026-12-29 11:21:50.385','groundwork','exit_requested','the run is stopping','working');
INSERT INTO "events" VALUES(88,'2026-12-29 11:21:50.385','right','exit_requested','the run is stopping','working');
INSERT INTO "events" VALUES(89,'2026-12-29 11:21:50.433','task-00','run_ended','stopped on request',NULL);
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
INSERT INTO "failures" VALUES(1,'2026-12-29 11:21:48.378','forced',8,'s2-0d01de16','CheckFailed','recoverable','`false` exited with status 1','The check ran in a clean worktree, on your change merged with all that has landed, and without your ignored files. Your workspace has been brought up to the same tip.',0,'escalate',0.0,NULL,'','',0);
INSERT INTO "failures" VALUES(2,'2026-12-29 11:21:49.349','replanned',45,'s11-12162072','CommandFailed','recoverable','worker exited with status 1','',0,'escalate',0.0,NULL,'','',1);
INSERT INTO "failures" VALUES(3,'2026-12-29 11:21:49.373','asked',47,'s10-f8753fc1','CommandFailed','recoverable','worker exited with status 1','The diff so far:
 draft | 1 +
 1 file changed, 1 insertion(+)
',0,'escalate',0.0,NULL,'','',0);
INSERT INTO "failures" VALUES(4,'2026-12-29 11:21:49.654','disputed',60,'s17-6cdc2a92','CheckFailed','recoverable','`test -e another-file` exited with status 1','The check ran in a clean worktree, on your change merged with all that has landed, and without your ignored files. Your workspace has been brought up to the same tip.',0,'escalate',0.0,NULL,'','',0);
INSERT INTO "failures" VALUES(5,'2026-12-29 11:21:49.704','right',62,NULL,'MergeConflict','recoverable','work that landed meanwhile also changed README','Your workspace now holds the branch''s new tip with your work on top, and markers where the two collide.

CONFLICT (content): Merge conflict in README',0,'resolve',0.0,NULL,'','Edit each file so that both changes survive, and remove every conflict marker.',0);
CREATE TABLE holds (
    scope   TEXT NOT NULL,                 -- 'run', or 'agent:NAME'
    reason  TEXT NOT NULL,
    detail  TEXT NOT NULL,
    since   TEXT NOT NULL,
    until   TEXT,                          -- NULL until it is lifted
    strikes INTEGER NOT NULL DEFAULT 0,    -- provider failures in a row
    PRIMARY KEY (scope, reason)
) WITHOUT ROWID;
INSERT INTO "holds" VALUES('run','budget_usd','budget_usd: $1.25 spent, of $1.00','2026-12-29 11:21:49.972',NULL,0);
INSERT INTO "holds" VALUES('run','pause','paused by the operator; `conductor resume` goes on','2026-12-29 11:21:50.139',NULL,0);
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
INSERT INTO "interventions" VALUES(1,'forced','CheckFailed: `false` exited with status 1

The Repetiteur: Only the operator can tell.

Evidence:
The check ran in a clean worktree, on your change merged with all that has landed, and without your ignored files. Your workspace has been brought up to the same tip.

You can answer:
  retry: try again with fresh counts; your note is the fix
  fix_applied: you have mended it yourself, in its workspace or on the run''s branch
  use_alternative: your note replaces the command
  skip: go on without it; its work is kept
  abort: halt the run','["retry", "fix_applied", "use_alternative", "skip", "abort"]',NULL,NULL,'2026-12-29 11:21:48.467',NULL,'failure',NULL,'2026-12-29 11:21:49');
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
  abort: halt the run','["retry", "fix_applied", "use_alternative", "skip", "abort"]',NULL,NULL,'2026-12-29 11:21:49.601',NULL,'failure',NULL,NULL);
INSERT INTO "interventions" VALUES(3,'disputed','The Repetiteur proposes a revision that needs your approval: The check names the wrong file.

- it holds a shell command, as the check of ''disputed'': test -e disputed
- it changes `check` of ''disputed'', which decides whether work counts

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
The check ran in a clean worktree, on your change merged with all that has landed, and without your ignored files. Your workspace has been brought up to the same tip.

You can answer:
  approve: go ahead with this
  retry: try again with fresh counts; your note is the fix
  fix_applied: you have mended it yourself, in its workspace or on the run''s branch
  use_alternative: your note replaces the command
  skip: go on without it; its work is kept
  abort: halt the run','["approve", "retry", "fix_applied", "use_alternative", "skip", "abort"]',NULL,NULL,'2026-12-29 11:21:49.758',NULL,'revision',NULL,NULL);
INSERT INTO "interventions" VALUES(4,'task-00','budget_usd: $1.25 spent, of $1.00, so nothing new starts.

To extend it, approve with the new sum as your note.','["approve", "abort"]',NULL,NULL,'2026-12-29 11:21:50.027',NULL,'budget_usd',NULL,NULL);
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
CREATE TABLE orchestration_messages (
    id           INTEGER PRIMARY KEY,
    task_id      TEXT NOT NULL,
    from_session TEXT,
    message      TEXT,
    message_type TEXT,
    timestamp    TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now'))
);
INSERT INTO "orchestration_messages" VALUES(1,'forced','s2-0d01de16','CheckFailed: `false` exited with status 1

The check ran in a clean worktree, on your change merged with all that has landed, and without your ignored files. Your workspace has been brought up to the same tip.','error','2026-12-29 11:21:48.379');
INSERT INTO "orchestration_messages" VALUES(2,'replanned','s11-12162072','CommandFailed: worker exited with status 1','error','2026-12-29 11:21:49.355');
INSERT INTO "orchestration_messages" VALUES(3,'asked','s10-f8753fc1','CommandFailed: worker exited with status 1

The diff so far:
 draft | 1 +
 1 file changed, 1 insertion(+)
','error','2026-12-29 11:21:49.377');
INSERT INTO "orchestration_messages" VALUES(4,'replanned','task-00','This task starts again: Lay the groundwork first.

Any earlier work on it is in the workspace. Keep what still serves.

The last attempt ended with:
CommandFailed: worker exited with status 1','handoff','2026-12-29 11:21:49.588');
INSERT INTO "orchestration_messages" VALUES(5,'disputed','s17-6cdc2a92','CheckFailed: `test -e another-file` exited with status 1

The check ran in a clean worktree, on your change merged with all that has landed, and without your ignored files. Your workspace has been brought up to the same tip.','error','2026-12-29 11:21:49.655');
INSERT INTO "orchestration_messages" VALUES(6,'right','task-00','MergeConflict: work that landed meanwhile also changed README

Your workspace now holds the branch''s new tip with your work on top, and markers where the two collide.

CONFLICT (content): Merge conflict in README','error','2026-12-29 11:21:49.705');
INSERT INTO "orchestration_messages" VALUES(7,'right','task-00','Other work landed first. This spends no correction.

Root cause: MergeConflict: work that landed meanwhile also changed README

Fix: Edit each file so that both changes survive, and remove every conflict marker.

Evidence:
Your workspace now holds the branch''s new tip with your work on top, and markers where the two collide.

CONFLICT (content): Merge conflict in README','fix_proposal','2026-12-29 11:21:49.706');
INSERT INTO "orchestration_messages" VALUES(8,'redone','task-00','This task starts again: the operator reverted its commit

Any earlier work on it is in the workspace. Keep what still serves.','handoff','2026-12-29 11:21:49.865');
INSERT INTO "orchestration_messages" VALUES(9,'costly','s4-6a698e39','Spent it all.','completion','2026-12-29 11:21:49.973');
INSERT INTO "orchestration_messages" VALUES(10,'told','task-00','The operator says: Mind the gap','instruction','2026-12-29 11:21:50.259');
INSERT INTO "orchestration_messages" VALUES(11,'groundwork','task-00','The previous session was interrupted, through no fault of its own. Its work so far is in the workspace. Its last step may be half done, and none of it has been checked: look at the files before you build on them.','handoff','2026-12-29 11:21:50.420');
INSERT INTO "orchestration_messages" VALUES(12,'right','task-00','The previous session was interrupted, through no fault of its own. Its work so far is in the workspace. Its last step may be half done, and none of it has been checked: look at the files before you build on them.','handoff','2026-12-29 11:21:50.432');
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
INSERT INTO "orchestration_tasks" VALUES('task-00','exited',NULL,NULL,NULL,'2026-12-29 11:21:49','2026-12-29 11:21:50',NULL,0,'2026-12-29 11:21:49',NULL,13563,NULL,0,0,NULL,'Conductor','',4,0,0,4,NULL,NULL,0.0,0,0,0,NULL,0,0,0,0,0,0,NULL,0);
INSERT INTO "orchestration_tasks" VALUES('forced','complete','@PLACE@/project/.conductor/plan/sessions/s1-4359b0c6/prompt.md',NULL,'musician-forced','2026-12-29 11:21:48','2026-12-29 11:21:49',NULL,0,'2026-12-29 11:21:48','CheckFailed: `false` exited with status 1',NULL,NULL,0,0,NULL,'forced','forced',12,20,1,1,1,NULL,0.0,2,0,1,NULL,0,0,0,0,1,0,'c55fac0c95f003ac9a9cc8fd22287e1cc974b2ea',0);
INSERT INTO "orchestration_tasks" VALUES('verified','complete','@PLACE@/project/.conductor/plan/sessions/s5-49f13fc4/prompt.md',NULL,'musician-verified','2026-12-29 11:21:49','2026-12-29 11:21:49',NULL,0,'2026-12-29 11:21:49',NULL,NULL,NULL,0,0,NULL,'verified','landed as d9de5d65f9',6,49,1,1,2,NULL,0.0,0,0,1,NULL,0,0,0,0,0,1,'d9de5d65f919f4822ccc04786e495f7e9d5860ee',0);
INSERT INTO "orchestration_tasks" VALUES('unverified','complete','@PLACE@/project/.conductor/plan/sessions/s6-760a3ec9/prompt.md',NULL,'musician-unverified','2026-12-29 11:21:49','2026-12-29 11:21:49',NULL,0,'2026-12-29 11:21:49',NULL,NULL,NULL,0,0,NULL,'unverified','landed as d809630826',6,50,1,1,3,NULL,0.0,0,0,1,NULL,0,0,0,0,0,0,'d8096308260fee3eaff1160deb9a9d46e8ff9d16',0);
INSERT INTO "orchestration_tasks" VALUES('redone','complete','@PLACE@/project/.conductor/plan/sessions/s21-aa265a66/prompt.md',NULL,'musician-redone-S2','2026-12-29 11:21:49','2026-12-29 11:21:49',NULL,0,'2026-12-29 11:21:49',NULL,NULL,NULL,0,0,NULL,'redone','landed as 5e4d45e0e1',14,73,2,2,4,NULL,0.0,0,0,1,NULL,0,7,0,0,0,1,'5e4d45e0e1e135ccf4eeccc6ce0286f8e200d9d6',0);
INSERT INTO "orchestration_tasks" VALUES('left','complete','@PLACE@/project/.conductor/plan/sessions/s8-f7cc179a/prompt.md',NULL,'musician-left','2026-12-29 11:21:49','2026-12-29 11:21:49',NULL,0,'2026-12-29 11:21:49',NULL,NULL,NULL,0,0,NULL,'Rewrite the README.','landed as 650950c8a0',6,52,1,1,5,NULL,0.0,0,0,1,'worker',0,0,0,0,0,0,'650950c8a0569470fdb2a4e4d074e968768e7e27',0);
INSERT INTO "orchestration_tasks" VALUES('right','exit_requested','@PLACE@/project/.conductor/plan/sessions/s20-e26dc01b/prompt.md',NULL,'musician-right-S2','2026-12-29 11:21:49',NULL,NULL,0,'2026-12-29 11:21:49','MergeConflict: work that landed meanwhile also changed README',NULL,'@STATE@/conductor/plan-@CRC@/task-6',0,0,NULL,'Rewrite the README in another way.','the run is stopping',11,88,2,2,6,NULL,0.0,0,0,0,'worker',0,0,0,0,0,0,NULL,0);
INSERT INTO "orchestration_tasks" VALUES('asked','awaiting_operator','@PLACE@/project/.conductor/plan/sessions/s10-f8753fc1/prompt.md',NULL,'musician-asked','2026-12-29 11:21:49',NULL,NULL,0,'2026-12-29 11:21:49','CommandFailed: worker exited with status 1',NULL,'@STATE@/conductor/plan-@CRC@/task-7',0,0,NULL,'Get to the top floor.','CommandFailed: worker exited with status 1',7,56,1,1,7,NULL,0.0,0,0,0,'worker',0,0,0,0,0,0,NULL,0);
INSERT INTO "orchestration_tasks" VALUES('replanned','pending','@PLACE@/project/.conductor/plan/sessions/s11-12162072/prompt.md',NULL,'musician-replanned','2026-12-29 11:21:49',NULL,NULL,0,'2026-12-29 11:21:49','CommandFailed: worker exited with status 1',NULL,'@STATE@/conductor/plan-@CRC@/task-8',0,0,NULL,'Build on nothing.','Lay the groundwork first.',7,54,1,1,8,NULL,0.0,0,1,0,NULL,17,3,0,0,0,0,NULL,0);
INSERT INTO "orchestration_tasks" VALUES('disputed','awaiting_operator','@PLACE@/project/.conductor/plan/sessions/s12-f0cf0430/prompt.md',NULL,'musician-disputed','2026-12-29 11:21:49',NULL,NULL,0,'2026-12-29 11:21:49','CheckFailed: `test -e another-file` exited with status 1',NULL,'@STATE@/conductor/plan-@CRC@/task-9',0,0,NULL,'disputed','The Repetiteur proposes a revision that needs your approval: The check names the wrong file.',8,65,1,1,9,NULL,0.0,0,0,0,NULL,0,0,0,0,0,0,NULL,0);
INSERT INTO "orchestration_tasks" VALUES('costly','complete','@PLACE@/project/.conductor/plan/sessions/s4-6a698e39/prompt.md',NULL,'musician-costly','2026-12-29 11:21:49','2026-12-29 11:21:50','@PLACE@/project/.conductor/plan/sessions/s4-6a698e39/report.md',0,'2026-12-29 11:21:49',NULL,NULL,NULL,0,0,NULL,'Spend the budget.','landed as a72ca59a45',6,77,1,1,10,NULL,0.0,1,0,1,'worker',0,0,0,0,0,0,'a72ca59a45eca99e0ee92dc3c17edb37ad1a3c94',0);
INSERT INTO "orchestration_tasks" VALUES('told','pending',NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,0,0,NULL,'Wait for the operator''s words.','',1,0,0,0,11,NULL,0.0,0,0,0,NULL,0,0,0,0,0,0,NULL,0);
INSERT INTO "orchestration_tasks" VALUES('groundwork','exit_requested','@PLACE@/project/.conductor/plan/sessions/s18-0ebd2f13/prompt.md',NULL,'musician-groundwork','2026-12-29 11:21:49',NULL,NULL,0,'2026-12-29 11:21:49',NULL,NULL,'@STATE@/conductor/plan-@CRC@/task-2',0,0,NULL,'Lay the groundwork.','the run is stopping',5,87,1,1,13,NULL,0.0,1,0,0,'worker',0,0,0,0,0,0,NULL,0);
CREATE TABLE repetiteur_conversation (
    id        INTEGER PRIMARY KEY,
    task_id   TEXT,
    sender    TEXT NOT NULL,
    message   TEXT NOT NULL,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),

    turn      TEXT UNIQUE -- so that a consultation which is adopted is not written down twice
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

The check ran in a clean worktree, on your change merged with all that has landed, and without your ignored files. Your workspace has been brought up to the same tip.
```

## What was tried

Nothing: it came here at once.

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

Branch conductor/plan is at 6e986ffe7c67, 0 commits after its base 6e986ffe7c67.
Unlanded work of 1 task:
  refs/conductor/plan/tasks/forced

```
diff --git a/forced b/forced
new file mode 100644
index 0000000..4d8aad6
--- /dev/null
+++ b/forced
@@ -0,0 +1 @@
+forced
```
','2026-12-29 11:21:48.413','9 repetiteur 1 task-00');
INSERT INTO "repetiteur_conversation" VALUES(2,'forced','repetiteur','{"verdict": "escalate", "summary": "Only the operator can tell."}','2026-12-29 11:21:48.465','9 repetiteur 1 repetiteur');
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

Nothing: it came here at once.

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

Branch conductor/plan is at c55fac0c95f0, 1 commit after its base 6e986ffe7c67.
  c55fac0 forced
Unlanded work of 6 tasks:
  refs/conductor/plan/tasks/asked
  refs/conductor/plan/tasks/disputed
  refs/conductor/plan/tasks/left
  refs/conductor/plan/tasks/redone
  refs/conductor/plan/tasks/unverified
  refs/conductor/plan/tasks/verified
','2026-12-29 11:21:49.451','46 repetiteur 1 task-00');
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

Nothing: it came here at once.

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

Branch conductor/plan is at c55fac0c95f0, 1 commit after its base 6e986ffe7c67.
  c55fac0 forced
Unlanded work of 6 tasks:
  refs/conductor/plan/tasks/asked
  refs/conductor/plan/tasks/disputed
  refs/conductor/plan/tasks/left
  refs/conductor/plan/tasks/redone
  refs/conductor/plan/tasks/unverified
  refs/conductor/plan/tasks/verified

```
diff --git a/draft b/draft
new file mode 100644
index 0000000..f3d4377
--- /dev/null
+++ b/draft
@@ -0,0 +1 @@
+draft
```
','2026-12-29 11:21:49.456','48 repetiteur 1 task-00');
INSERT INTO "repetiteur_conversation" VALUES(5,'replanned','repetiteur','{"verdict": "revise", "summary": "Lay the groundwork first.",
    "add": [{"id": "groundwork", "prompt": "Lay the groundwork."}],
    "revise": [{"id": "replanned", "prompt": "Build on the groundwork.", "needs": ["groundwork"]}]}','2026-12-29 11:21:49.580','46 repetiteur 1 repetiteur');
INSERT INTO "repetiteur_conversation" VALUES(6,'asked','repetiteur','{"verdict": "escalate", "summary": "Only the operator can tell."}','2026-12-29 11:21:49.596','48 repetiteur 1 repetiteur');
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

The check ran in a clean worktree, on your change merged with all that has landed, and without your ignored files. Your workspace has been brought up to the same tip.
```

## What was tried

Nothing: it came here at once.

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

Branch conductor/plan is at 650950c8a056, 5 commits after its base 6e986ffe7c67.
  650950c Rewrite the README.
  a95d702 redone
  d809630 unverified
  d9de5d6 verified
  c55fac0 forced
Unlanded work of 3 tasks:
  refs/conductor/plan/tasks/asked
  refs/conductor/plan/tasks/disputed
  refs/conductor/plan/tasks/right

```
diff --git a/disputed b/disputed
new file mode 100644
index 0000000..10d9642
--- /dev/null
+++ b/disputed
@@ -0,0 +1 @@
+disputed
```
','2026-12-29 11:21:49.693','61 repetiteur 1 task-00');
INSERT INTO "repetiteur_conversation" VALUES(8,'disputed','repetiteur','{"verdict": "revise", "summary": "The check names the wrong file.",
    "revise": [{"id": "disputed", "check": "test -e disputed"}]}','2026-12-29 11:21:49.756','61 repetiteur 1 repetiteur');
CREATE TABLE requests (
    id       INTEGER PRIMARY KEY,
    action   TEXT NOT NULL,
    task_id  TEXT,
    argument TEXT,
    result   TEXT
);
INSERT INTO "requests" VALUES(1,'stop',NULL,NULL,'stopping: sessions are ended, and their work is kept');
INSERT INTO "requests" VALUES(2,'revert','redone',NULL,'redone is reverted and open again; nothing was built on it');
INSERT INTO "requests" VALUES(3,'pause',NULL,NULL,'paused: running tasks go on, and nothing new starts');
INSERT INTO "requests" VALUES(4,'tell','told','Mind the gap','told hears this when it next starts');
INSERT INTO "requests" VALUES(5,'stop',NULL,NULL,'stopping: sessions are ended, and their work is kept');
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
INSERT INTO "revisions" VALUES(1,'2026-12-29 11:21:48.241','plan','task-00','task-00','11 tasks added','[]','[]',1,0);
INSERT INTO "revisions" VALUES(2,'2026-12-29 11:21:49.588','repetiteur','replanned','replanned','Lay the groundwork first.','[{"id":"replanned","title":"Build on nothing.","prompt":"Build on the groundwork.","needs":["groundwork"]},{"id":"groundwork","title":"Lay the groundwork.","prompt":"Lay the groundwork."}]','[]',1,0);
INSERT INTO "revisions" VALUES(3,'2026-12-29 11:21:49.758','repetiteur','disputed','disputed','The check names the wrong file.','[{"id":"disputed","title":"disputed","run":"echo disputed >> \"$OUT/launches\"; echo disputed > disputed","needs":["forced"],"check":["test -e disputed"]}]','[]',0,0);
CREATE TABLE run (
    key   TEXT PRIMARY KEY NOT NULL,
    value TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO "run" VALUES('command','["conductor", "start", "@PLACE@/project/plan.yaml"]');
INSERT INTO "run" VALUES('cursor','89');
INSERT INTO "run" VALUES('ending','{"status": 130, "why": "stopped on request"}');
INSERT INTO "run" VALUES('memory','{"gated": false, "examined": true, "pool_after": 0, "starts": 2, "rounds": 2, "corrections_since": 1798543309.0941882, "cost_usd": 1.25, "tokens": 0, "prepared": true, "warned": {"budget_usd": 1.0}}');
INSERT INTO "run" VALUES('plan','{"path": "@PLACE@/project/plan.yaml", "root": "@PLACE@/project", "format": "native", "names_agent": true, "notes": [], "sources": ["plan.yaml"], "documents": []}');
INSERT INTO "run" VALUES('settings','{"name": "plan", "goal": "Have work that landed in each way, and work that waits for each reason.", "mandatory": [], "jobs": 8, "corrections": 0, "retries": 3, "backoff": 0.02, "relaunches": 2, "review_cycles": 5, "consultations": 3, "stale_after": 540, "stall_after": null, "timeout": 7200, "grace": 5, "operator_wait": "never", "workspace": "worktree", "workdir": ".", "resources": {}, "base": "HEAD", "setup": [], "copied": [], "check": [], "check_at": "task", "expect_red": false, "protect": [], "commit_message": "{title}", "agent": ["worker"], "agents": {"worker": {"type": null, "command": "wait_for() { until [ -e \"$OUT/$1\" ]; do sleep 0.02; done; }\necho $CONDUCTOR_TASK_ID >> \"$OUT/launches\"\ncase $CONDUCTOR_TASK_ID in\n  left) wait_for right-began; echo left > README;;\n  right)\n    if grep -q ''^<<<<<<<'' README; then\n      cp README \"$OUT/conflict\"; wait_for go; printf ''left\\nright\\n'' > README\n    else\n      touch \"$OUT/right-began\"; wait_for left-landed; echo right > README; echo beside > beside\n    fi;;\n  asked) if grep -q ''Take the stairs''; then mv draft asked; else echo draft > draft; exit 1; fi;;\n  replanned) grep -q ''Build on the groundwork'' && cp groundwork replanned;;\n  groundwork) wait_for go; echo groundwork > groundwork;;\n  costly) wait_for spend; echo costly > costly; echo ''{\"summary\": \"Spent it all.\", \"cost_usd\": 1.25}'';;\n  told) grep -q ''Mind the gap'' && echo heard > told;;\nesac\n", "claims": false, "model": null, "jobs": null, "reserve": 0.0, "provides": [], "args": [], "env": {}}, "planner": {"type": null, "command": "echo $CONDUCTOR_TASK_ID >> \"$OUT/consultations\"\ncase $CONDUCTOR_TASK_ID in\n  replanned) echo ''{\"verdict\": \"revise\", \"summary\": \"Lay the groundwork first.\",\n    \"add\": [{\"id\": \"groundwork\", \"prompt\": \"Lay the groundwork.\"}],\n    \"revise\": [{\"id\": \"replanned\", \"prompt\": \"Build on the groundwork.\", \"needs\": [\"groundwork\"]}]}'';;\n  disputed) echo ''{\"verdict\": \"revise\", \"summary\": \"The check names the wrong file.\",\n    \"revise\": [{\"id\": \"disputed\", \"check\": \"test -e disputed\"}]}'';;\n  *) echo ''{\"verdict\": \"escalate\", \"summary\": \"Only the operator can tell.\"}'';;\nesac\n", "claims": false, "model": null, "jobs": null, "reserve": 0.0, "provides": [], "args": [], "env": {}}}, "advisor": null, "repetiteur": ["planner"], "copyist": null, "reviewer": [], "fallback_after": 300, "budget_usd": 1.0, "budget_tokens": null, "fixes": [], "error_budget": 100, "strict": false, "task_pool": null, "post_accept": null, "notify": []}');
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
INSERT INTO "sessions" VALUES('s1-4359b0c6','forced','musician',NULL,'@HOST@',13532,'2026-12-29 11:21:48.285','2026-12-29 11:21:48.315','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s1-4359b0c6/output.log',1,58391.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/task-1',5,'',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s2-0d01de16','forced','check',NULL,'@HOST@',13547,'2026-12-29 11:21:48.361','2026-12-29 11:21:48.372','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s2-0d01de16/output.log',2,58397.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/check-1',7,'verify None 7c2b0d082630a3b962a66c7a0d7070e6db91731e e8bebc2f',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s3-0fecce2d','forced','repetiteur','planner','@HOST@',13559,'2026-12-29 11:21:48.415','2026-12-29 11:21:48.461','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s3-0fecce2d/output.log',3,58402.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/task-1',9,'repetiteur 1','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s4-6a698e39','costly','musician','worker','@HOST@',13597,'2026-12-29 11:21:49.144','2026-12-29 11:21:49.972','exited',1.25,'@PLACE@/project/.conductor/plan/sessions/s4-6a698e39/output.log',4,58479.0,'another-boot',0,0,'@STATE@/conductor/plan-@CRC@/task-1',22,'','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s5-49f13fc4','verified','musician',NULL,'@HOST@',13599,'2026-12-29 11:21:49.145','2026-12-29 11:21:49.209','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s5-49f13fc4/output.log',5,58479.0,'another-boot',0,1,'@STATE@/conductor/plan-@CRC@/task-2',23,'',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s6-760a3ec9','unverified','musician',NULL,'@HOST@',13609,'2026-12-29 11:21:49.146','2026-12-29 11:21:49.283','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s6-760a3ec9/output.log',6,58481.0,'another-boot',0,2,'@STATE@/conductor/plan-@CRC@/task-3',24,'',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s7-546684d7','redone','musician',NULL,'@HOST@',13646,'2026-12-29 11:21:49.146','2026-12-29 11:21:49.324','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s7-546684d7/output.log',7,58489.0,'another-boot',0,3,'@STATE@/conductor/plan-@CRC@/task-4',25,'',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s8-f7cc179a','left','musician','worker','@HOST@',13643,'2026-12-29 11:21:49.146','2026-12-29 11:21:49.324','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s8-f7cc179a/output.log',8,58488.0,'another-boot',0,4,'@STATE@/conductor/plan-@CRC@/task-5',26,'','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s9-db38cc2b','right','musician','worker','@HOST@',13633,'2026-12-29 11:21:49.147','2026-12-29 11:21:49.616','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s9-db38cc2b/output.log',9,58487.0,'another-boot',0,5,'@STATE@/conductor/plan-@CRC@/task-6',27,'','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s10-f8753fc1','asked','musician','worker','@HOST@',13619,'2026-12-29 11:21:49.147','2026-12-29 11:21:49.376','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s10-f8753fc1/output.log',10,58483.0,'another-boot',0,6,'@STATE@/conductor/plan-@CRC@/task-7',28,'','command',0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s11-12162072','replanned','musician','worker','@HOST@',13628,'2026-12-29 11:21:49.148','2026-12-29 11:21:49.354','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s11-12162072/output.log',11,58485.0,'another-boot',0,7,'@STATE@/conductor/plan-@CRC@/task-8',29,'','command',0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s12-f0cf0430','disputed','musician',NULL,'@HOST@',13665,'2026-12-29 11:21:49.221','2026-12-29 11:21:49.354','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s12-f0cf0430/output.log',12,58492.0,'another-boot',0,1,'@STATE@/conductor/plan-@CRC@/task-9',33,'',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s13-6250846b','verified','check',NULL,'@HOST@',13726,'2026-12-29 11:21:49.417','2026-12-29 11:21:49.447','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s13-6250846b/output.log',13,58503.0,'another-boot',0,1,'@STATE@/conductor/plan-@CRC@/check-1',32,'verify None dde317fe632aea4cf939078491d6068087c0d545 2bb0010a',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s14-357e341a','replanned','repetiteur','planner','@HOST@',13747,'2026-12-29 11:21:49.464','2026-12-29 11:21:49.575','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s14-357e341a/output.log',14,58507.0,'another-boot',0,1,'@STATE@/conductor/plan-@CRC@/task-8',46,'repetiteur 1','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s15-d2172faa','asked','repetiteur','planner','@HOST@',13753,'2026-12-29 11:21:49.471','2026-12-29 11:21:49.593','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s15-d2172faa/output.log',15,58509.0,'another-boot',0,2,'@STATE@/conductor/plan-@CRC@/task-7',48,'repetiteur 1','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s16-ce1022c3','redone','check',NULL,'@HOST@',13755,'2026-12-29 11:21:49.481','2026-12-29 11:21:49.515','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s16-ce1022c3/output.log',16,58509.0,'another-boot',0,3,'@STATE@/conductor/plan-@CRC@/check-1',41,'verify None e7e73b05345701b3a20b937428ef147df3188164 9d4fdd3e',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s17-6cdc2a92','disputed','check',NULL,'@HOST@',13778,'2026-12-29 11:21:49.574','2026-12-29 11:21:49.598','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s17-6cdc2a92/output.log',17,58518.0,'another-boot',0,3,'@STATE@/conductor/plan-@CRC@/check-1',44,'verify None 464bc6428272b8df69d691087f51fd63fb2af53e 41319060',NULL,0,NULL,NULL,1,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s18-0ebd2f13','groundwork','musician','worker','@HOST@',13787,'2026-12-29 11:21:49.590','2026-12-29 11:21:50.419','stopped',NULL,'@PLACE@/project/.conductor/plan/sessions/s18-0ebd2f13/output.log',18,58521.0,'another-boot',0,1,'@STATE@/conductor/plan-@CRC@/task-2',55,'','command',0,NULL,'stopped',143,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s19-7a7dd790','disputed','repetiteur','planner','@HOST@',13844,'2026-12-29 11:21:49.695','2026-12-29 11:21:49.754','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s19-7a7dd790/output.log',19,58530.0,'another-boot',0,2,'@STATE@/conductor/plan-@CRC@/task-9',61,'repetiteur 1','command',0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s20-e26dc01b','right','musician','worker','@HOST@',13850,'2026-12-29 11:21:49.707','2026-12-29 11:21:50.431','stopped',NULL,'@PLACE@/project/.conductor/plan/sessions/s20-e26dc01b/output.log',20,58532.0,'another-boot',0,3,'@STATE@/conductor/plan-@CRC@/task-6',63,'','command',0,NULL,'stopped',143,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s21-aa265a66','redone','musician',NULL,'@HOST@',13889,'2026-12-29 11:21:49.867','2026-12-29 11:21:49.892','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s21-aa265a66/output.log',21,58548.0,'another-boot',0,2,'@STATE@/conductor/plan-@CRC@/task-3',70,'',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
INSERT INTO "sessions" VALUES('s22-06beecd9','redone','check',NULL,'@HOST@',13912,'2026-12-29 11:21:49.934','2026-12-29 11:21:49.944','exited',NULL,'@PLACE@/project/.conductor/plan/sessions/s22-06beecd9/output.log',22,58554.0,'another-boot',0,2,'@STATE@/conductor/plan-@CRC@/check-1',72,'verify None 02f901a9e5021a748f583b2a4d5f6ac46e6a4824 9d4fdd3e',NULL,0,NULL,NULL,0,0,NULL,NULL,0);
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
