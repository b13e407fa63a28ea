import os
import subprocess

import pytest

from conductor.refusal import Refusal
from conductor.workspace import git as git_module
from conductor.workspace.git import GitError, git, no_push_env, require_git
from tests.workspace.scratch import Project, sh


def test_the_version_is_that_of_the_git_on_the_path(root):
    assert require_git() in sh(root, "git version")


@pytest.mark.parametrize(("script", "words"), [("echo git version 2.30.2", "too old.*2.30.2"), (None, "missing")])
def test_an_old_or_missing_git_is_refused_with_the_cure(home, monkeypatch, script, words):
    if script:
        (home / "git").write_text(f"#!/bin/sh\n{script}\n")
        (home / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(home))
    with pytest.raises(Refusal, match=f"{words}.*Install git 2.38"):
        require_git()


def test_an_error_holds_gits_own_words(root):
    with pytest.raises(GitError, match=r"`git cat-file` failed.*Not a valid object name nothing"):
        git(root, "cat-file", "-p", "nothing")


def test_a_command_that_hangs_is_ended(root, monkeypatch):
    monkeypatch.setattr(git_module, "TIMEOUT", 0.1)
    with pytest.raises(GitError, match="did not finish"):
        git(root, "-c", "alias.hang=!sleep 600", "hang")


@pytest.mark.parametrize("remote", ["origin", "mirror", "../remote"])
def test_pushing_fails_for_any_remote_while_fetching_and_earlier_settings_work(root, remote):
    sh(root, "git init -q --bare ../remote; git remote add origin ../remote; git remote add mirror ../remote")
    sh(root, "git config remote.mirror.pushurl ../remote")
    env = {**os.environ, "GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "my.key", "GIT_CONFIG_VALUE_0": "kept"}
    env |= no_push_env(env)

    def run(*args):
        return subprocess.run(["git", *args], cwd=root, env=env, capture_output=True, text=True)

    pushed = run("push", remote, "main")
    assert pushed.returncode != 0
    assert "pushing is turned off" in pushed.stderr
    assert sh(root, "git ls-remote origin") == ""
    assert run("fetch", "origin").returncode == 0
    assert run("config", "my.key").stdout == "kept\n"


def test_hooks_inherited_variables_and_odd_settings_have_no_effect(root, monkeypatch):
    (root / ".git/hooks").mkdir()
    for hook in ("post-checkout", "reference-transaction", "post-index-change"):
        (root / ".git/hooks" / hook).write_text(f"#!/bin/sh\ntouch '{root}/hooked'\nexit 1\n")
        (root / ".git/hooks" / hook).chmod(0o755)
        sh(root, f"git config --add hook.mine.event {hook}; git config hook.mine.command \"touch '$PWD/hooked'\"")
    odd = "color.ui=always diff.noprefix=true diff.external=false core.ignoreStat=true core.splitIndex=true "
    odd += "status.showUntrackedFiles=no log.showSignature=true i18n.logOutputEncoding=UTF-16 core.autocrlf=true "
    odd += "core.safecrlf=true user.useConfigOnly=true merge.conflictStyle=zdiff3 log.decorate=full"
    sh(root, "; ".join(f"git config --global {setting.replace('=', ' ')}" for setting in odd.split()))
    for name in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE"):
        monkeypatch.setenv(name, str(root / "elsewhere"))
    project = Project.start(root)
    change = project.work("t", "echo more >> b.txt; echo c > c.txt")
    assert change.paths == ("b.txt", "c.txt")
    commit = project.land("t", change).commit
    assert project.landings()["t"].commit == commit
    assert "+++ b/c.txt" in project.repository.diff(change.base, commit)
    assert not (root / "hooked").exists()
    assert not (root / "elsewhere").exists()


def test_what_lands_is_flushed_to_disk(root):
    assert {"committed", "reference"} <= set(git(root, "config", "core.fsync").split(","))
