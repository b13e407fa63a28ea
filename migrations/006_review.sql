-- What a reviewer of the run's branch should hear: the rows whose state is 'stands'.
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
CREATE INDEX findings_standing ON findings (kind) WHERE state = 'stands';
CREATE INDEX findings_by_curer ON findings (cured_by) WHERE cured_by IS NOT NULL;

-- JSON: for each test runner in a check's output, its name and how many tests passed and were skipped.
ALTER TABLE checks ADD COLUMN tallies TEXT NOT NULL DEFAULT '[]';

-- How a task that is not in the plan's file came into the run.
ALTER TABLE definitions ADD COLUMN added_by TEXT NOT NULL DEFAULT '';   -- empty for a task of the file
ALTER TABLE definitions ADD COLUMN added_base TEXT NOT NULL DEFAULT ''; -- what a sync was told to merge

UPDATE definitions SET added_by = first.origin
  FROM (SELECT min(revisions.id), json_extract(task.value, '$.id') AS id, origin, revisions.task_id AS made_for
          FROM revisions, json_each(put) AS task WHERE applied GROUP BY 2) AS first
 WHERE source IS NULL AND task_id = first.id AND task_id <> first.made_for
   AND first.origin IN ('repetiteur', 'pool', 'repair');

ALTER TABLE requests ADD COLUMN options TEXT; -- a JSON object with more arguments
ALTER TABLE requests ADD COLUMN added TEXT;   -- the task that it added

-- Each time that `ship` has come to a verdict. One that was refused beforehand has no row.
CREATE TABLE shipments (
    request_id INTEGER PRIMARY KEY REFERENCES requests (id),
    timestamp  TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    shipped    TEXT -- as `ship --json` prints it; NULL if a change did not apply or a check failed
);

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

-- How each criterion of `accept` was judged. Of two rows for one criterion and one tree, the newer counts.
CREATE TABLE rulings (
    id        INTEGER PRIMARY KEY,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    terms     TEXT NOT NULL,  -- a digest of the criterion and of what judges it
    tree      TEXT NOT NULL,
    verdict   TEXT NOT NULL CHECK (verdict IN ('met', 'unmet', 'unknown')),
    evidence  TEXT NOT NULL,
    start     INTEGER         -- the only `conductor start` that it holds for; NULL if it holds for all
);
