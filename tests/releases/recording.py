"""Saves all that a run has stored, with nothing of the machine in it, and puts it back in another scratch project.

A recording is a folder:

    comms.sql      the database
    objects.pack   all of the repository's git objects, also those that no ref reaches
    marker.commit  apart from this one, which names the database's path and so has another id in each project
    note-N.commit  and from these, which name that one
    files.jsonl    every other file of the project, its git folder and the run's workspaces, one a line
    session.json   what the daemon had just asked a session to do, if it was killed at that moment

The database's backups are left out. Recorded sessions belong to another boot, so their pids mean nothing here.
"""

import base64
import hashlib
import json
import os
import socket
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing

DATABASE, OBJECTS, FILES, SESSION = "comms.sql", "objects.pack", "files.jsonl", "session.json"
MARKER, MARKER_REF = "marker.commit", "refs/conductor/plan/marker"
PACKAGE = "musician.zip"  # beside a release's recordings: the code that its sessions run
LEFT_OUT = ("/project/.git/objects/", "/project/.git/hooks/", "/project/.git/info/", "/comms.db", "/backups/")


def placeholders(project, package):
    """What differs from one scratch project to the next. A value comes before any that is a part of it."""
    state = project.run("python", "-c", "import platformdirs; print(platformdirs.user_state_path())").stdout.strip()
    return {
        "@PATH@": project.env["PATH"],
        "@STATE@": state,
        "@PLACE@": str(project.root.parent),
        "@PYTHON@": sys.executable,
        "@PACKAGE@": str(package),
        "@CRC@": f"{zlib.crc32(bytes(project.db)):08x}",  # in the name of the workspaces' folder
        "@DIGEST@": hashlib.sha256(bytes(project.db)).hexdigest()[:16],  # in a variable that marks the run's processes
    }


def save(project, folder, package, session=None):
    """No process of the project may be left. `package` is the folder that holds the installed `musician`."""
    marker = project.git("rev-parse", MARKER_REF)
    notes = {f"note-{number}.commit": note for number, note in enumerate(_notes_naming(project, marker), 1)}
    commits = {MARKER: marker, **notes}
    values = placeholders(project, package) | {_placeholder_of(name): commit for name, commit in commits.items()}
    with open("/proc/sys/kernel/random/boot_id") as file:
        values["another-boot"] = file.read().strip()

    def blank(text):
        for placeholder, value in values.items():
            text = text.replace(value, placeholder)
        return text

    folder.mkdir(parents=True)
    project.sql("UPDATE sessions SET host = '@HOST@'")
    (folder / DATABASE).write_text(blank(dump(project.db)))
    for name, commit in commits.items():
        (folder / name).write_text(blank(project.run("git", "cat-file", "commit", commit).stdout))
    (folder / OBJECTS).write_bytes(_pack(project, without=commits.values()))
    paths = [*project.root.rglob("*"), *project.home.glob(".local/state/**/*")]
    entries = [_entry(path) for path in sorted(paths) if not any(part in str(path) for part in LEFT_OUT)]
    (folder / FILES).write_text("".join(blank(json.dumps(entry)) + "\n" for entry in entries))
    if session:
        (folder / SESSION).write_text(blank(session))


def restore(project, folder):
    fill = _filler(project, folder)
    for line in fill(FILES).splitlines():
        _create(json.loads(line))
    _git(project, "unpack-objects", "-q", stdin=(folder / OBJECTS).read_bytes())
    for path in folder.glob("*.commit"):
        _git(project, "hash-object", "-w", "-t", "commit", "--stdin", stdin=fill(path.name).encode())
    load(project.db, fill(DATABASE))


def start_session(project, folder):
    """Starts the recorded session with the release's own code, as its daemon had begun to."""
    code = "import sys; sys.path.insert(0, sys.argv[1]); from musician.forkserver import serve; serve()"
    request = _filler(project, folder)(SESSION)
    done = project.run("python", "-I", "-c", code, str(folder.parent / PACKAGE), stdin=request, cwd="/")
    assert done.returncode == 0, done.stderr


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        marks = [
            f"PRAGMA {mark} = {db.execute(f'PRAGMA {mark}').fetchone()[0]};"
            for mark in ("application_id", "user_version", "journal_mode")
        ]
        return "\n".join([*marks, *db.iterdump(), ""])


def load(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def _filler(project, folder):
    values = placeholders(project, folder.parent / PACKAGE) | {"@HOST@": socket.gethostname()}

    def fill(name):
        text = (folder / name).read_text()
        for placeholder, value in values.items():
            text = text.replace(placeholder, value)
        return text

    for name in [MARKER, *(path.name for path in folder.glob("note-*.commit"))]:
        commit = _git(project, "hash-object", "-t", "commit", "--stdin", stdin=fill(name).encode())
        values[_placeholder_of(name)] = commit.decode().strip()
    return fill


def _placeholder_of(name):
    return f"@{name.removesuffix('.commit').upper()}@"


def _notes_naming(project, marker):
    return project.git("log", "--all", "--format=%H", "--grep", marker).split()


def _pack(project, without):
    listed = project.git("cat-file", "--batch-all-objects", "--batch-check=%(objectname)").split()
    names = "".join(f"{name}\n" for name in listed if name not in without).encode()
    contents = _git(project, "cat-file", "--batch", stdin=names)
    assert not any(each.encode() in contents for each in (str(project.root.parent), *without)), "an object cannot move"
    return _git(project, "pack-objects", "--stdout", "-q", stdin=names)


def _entry(path):
    status = path.stat()
    entry = {"path": str(path), "mode": f"{status.st_mode & 0o777:o}"}
    if path.is_dir():
        return entry
    # Conductor tells by its time whether a file that it copied into a workspace has been touched.
    entry["modified"] = status.st_mtime_ns
    content = path.read_bytes()
    try:
        text = content.decode()
    except UnicodeDecodeError:
        return entry | {"base64": base64.b64encode(content).decode()}
    return entry | {"text": text.rstrip(" ") if path.name == "record.json" else text}  # most of a record is padding


def _create(entry):
    path = entry["path"]
    if "modified" in entry:
        with open(path, "wb") as file:
            file.write(entry["text"].encode() if "text" in entry else base64.b64decode(entry["base64"]))
        os.utime(path, ns=(entry["modified"], entry["modified"]))
    else:
        os.makedirs(path, exist_ok=True)
    os.chmod(path, int(entry["mode"], 8))


def _git(project, *arguments, stdin):
    command = ["git", *arguments]
    done = subprocess.run(command, cwd=project.root, env=project.env, input=stdin, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
