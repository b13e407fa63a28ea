"""Fits a run's stored paths to where its database now lies: after a move, a copy, or an upgrade from 0.1.0."""

import json
import os
import shutil
import sqlite3
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from conductor.refusal import Refusal
from conductor.store.files import Owned, RunFiles
from conductor.store.pointers import git_folder
from musician import processes
from musician.protocol import connect, transaction
from musician.spec import Exit, Record

_FOLDERS = ("sessions", "instructions", "blockers", "backups")
_COPIED = ("sessions", "instructions", "blockers", "copy.json")
_PATHS = {
    "orchestration_tasks": ("workspace", "report_path", "instruction_path"),
    "sessions": ("workspace", "log_path"),
}


def settle(files: RunFiles) -> None:
    """Any command may be the first to meet the run. Each step can be done again after a kill."""
    if files.is_settled() or files.is_owned():
        return
    former = _former_self(files)
    still_there = former.db.exists() or former.state() is not None
    is_copy = former != files and still_there and not files.is_same(former.db) and not files.state()
    if is_copy and (shared := _git_folder_of(files)) and shared == _git_folder_of(former):
        raise Refusal(
            f"{files.db} is a copy of {former.db}, and both projects use the repository in {shared}. "
            "Use the original, or clone it for a repository of your own."
        )
    with suppress(Owned), files.lock():
        files.take_state(like=files if is_copy else former)
        if is_copy:
            _copy_records(former, files)
            _drop_old_records_of_original(files)
        move_old_records(files)
        if former != files:
            _rewrite_paths(former, files, is_copy)
        elif files.db.exists():
            with suppress(sqlite3.Error):  # `start` recovers a damaged database
                _rewrite_paths(files, files, is_copy=False)
        files.note_settled()


def _former_self(files: RunFiles) -> RunFiles:
    """The run where its database was last used, if that was in a project which is somewhere else now."""
    with suppress(sqlite3.Error, ValueError, KeyError), closing(connect(files.db, mode="ro")) as db:
        root = Path(_fact(db, "plan")["root"])
        if placed := _placed_at(db):
            was = Path(placed).with_name(files.db.name)
        else:
            was = RunFiles.named(root, files.db.parent.name).db
        inside = was.relative_to(root).parts
        if files.db.parts[-len(inside) :] == inside:
            return RunFiles(was)
    return files


def _placed_at(db: sqlite3.Connection) -> str | None:
    """The last start's --db. A run is settled before it is migrated, so it may still have 0.1.0's command line."""
    with suppress(KeyError):
        return dict(_fact(db, "flags"))["db"] or None
    command = _fact(db, "command")
    return str(command[command.index("--db") + 1]) if "--db" in command else None


def _copy_records(original: RunFiles, copy: RunFiles) -> None:
    """Leaves out the backups, which hold the original's paths, and the sessions that the original still has to end."""

    def left_out(folder: str, names: list[str]) -> list[str]:
        if Path(folder) == original.sessions:
            return [name for name in names if not _has_ended(Path(folder, name))]
        return [name for name in names if name not in _COPIED] if Path(folder) == original.folder else []

    with suppress(OSError):  # the run goes on without old logs
        shutil.copytree(original.folder, copy.folder, ignore=left_out, dirs_exist_ok=True)


def _drop_old_records_of_original(copy: RunFiles) -> None:
    unended = [session for session in (copy.old_folder / "sessions").glob("*") if not _has_ended(session)]
    for folder in (*unended, copy.old_folder / "backups"):
        shutil.rmtree(folder, ignore_errors=True)


def move_old_records(files: RunFiles) -> None:
    """Under the lock. A session of 0.1.0 that still runs writes to its old paths, so for now it only gets a link."""
    old, stay = files.old_folder, set()
    for session in (old / "sessions").glob("*"):
        record = Record.read(session)
        if record and not record.exit and processes.is_alive(record.identity):
            stay |= {session, old / "bin"}
            if not (link := files.sessions / session.name).is_symlink():
                link.symlink_to(session)
    for path in files.old_records():
        if path.name in _FOLDERS:
            for inner in set(path.iterdir()) - stay:
                _move(inner, files.folder / path.name / inner.name)
            with suppress(OSError):
                path.rmdir()
        elif path not in stay:
            _move(path, files.folder / path.name)
    if not files.at_home:
        with suppress(OSError):
            old.rmdir()


def _move(source: Path, target: Path) -> None:
    """Whatever is at the target already is the start of an earlier try, if the two lie on different disks."""
    target.parent.mkdir(exist_ok=True)
    if target.is_symlink():
        target.unlink()
    if source.is_dir() and target.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
        shutil.rmtree(source)
    else:
        shutil.move(source, target)


def _rewrite_paths(former: RunFiles, files: RunFiles, is_copy: bool) -> None:
    moves = {old.old_folder / name: files.folder / name for old in (former, files) for name in _FOLDERS}
    with closing(connect(files.db)) as db, transaction(db):
        if former != files:
            plan = _fact(db, "plan")
            root = Path(plan["root"])
            moves |= {former.folder: files.folder, former.worktrees: files.worktrees}
            moves[root] = files.db.parents[len(former.db.relative_to(root).parts) - 1]
            _repair_linked_worktrees(files, moves)
            facts: dict[str, object] = {"plan": plan | {key: _moved(plan[key], moves) for key in ("root", "path")}}
            try:
                flags = _fact(db, "flags")
                facts["flags"] = flags | {key: _moved(flags[key], moves) for key in ("plan", "db") if flags[key]}
            except KeyError:
                facts["command"] = [_moved(word, moves) for word in _fact(db, "command")]
            for key, value in facts.items():
                db.execute("UPDATE run SET value = ? WHERE key = ?", (json.dumps(value), key))
        db.create_function("moved", 1, lambda path: path and _moved(path, moves))
        for table, columns in _PATHS.items():
            for column in columns:
                db.execute(f"UPDATE {table} SET {column} = moved({column}) WHERE {column} <> moved({column})")
        if is_copy:
            _disown_sessions(db, files)


def _repair_linked_worktrees(files: RunFiles, moves: Mapping[Path, Path]) -> None:
    """Those of 0.1.0 name the project's git folder, and cannot be converted without it."""
    for link in files.worktrees.glob("*/.git"):
        if link.is_file():
            git_dir = os.fsdecode(link.read_bytes()).removeprefix("gitdir:").strip()
            link.write_bytes(os.fsencode(f"gitdir: {_moved(git_dir, moves)}\n"))


def _disown_sessions(db: sqlite3.Connection, copy: RunFiles) -> None:
    """Marks a copy's live sessions as stopped, which spends no count. Their processes belong to the original."""
    for session_id, task_id in db.execute("SELECT session_id, task_id FROM sessions WHERE ended_at IS NULL").fetchall():
        folder = copy.sessions / session_id
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        Record(task_id, processes.Identity(0, 0, ""), Exit("stopped")).write(str(folder))


def _moved(path: str, moves: Mapping[Path, Path]) -> str:
    for old, new in moves.items():
        if f"{path}/".startswith(f"{old}/"):
            return f"{new}{path.removeprefix(str(old))}"
    return path


def _fact(db: sqlite3.Connection, key: str) -> Any:
    return json.loads(dict(db.execute("SELECT key, value FROM run WHERE key = ?", (key,)))[key])


def _has_ended(session: Path) -> bool:
    record = Record.read(session)
    return bool(record and record.exit)


def _git_folder_of(files: RunFiles) -> Path | None:
    return git_folder(files.db.parents[2]) if files.at_home else None
