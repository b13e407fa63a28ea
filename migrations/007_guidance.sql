-- What 0.1.0 could tell only from the words that it had stored.

-- Marks some of Conductor's messages. It is a table of its own, so that the public one keeps its columns.
CREATE TABLE message_kinds (
    message_id INTEGER PRIMARY KEY,
    kind       TEXT NOT NULL CHECK (kind IN (
                   'operator', -- the operator's words, which hold for as long as the task lasts
                   'context'   -- advice on a full context, which only the session that asked should follow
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
