-- Each time that `ship` has come to a verdict. One that was refused beforehand has no row.
CREATE TABLE shipments (
    request_id INTEGER PRIMARY KEY REFERENCES requests (id),
    timestamp  TEXT DEFAULT (strftime('%Y-%m-%d %H:%M:%f', 'now')),
    shipped    TEXT -- as `ship --json` prints it; NULL if a change did not apply or a check failed
);
