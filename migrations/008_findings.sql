-- What a reviewer of the run's branch should hear.
CREATE TABLE findings (
    id        INTEGER PRIMARY KEY,
    timestamp TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    task_id   TEXT NOT NULL,             -- task-00 for the whole run
    kind      TEXT NOT NULL,
    path      TEXT NOT NULL DEFAULT '',
    detail    TEXT NOT NULL DEFAULT '',
    words     TEXT NOT NULL DEFAULT '',  -- the musician's, if its work was sent back for this
    state     TEXT NOT NULL CHECK (state IN ('stands', 'withdrawn')),
    UNIQUE (task_id, kind, path, detail)
);
