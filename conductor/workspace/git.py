"""Runs the git program the same way whatever the user's environment and settings are."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import IO

from conductor.refusal import Refusal

OLDEST = (2, 38)  # the first that merges without a worktree
# Seconds. Lower cuts off a large checkout or LFS download; higher lets a hung filter or signer hold a task longer.
TIMEOUT = 900.0
OBJECT_ID = re.compile(r"[0-9a-f]{40}([0-9a-f]{24})?")
SYMBOLIC = "ref: "

_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "maintenance.auto=false",
    "core.fsync=committed,reference",
    "core.fsyncMethod=batch",
    # Each of these lets git overlook an edit.
    "core.fsmonitor=false",
    "core.untrackedCache=false",
    "core.ignoreStat=false",
    "core.trustctime=true",
    "core.checkStat=default",
    "core.sparseCheckout=false",
    "diff.ignoreSubmodules=none",
    # Each of these changes what git prints, writes or refuses.
    "core.splitIndex=false",
    "index.sparse=false",
    "core.safecrlf=false",
    "core.quotePath=false",
    "color.ui=false",
    "log.showSignature=false",
    "i18n.commitEncoding=UTF-8",
    "i18n.logOutputEncoding=UTF-8",
    "submodule.recurse=false",
    "merge.renames=true",
    "merge.default=text",
)
_OPTIONS = [word for setting in _SETTINGS for word in ("-c", setting)]
# The commands used here that write a ref or an index.
_RUN_HOOKS = {"update-ref", "read-tree", "update-index", "write-tree", "clone", "fetch", "reset", "gc"}
# Git's other variables point at a repository or alter a command's meaning.
_INHERITED = re.compile(
    r"GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\d+|VALUE_\d+)|(AUTHOR|COMMITTER)_(NAME|EMAIL)"
    r"|(SSH|SSL|HTTP|PROXY|LFS).*|ASKPASS|EXEC_PATH|ALLOW_PROTOCOL)"
)


class GitError(Refusal):
    """A git command failed. The message holds git's own words."""


def git(
    folder: Path, *args: str, feed: str | bytes = b"", env: Mapping[str, str] | None = None, ok: tuple[int, ...] = (0,)
) -> str:
    """The output of a command that must end with a status in `ok`, without its last line break. File names survive."""
    return os.fsdecode(git_bytes(folder, *args, feed=feed, env=env, ok=ok)).removesuffix("\n")


def git_bytes(
    folder: Path, *args: str, feed: str | bytes = b"", env: Mapping[str, str] | None = None, ok: tuple[int, ...] = (0,)
) -> bytes:
    return _run(folder, args, feed, env or {}, ok)[0]


def git_with_warnings(folder: Path, *args: str, env: Mapping[str, str]) -> tuple[str, str]:
    output, warnings = _run(folder, args, b"", env, (0,))
    return os.fsdecode(output), os.fsdecode(warnings)


@contextlib.contextmanager
def streamed(folder: Path, *args: str, feed: str = "", env: Mapping[str, str] | None = None) -> Iterator[IO[bytes]]:
    """For output that may not fit in memory. It must be read to its end."""
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
        stdin.write(os.fsencode(feed))
        stdin.seek(0)
        with _start(folder, args, env or {}, stdin, stderr) as process:
            assert process.stdout
            yield process.stdout
        if process.returncode:
            stderr.seek(0)
            raise GitError(f"`git {_name_of(args)}` failed in {folder}: {stderr.read(4000).decode(errors='replace')}")


def _name_of(args: Sequence[str]) -> str:
    return next(word for word in args if word[0] != "-" and "=" not in word)


def _start(
    folder: Path, args: Sequence[str], env: Mapping[str, str], stdin: int | IO[bytes], stderr: int | IO[bytes]
) -> subprocess.Popen[bytes]:
    inherited = {key: value for key, value in os.environ.items() if key[:4] != "GIT_" or _INHERITED.fullmatch(key)}
    fixed = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1", "LC_ALL": "C"}
    name = _name_of(args)
    no_hooks = _hooks_turned_off(Path(env.get("GIT_DIR", folder))) if name in _RUN_HOOKS else ()
    try:
        return subprocess.Popen(
            ["git", *_OPTIONS, *no_hooks, *args],
            cwd=folder,
            env={**inherited, **fixed, **env},
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
            start_new_session=True,  # so that Ctrl-C does not cut it short, and it finds no terminal to ask on
        )
    except OSError as error:
        raise GitError(f"`git {name}` could not be run in {folder}: {error}") from error


def _run(
    folder: Path, args: Sequence[str], feed: str | bytes, env: Mapping[str, str], ok: tuple[int, ...]
) -> tuple[bytes, bytes]:
    name = _name_of(args)
    with _start(folder, args, env, subprocess.PIPE, subprocess.PIPE) as process:
        try:
            output, complaint = process.communicate(os.fsencode(feed), TIMEOUT)
        except subprocess.TimeoutExpired:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise GitError(
                f"`git {name}` did not finish in {TIMEOUT:g} seconds in {folder}. "
                "See whether a filter, a remote or a signing key waits for an answer."
            ) from None
    if process.returncode not in ok:
        words = (complaint or output).decode(errors="replace").strip()[-4000:]
        raise GitError(f"`git {name}` failed in {folder}: {words or f'exit status {process.returncode}'}")
    return output, complaint


@lru_cache(maxsize=64)
def _hooks_turned_off(repository: Path) -> tuple[str, ...]:
    """From version 2.54, hooks can be defined in the settings, and each has to be turned off by its name."""
    keys = fields(git(repository, "config", "-z", "--name-only", "--get-regexp", r"^hook\..*\.event$", ok=(0, 1)))
    return tuple(word for key in keys for word in ("-c", f"{key.removesuffix('event')}enabled=false"))


def list_refs(folder: Path, *prefixes: str) -> dict[str, str]:
    """What each ref points at: an object's id, or `SYMBOLIC` and the name of another ref."""
    listing = git(folder, "for-each-ref", "--format=%(refname) %(objectname) %(symref)", *prefixes)
    lines = (line.split(" ") for line in listing.split("\n") if line)
    return {ref: SYMBOLIC + other if other else target for ref, target, other in lines}


def fields(output: str) -> list[str]:
    """The items of output that was asked for with -z."""
    return output.split("\0")[:-1]


def readable(text: str) -> str:
    """Text that can be stored and shown, even if a file's name in it is not UTF-8."""
    return os.fsencode(text).decode(errors="replace")


def require_git() -> str:
    """The version of git, which must be new enough."""
    cure = f"Install git {OLDEST[0]}.{OLDEST[1]} or newer, or run without worktrees: --set workspace=shared"
    try:
        said = git(Path("/"), "version")
    except GitError as error:
        raise Refusal(f"Git is missing or does not run ({error}). {cure}") from error
    match = re.search(r"(\d+)\.(\d+)(\.\d+)?", said)
    if not match or (int(match[1]), int(match[2])) < OLDEST:
        raise Refusal(f"This git is too old ({said}). {cure}")
    return match[0]


def without_repository(environ: Mapping[str, str]) -> dict[str, str]:
    """Less the repository that a git hook or alias points at, or a musician's git would work on that one."""
    pointers = ("DIR", "WORK_TREE", "INDEX_FILE", "COMMON_DIR", "OBJECT_DIRECTORY", "PREFIX", "IMPLICIT_WORK_TREE")
    return {name: environ[name] for name in environ.keys() - {f"GIT_{pointer}" for pointer in pointers}}


def no_push_env(environ: Mapping[str, str]) -> dict[str, str]:
    """The variables to add so that `git push` fails. It guards against a mistake, not against a will to push."""
    # Rewriting URLs would miss a remote with its own pushurl. Only `git push` reads this key, and it quotes the value.
    given = environ.get("GIT_CONFIG_COUNT", "")
    count = int(given) if given.isdecimal() else 0
    return {
        "GIT_CONFIG_COUNT": str(count + 1),
        f"GIT_CONFIG_KEY_{count}": "push.recurseSubmodules",
        f"GIT_CONFIG_VALUE_{count}": "pushing is turned off here, because Conductor lands your work itself",
    }


@cache
def is_valid_ref(ref: str) -> bool:
    return git(Path("/"), "check-ref-format", "--normalize", ref, ok=(0, 1)) == ref
