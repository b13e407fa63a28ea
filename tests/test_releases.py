"""A run that a release stopped halfway is resumed by every later version.

Each folder of tests/releases holds a plan and a dump of its database. For a new release, copy the newest plan
into a new folder, and run `python -m tests.test_releases FOLDER`. Never change an existing one.
"""

import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.harness import Project

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("releases/*/comms.sql"))
PLACE = "@PLACE@"  # stands for the scratch folder
HISTORY = ("events", "orchestration_messages", "repetiteur_conversation")


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_its_stopped_run_resumes_whole(project, release):
    shutil.copy(release / "plan.yaml", project.root)
    project.db.parent.mkdir(parents=True)
    with closing(sqlite3.connect(project.db)) as db:
        db.executescript((release / "comms.sql").read_text().replace(PLACE, str(project.root.parent)))
    before = {table: project.sql(f"SELECT id, task_id, timestamp FROM {table}") for table in HISTORY}

    project.release()
    project.start()

    assert sorted(project.lines("launches")) == ["answered", "interrupted", "waiting"]
    assert "Take the stairs" in project.lines("fix")[-1]
    assert (project.task("corrected", "corrections"), project.task("skipped", "skip_reason")) == (1, "optional")
    for table, rows in before.items():
        assert rows and project.sql(f"SELECT id, task_id, timestamp FROM {table}")[: len(rows)] == rows
    assert "$0.25" in project.conductor("report").stdout


def record(release, project):
    shutil.copy(release / "plan.yaml", project.root)
    daemon = project.launch()
    project.question("answered")
    for task_id, state in {"corrected": "complete", "revised": "complete", "interrupted": "working"}.items():
        project.wait_state(task_id, state)
    project.conductor("stop")
    project.finish(daemon, 130)
    project.conductor("answer", "answered", "retry", "--note", "Take the stairs")
    project.sql("UPDATE sessions SET host = 'somewhere', boot = ''")
    with closing(sqlite3.connect(project.db)) as db:
        marks = [
            f"PRAGMA {mark} = {db.execute(f'PRAGMA {mark}').fetchone()[0]};"
            for mark in ("application_id", "user_version", "journal_mode")
        ]
        dump = "\n".join([*marks, *db.iterdump(), ""])
    (release / "comms.sql").write_text(dump.replace(str(project.root.parent), PLACE))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, closing(Project(Path(folder))) as scratch:
        record(Path(sys.argv[1]), scratch)
