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
