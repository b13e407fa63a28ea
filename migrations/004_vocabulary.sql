-- A move is a task's change of state. `move_id` is the id of the event that records the task's latest move.
ALTER TABLE orchestration_tasks RENAME COLUMN episode TO move_id;
ALTER TABLE sessions RENAME COLUMN episode TO move_id;
ALTER TABLE failures RENAME COLUMN episode TO move_id;
ALTER TABLE repetiteur_conversation RENAME COLUMN turn TO exchange;
