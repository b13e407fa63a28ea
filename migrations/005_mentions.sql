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
