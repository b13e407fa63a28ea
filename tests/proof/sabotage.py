"""The `conductor` command, with the flaw that $SABOTAGE names put into it. The product itself has no test hooks."""

import os
import time
from dataclasses import replace
from pathlib import Path

from conductor.cli.main import main
from conductor.sessions import local
from conductor.workspace.repository import Repository
from musician.spec import Exit
from tests.proof import crash_points


def crash_daemon():
    crash_points.install()
    local._ForkServer.spawn = crash_points.after_point("spawn", local._ForkServer.spawn)


def crash_musician():
    """Each session's process is forked from a server, and installs the points as it is born."""
    _first_in(
        {"forkserver"},
        f"import os, sys; sys.path.append({str(Path(__file__).parent)!r}); import crash_points; "
        "os.register_at_fork(after_in_child=crash_points.install_in_session)",
    )


def suit_faketime():
    """No flaw: libfaketime 0.9.10 makes `time.sleep` fail with EINVAL when it leaves the monotonic clock alone."""
    code = "import select, time; time.sleep = lambda seconds: select.select([], [], [], seconds)"
    exec(code, {})
    _first_in({"forkserver", "cli"}, code)


def _first_in(modules, preamble):
    """Runs the preamble in each process that the daemon starts for one of these modules of `musician`."""
    python_for = local.python_for

    def with_preamble(call, module):
        *words, code = python_for(call, module)
        return [*words, f"{preamble}; {code}" if module in modules else code]

    local.python_for = with_preamble


def break_adoption():
    async def take_for_dead(*_):
        return Exit("vanished")

    local.LocalHost.adopt = take_for_dead


def dawdle():
    """No flaw: the daemon has seen where the branch is, and waits for the test before it moves it."""
    advance, out = Repository.advance, Path(os.environ["OUT"])

    def once_released(*arguments):
        (out / "about-to-land").write_text("now\n")
        while not (out / "go").exists():
            time.sleep(0.02)
        return advance(*arguments)

    Repository.advance = once_released


def break_compare_and_swap():
    def move_regardless(repository, parent, commit):
        repository.update_refs({repository.branch_ref: commit})
        return True

    Repository.advance = move_regardless
    dawdle()


def break_privacy():
    """Each musician's workspace shares the user's repository, as a linked worktree does."""
    run_session = local.LocalHost.run

    def sharing(host, job, spec, leash):
        shared = {"GIT_COMMON_DIR": os.path.abspath(".git")} if job.role == "musician" else {}
        return run_session(host, job, replace(spec, env=spec.env | shared), leash)

    local.LocalHost.run = sharing


def run():
    if name := os.environ.get("SABOTAGE"):
        globals()[name]()
    main()
