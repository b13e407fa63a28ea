import pytest

from conductor.workspace import commit_hooks
from tests.harness import wait_for
from tests.proof.chaos import faketime_library


def test_a_failure_that_goes_through_a_pipe_fails_the_check_and_its_line_is_named(project):
    project.plan({"id": "a", "run": "true", "check": "echo one\ntest -e made | tail -n 20\necho two"}, corrections=0)
    project.start(expect=1)
    assert set(project.failures("a", "message")) == {"`test -e made | tail -n 20` exited with status 1"}


def test_a_check_that_is_idle_for_a_minute_gets_one_warning(project, needs):
    needs("faketime")
    project.plan({"id": "a", "run": "true", "check": 'echo Waiting for changes; read -r line < "$OUT/keys"'})
    project.run("mkfifo", project.out / "keys")
    fast_clock = ("env", f"LD_PRELOAD={faketime_library()}", "FAKETIME=+0 x15")
    daemon = project.spawn(*fast_clock, "conductor", "start", "plan.yaml")
    wait_for(lambda: "idle" in daemon.log.read_text() or daemon.poll() is not None, "the warning")
    assert daemon.poll() is None, daemon.log.read_text()
    (project.out / "keys").write_text("q\n")
    project.finish(daemon)
    (warning,) = [warning for warning in project.events("warning") if "idle" in warning]
    assert "watch mode" in warning
    assert "CI=true" in warning


def test_start_names_a_commit_hook_and_the_line_that_it_gives_works_as_a_check(repo):
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\ntest ! -e bad\n", executable=True)
    repo.plan({"id": "a", "run": "touch bad"}, workspace="worktree", corrections=0)
    done = repo.start()
    (notice,) = [notice for notice in repo.events("notice") if "commit hooks" in notice]
    assert ".git/hooks/pre-commit" in done.stdout + done.stderr
    repo.plan({"id": "a", "run": "touch bad"}, workspace="worktree", corrections=0, check=notice.split("`check`: ")[1])
    repo.start("--fresh", expect=1)
    assert repo.failures("a")[0] == "CheckFailed"
    assert not any("commit hooks" in notice for notice in repo.events("notice"))


@pytest.mark.parametrize(
    ("file", "config", "ending"),
    [
        ("hooks/pre-commit", {"core.hooksPath": "hooks"}, "`check`: ./hooks/pre-commit"),
        (".husky/pre-commit", {"core.hooksPath": ".husky/_"}, "`check`: npx -c 'sh -e .husky/pre-commit'"),
        (".pre-commit-config.yaml", {}, "`check`: pre-commit run --all-files"),
        ("other", {"hook.lint.event": "pre-commit", "hook.lint.command": "make lint"}, "`check`: make lint"),
        (".git/hooks/commit-msg", {}, "commit-msg. `commit_message` sets a landing's subject"),
        (".git/hooks/pre-commit.sample", {}, None),
    ],
)
def test_commit_hooks_are_found_wherever_they_are_set_up(repo, monkeypatch, file, config, ending):
    monkeypatch.setenv("HOME", str(repo.home))
    repo.write(file, "#!/bin/sh\n", executable=True)
    repo.git("add", "-A")
    for key, value in config.items():
        repo.git("config", key, value)
    notice = commit_hooks.notice(repo.root, ())
    assert notice.endswith(ending) if ending else notice is None
