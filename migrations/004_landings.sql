-- A move is a task's change of state. `move_id` is the id of the event that records the task's latest move.
ALTER TABLE orchestration_tasks RENAME COLUMN episode TO move_id;
ALTER TABLE sessions RENAME COLUMN episode TO move_id;
ALTER TABLE failures RENAME COLUMN episode TO move_id;
ALTER TABLE repetiteur_conversation RENAME COLUMN turn TO exchange;

-- Each time that a task has landed or been reverted, in that order. A row is written before the branch moves.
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
CREATE INDEX landings_by_task ON landings (task_id);
CREATE INDEX landings_uncovered ON landings (id) WHERE note = 'unverified' AND verified = 0;
CREATE INDEX landings_owed ON landings (id) WHERE accept_due = 1;

-- Each run of a check.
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
    seconds    REAL
);
CREATE INDEX checks_by_tree ON checks (tree);
CREATE INDEX checks_by_task ON checks (task_id);

-- The first release kept only a task's newest commit. Its events name the others, by their first ten digits.
INSERT INTO landings (timestamp, task_id, move_id, state, commit_id, prompt, note, verified, accept_due)
SELECT timestamp, task_id, id,
       CASE WHEN taken_back THEN 'reverted' ELSE 'landed' END,
       commit_id, prompt,
       CASE WHEN forced THEN 'forced' WHEN verified THEN '' ELSE 'unverified' END,
       verified AND NOT forced, accept_due
  FROM (
    SELECT events.id, events.timestamp, events.task_id,
           CASE WHEN events.id = task.move_id THEN coalesce(task.landing, '')
                WHEN events.detail GLOB 'landed as *' THEN substr(events.detail, 11)
                ELSE '' END AS commit_id,
           json_extract(definitions.definition, '$.prompt') AS prompt,
           CASE WHEN events.id = task.move_id THEN task.forced ELSE events.detail = 'forced' END AS forced,
           events.id = task.move_id AND task.verified AS verified,
           events.id = task.move_id AND task.accept_due AS accept_due,
           (SELECT later.detail FROM events AS later
             WHERE later.task_id = events.task_id AND later.id > events.id AND later.previous = 'complete'
             ORDER BY later.id LIMIT 1) IS 'the operator reverted its commit' AS taken_back
      FROM events JOIN orchestration_tasks AS task USING (task_id) JOIN definitions USING (task_id)
     WHERE events.event = 'complete' AND events.previous IS NOT NULL)
 ORDER BY id;

INSERT INTO landings (task_id, move_id, state, commit_id, prompt, note, verified)
SELECT task_id, move_id, 'recorded', landing, json_extract(definition, '$.prompt'),
       CASE WHEN forced THEN 'forced' WHEN verified THEN '' ELSE 'unverified' END, verified AND NOT forced
  FROM orchestration_tasks JOIN definitions USING (task_id) WHERE state = 'verifying' AND landing IS NOT NULL;

-- A check's session was filed as "ERRAND OCCASION TREE DIGEST". Its commands were not kept, so no result is used again.
INSERT INTO checks (timestamp, task_id, session_id, commands, terms, commit_id, tree, fresh, alone, passed)
SELECT ended_at, task_id, session_id, '[]', '', '', substr(rest, 1, instr(rest, ' ') - 1), 0, 0, exit_status = 0
  FROM (SELECT *, substr(tail, instr(tail, ' ') + 1) AS rest
          FROM (SELECT *, substr(purpose, instr(purpose, ' ') + 1) AS tail FROM sessions))
 WHERE role = 'check' AND outcome = 'exited' AND ended_at IS NOT NULL AND exit_status IS NOT NULL ORDER BY number;

UPDATE run SET value = json_remove(value, '$.green') WHERE key = 'memory';

DROP VIEW task_overview;
DROP INDEX tasks_unverified;
ALTER TABLE orchestration_tasks DROP COLUMN rerun;
ALTER TABLE orchestration_tasks DROP COLUMN verified;
ALTER TABLE orchestration_tasks DROP COLUMN landing;
ALTER TABLE orchestration_tasks DROP COLUMN accept_due;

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
