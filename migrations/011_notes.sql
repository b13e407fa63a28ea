-- Facts for later prompts, from musicians and from the operator.
CREATE TABLE notes (
    id        INTEGER PRIMARY KEY,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    task_id   TEXT NOT NULL, -- task-00 for the operator
    text      TEXT NOT NULL
);
CREATE UNIQUE INDEX notes_once ON notes (text, task_id = 'task-00');
CREATE INDEX notes_by_author ON notes (task_id = 'task-00', id);

-- The daemon reads each event once, so it acts once on each of these messages, whenever it is killed.
CREATE TRIGGER log_remark AFTER INSERT ON orchestration_messages
WHEN new.message_type IN ('note', 'flag', 'followup')
BEGIN
    INSERT INTO events (task_id, event, detail)
    VALUES (new.task_id, new.message_type, CAST(coalesce(new.message, '') AS TEXT));
END;

-- For the outline in a prompt, which lists a task's neighbours.
CREATE INDEX tasks_by_position ON orchestration_tasks (position);
CREATE INDEX definitions_of_followups ON definitions (task_id) WHERE added_by = 'followup';
