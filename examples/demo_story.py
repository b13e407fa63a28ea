"""The demo's part beside the run. `kill DB` kills a musician at work; `tell DB` reads the story back by SQL."""

import os
import signal
import sqlite3
import sys
import time
from pathlib import Path

QUERIES = [
    "SELECT task_id, state, corrections, verified FROM task_overview",
    "SELECT task_id, name, response, count(*) AS times FROM failures GROUP BY 1, 2, 3 ORDER BY min(id)",
    "SELECT task_id, origin, summary FROM revisions WHERE origin <> 'plan'",
]


def kill(path: str) -> None:
    query = "SELECT pid, workspace FROM orchestration_tasks WHERE task_id = 'tempo' AND state = 'working'"
    for _ in range(600):
        time.sleep(0.1)
        for pid, workspace in sqlite3.connect(path).execute(query).fetchall() if Path(path).exists() else []:
            table = Path(workspace, "tempo.csv")
            if table.exists() and table.read_text().count("\n") >= 3:
                os.kill(pid, signal.SIGKILL)
                return


def tell(path: str) -> None:
    for query in QUERIES:
        cursor = sqlite3.connect(path).execute(query)
        rows = [[column[0] for column in cursor.description], *([str(cell)[:52] for cell in row] for row in cursor)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        print(f"\nsqlite> {query};")
        for row in rows:
            print("  ".join(map(str.ljust, row, widths)).rstrip())


{"kill": kill, "tell": tell}[sys.argv[1]](sys.argv[2])
