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
