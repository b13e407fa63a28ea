-- Paths that a reader guessed from a task's sentences, or that the Copyist named, unlock nothing. They move from
-- `files` to `mentions`. A Superpowers plan lists its files as such, and `files` that a revision changed were approved.
UPDATE definitions
   SET source = json_set(json_remove(source, '$.files'), '$.mentions', json(json_extract(source, '$.files'))),
       definition = CASE json_extract(definition, '$.files')
           WHEN json_extract(source, '$.files')
           THEN json_set(json_remove(definition, '$.files'), '$.mentions', json(json_extract(source, '$.files')))
           ELSE json_set(definition, '$.mentions', json(json_extract(source, '$.files')))
       END
 WHERE json_extract(source, '$.files') IS NOT NULL
   AND (SELECT json_extract(value, '$.format') FROM run WHERE key = 'plan') NOT IN ('native', 'superpowers');

-- Facts that 0.1.0 read back out of text get a place of their own. They are read from that text once more, here.

ALTER TABLE requests ADD COLUMN refused INTEGER NOT NULL DEFAULT 0;
UPDATE requests SET refused = 1
 WHERE result GLOB 'refused: *' AND NOT EXISTS (SELECT 1 FROM events WHERE event = 'steered' AND detail = result);

-- `set_aside` is what --fresh added to the name of the run's folder, or of a database that was placed with --db.
WITH place AS (
    SELECT file, CASE WHEN file GLOB '*/.conductor/*/comms.db' THEN substr(file, 1, length(file) - 9) ELSE file END AS path
      FROM pragma_database_list WHERE name = 'main'
), ending AS (
    SELECT file, path, substr(path, length(rtrim(path, '+')) - 15) AS suffix,
           (SELECT '/' || json_extract(value, '$.name') FROM run WHERE key = 'settings') AS own_name
      FROM place
)
INSERT INTO run
SELECT 'set_aside', json_quote(suffix) FROM ending
 WHERE suffix GLOB '-[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]-[0-9][0-9][0-9][0-9][0-9][0-9]*'
   AND substr(path, -length(own_name)) <> own_name
   AND file NOT IN (SELECT word.value FROM run, json_each(run.value) word WHERE run.key = 'command');

-- `flags` holds what the last start was given, in place of its command line: conductor start PLAN --flag value ...
WITH word AS (
    SELECT each.key AS place, each.value AS text FROM run, json_each(run.value) each WHERE run.key = 'command'
), given AS (
    SELECT flag.text AS flag, next.text AS value FROM word flag LEFT JOIN word next ON next.place = flag.place + 1
     WHERE flag.place >= 3 AND flag.place % 2 = 1 ORDER BY flag.place
)
INSERT INTO run
SELECT 'flags', json_object(
           'plan', text,
           'overrides', json((SELECT json_group_array(value) FROM given WHERE flag = '--set')),
           'format', (SELECT value FROM given WHERE flag = '--format'),
           'tag', (SELECT value FROM given WHERE flag = '--tag'),
           'group', (SELECT value FROM given WHERE flag = '--group'),
           'ray', (SELECT value FROM given WHERE flag = '--ray'),
           'db', (SELECT value FROM given WHERE flag = '--db'),
           'json', json(CASE WHEN EXISTS (SELECT 1 FROM given WHERE flag = '--json') THEN 'true' ELSE 'false' END))
  FROM word WHERE place = 2;
DELETE FROM run WHERE key = 'command';

-- A question without its list of choices, for views that list them themselves.
ALTER TABLE interventions ADD COLUMN problem TEXT NOT NULL DEFAULT '';
UPDATE interventions
   SET problem = rtrim(substr(question, 1, instr(question || char(10) || 'You can answer:', char(10) || 'You can answer:')), char(10));

ALTER TABLE events ADD COLUMN question_id INTEGER; -- for the event `question`
UPDATE events SET question_id = CAST(detail AS INTEGER) WHERE event = 'question';

-- A failure of the whole run stands under task-00, or under the task at which it happened. It counts against no task.
ALTER TABLE failures ADD COLUMN of_run INTEGER NOT NULL DEFAULT 0;
INSERT INTO failures (timestamp, task_id, move_id, name, type, response, message, evidence,
                      reported, delay, matched, fix, forgiven, of_run)
SELECT timestamp, task_id, 0,
       CASE WHEN red THEN 'CheckFailed' ELSE 'Halted' END,
       CASE WHEN red THEN 'recoverable' ELSE 'critical' END,
       CASE WHEN red THEN 'ask' ELSE 'halt' END,
       substr(detail, 1, line_end - 1), trim(substr(detail, line_end), char(10)),
       0, 0, '', '', 1, 1
  FROM (SELECT *, detail GLOB 'the plan''s check fails*' AS red, instr(detail || char(10), char(10)) AS line_end
          FROM events WHERE event = 'failed') failed
 WHERE task_id = 'task-00' OR detail GLOB 'hard failure*' AND NOT EXISTS (
           SELECT 1 FROM failures WHERE task_id = failed.task_id AND response = 'halt'
              AND abs(julianday(timestamp) - julianday(failed.timestamp)) * 86400 < 5)
 ORDER BY id;

-- For `status`, which counts the unverified tasks.
CREATE INDEX landings_unverified ON landings (task_id) WHERE verified = 0;

-- What 0.1.0 could tell only from the words that it had stored.

-- Marks some messages. It is a table of its own, so that the public one keeps its columns.
CREATE TABLE message_kinds (
    message_id INTEGER PRIMARY KEY,
    kind       TEXT NOT NULL CHECK (kind IN (
                   'operator', -- the operator's words, which hold for as long as the task lasts
                   'context',  -- advice on a full context, which only the session that asked should follow
                   'log'       -- the end of a program's output, which is no summary of its work
               ))
);
INSERT INTO message_kinds
SELECT id, 'operator' FROM orchestration_messages
 WHERE from_session = 'task-00' AND message_type IN ('instruction', 'fix_proposal')
   AND instr(message, 'The operator says: ') = 1;
INSERT INTO message_kinds
SELECT id, 'context' FROM orchestration_messages
 WHERE from_session = 'task-00'
   AND (message_type = 'rejection' AND instr(message, 'Stop now. ') = 1
        OR message_type = 'approval' AND instr(message, 'There is room enough. ') = 1);

-- `tell` has said something that no musician of the task has been given yet.
ALTER TABLE orchestration_tasks ADD COLUMN unheard INTEGER NOT NULL DEFAULT 0;
UPDATE orchestration_tasks SET unheard = 1
 WHERE state = 'exit_requested' AND session_id IS NOT NULL AND instr(why, 'The operator says: ') = 1;

-- Tells apart failures that share a public name. A MergeConflict is a collision, markers or one_side.
ALTER TABLE failures ADD COLUMN cause TEXT NOT NULL DEFAULT '';
UPDATE failures
   SET cause = CASE WHEN instr(message, 'work that landed meanwhile') = 1 THEN 'collision'
                    WHEN instr(message, 'conflict markers are left') = 1 THEN 'markers'
                    WHEN instr(message, 'the resolution kept only one side') = 1 THEN 'one_side'
                    ELSE '' END
 WHERE name = 'MergeConflict' AND NOT reported;

-- The blocked task for which the Repetiteur added this one. `family` names only the first of such a chain.
ALTER TABLE definitions ADD COLUMN added_for TEXT;
UPDATE definitions
   SET added_for = (SELECT revisions.task_id FROM revisions, json_each(revisions.put) AS added
                     WHERE revisions.family = definitions.family AND origin = 'repetiteur' AND applied
                       AND json_extract(added.value, '$.id') = definitions.task_id
                     ORDER BY revisions.id LIMIT 1)
 WHERE family <> task_id;
CREATE INDEX definitions_by_added_for ON definitions (added_for) WHERE added_for IS NOT NULL;

-- Once work is handed in, the fixes and handoffs that led to it no longer describe the workspace.
CREATE TRIGGER spend_guidance AFTER INSERT ON events
WHEN new.event = 'verifying'
BEGIN
    UPDATE orchestration_tasks SET guided_after = (SELECT coalesce(max(id), 0) FROM orchestration_messages)
     WHERE task_id = new.task_id;
END;
