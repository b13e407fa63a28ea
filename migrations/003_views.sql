-- Views for operators; docs/queries.md describes them. Every client parses them when it connects, so they are few, and
-- use nothing that an old sqlite3 shell lacks.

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
