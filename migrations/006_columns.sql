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
