"""The `conductor` command, with the flaw that $SABOTAGE names put into it. The product itself has no test hooks."""

import os
from pathlib import Path

from conductor.cli.main import main
from conductor.daemon import local
from conductor.workspace.repository import Repository
from musician.spec import Exit
from tests.proof import crash_points


def crash_daemon():
    crash_points.install()
    local._ForkServer.spawn = crash_points.after_point("spawn", local._ForkServer.spawn)


def crash_musician():
    """Each session's process is forked from a server, and installs the points as it is born."""
    python_for = local.python_for
    preamble = (
        f"import os, sys; sys.path.append({str(Path(__file__).parent)!r}); import crash_points; "
        "os.register_at_fork(after_in_child=crash_points.install_in_session); "
    )

    def with_points(call, module):
        *words, code = python_for(call, module)
        return [*words, preamble + code if module == "forkserver" else code]

    local.python_for = with_points


def break_adoption():
    async def take_for_dead(*_):
        return Exit("vanished")

    local.LocalHost.adopt = take_for_dead


def break_compare_and_swap():
    def move_regardless(repository, parent, commit):
        repository.update_refs({repository.branch_ref: commit})
        return True

    Repository.advance = move_regardless


def run():
    flaws = {flaw.__name__: flaw for flaw in (crash_daemon, crash_musician, break_adoption, break_compare_and_swap)}
    if name := os.environ.get("SABOTAGE"):
        flaws[name]()
    main()
