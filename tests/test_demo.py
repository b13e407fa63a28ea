"""The first thing that a newcomer runs."""

import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_demo_runs_through_to_a_shipped_branch(project):
    """It runs from a copy whose set-up does nothing, since the tests' own environment is ready."""
    shutil.copytree(ROOT / "examples", project.root / "examples")
    project.write("scripts/setup", "#!/bin/sh\n", executable=True)
    demo = shutil.copy(ROOT / "scripts/demo", project.root / "scripts")
    (project.root / ".venv").symlink_to(sys.prefix)
    project.env["DEMO_DIR"] = str(project.out)

    done = project.run(demo)

    assert done.returncode == 0, done.stdout + done.stderr
    for words in ("SessionCrashed", "4 of 4 tasks on", "ship/demo has 4 commits on main"):
        assert words in done.stdout
    report = project.git("-C", project.out / "project", "show", "ship/demo:REPORT.md")
    assert report.startswith("# Report on the programme notes\n")
