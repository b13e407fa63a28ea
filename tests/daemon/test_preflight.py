"""What `start` tries, and says, before anything is spent."""

import sys

from conductor.daemon.notices import notices
from conductor.plan.model import Plan, Settings
from tests.harness import agent


def test_it_says_what_agents_may_do_and_which_of_them_a_budget_cannot_bound(tmp_path):
    def said(**settings):
        return notices(Plan(tmp_path / "plan.yaml", tmp_path, "native", Settings(**settings), ()))

    rights, budget = said(agent="claude", reviewer="codex", budget_usd=5)
    assert all(words in rights for words in ("claude, codex", "without asking", "git push", "only read"))
    assert budget.startswith("codex reports no price")
    assert said() == []


def test_the_branch_is_cut_from_base_and_with_no_check_the_projects_own_is_suggested(project):
    project.init_git({"Makefile": "test:\n"})
    project.git("tag", "stable")
    project.git("commit", "--allow-empty", "-m", "Later")
    project.plan({"id": "a", "run": "touch a"}, workspace="worktree", base="stable")
    assert "add `check: make test`" in project.start().stdout
    assert project.git("rev-parse", "conductor/plan~") == project.git("rev-parse", "stable")
    assert (
        project.git("log", "-1", "--format=%(trailers:key=Conductor-Note,valueonly)", "conductor/plan") == "unverified"
    )


def test_a_red_base_is_taken_with_expect_red_and_each_session_knows_its_role(repo):
    note = 'echo "$CONDUCTOR_ROLE" >> "$OUT/roles"'
    tasks = [{"id": "half", "prompt": "Begin."}, {"id": "whole", "prompt": "End.", "needs": "half"}]
    settings = {"agents": {"w": agent(f"{note}; touch $CONDUCTOR_TASK_ID")}, "agent": "w"}
    repo.plan(*tasks, **settings, setup=note, check=f"{note}; test -e whole", expect_red=True)
    repo.start()
    assert repo.landings() == ["half", "whole"] and not repo.failures("half") and repo.task("half", "verified")
    assert set(repo.lines("roles")) == {"setup", "check", "musician"}


def test_checks_that_would_import_the_users_checkout_are_refused(project):
    project.init_git({"setup.py": "", "src/app/__init__.py": "", ".gitignore": ".venv\n"})
    assert project.run(sys.executable, "-m", "venv", "--without-pip", ".venv").returncode == 0
    (next(project.root.glob(".venv/lib/*/site-packages")) / "app.pth").write_text(f"{project.root}/src\n")
    project.env["PATH"] = f"{project.root}/.venv/bin:{project.env['PATH']}"
    project.plan({"id": "a", "run": "touch a"}, workspace="worktree", check="python -c 'import app'")
    assert "PYTHONPATH=src" in project.start(expect=2).stderr
    assert not project.sessions("a")
