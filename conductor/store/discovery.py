"""Finds a project's runs, and the one that a command means."""

from pathlib import Path

from conductor.folders import matching
from conductor.refusal import Refusal
from conductor.store.files import DATABASE, HOME, IN_GIT, RunFiles
from conductor.store.pointers import git_folder, names_in


def runs_in(root: Path) -> dict[str, RunFiles]:
    """By name. They include those whose database `git clean` has deleted."""
    git = git_folder(root)
    swept = [RunFiles.named(root, name) for name in names_in(git / IN_GIT)] if git else []
    present = [RunFiles(path) for path in matching(root / HOME, f"*/{DATABASE}")]
    return {run.db.parent.name: run for run in (*present, *(run for run in swept if run.was_swept()))}


def find_run(root: Path, name: str | None, db: Path | None) -> RunFiles:
    """The run that was named; else the project's one live run; else the one that was last started."""
    if db:
        if not db.is_file() and not RunFiles(db.resolve()).was_swept():
            raise Refusal(f"There is no database at {db}. Check the path, or leave out --db.")
        return RunFiles(db.resolve())
    runs = runs_in(root)
    if not runs:
        raise Refusal(f"There is no run in {root}. Begin one with `conductor start PLAN`, or give --db PATH.")
    if name:
        if name not in runs:
            raise Refusal(f"There is no run named {name!r} in {root}. It has: {', '.join(sorted(runs))}.")
        return runs[name]
    live = sorted(name for name, run in runs.items() if run.is_owned())
    if len(live) > 1:
        raise Refusal(f"Several runs are live here: {', '.join(live)}. Choose one with --run NAME.")
    return runs[live[0]] if live else max(runs.values(), key=_last_used)


def _last_used(run: RunFiles) -> float:
    return next((path.stat().st_mtime for path in (run.log, run.db) if path.exists()), 0)
