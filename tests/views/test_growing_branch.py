"""A server that stays up reads only what is new on the branch, and must still say what a new process would."""

import json

from conductor import Run


def test_a_report_follows_a_branch_that_grows_is_merged_into_and_is_rewritten(repo):
    repo.init_git({"tests/test_a.py": "a\n"})
    repo.plan({"id": "a", "run": "echo 1 > a"}, workspace="worktree")
    repo.start()
    run = Run.open(db=repo.db)

    def changed_tests_after(script):
        assert repo.run("sh", "-ec", script).returncode == 0
        kept, fresh = run.report(), json.loads(repo.conductor("report", "--json").stdout)
        assert all(kept[key] == fresh[key] for key in ("tests", "landed", "merged", "base"))
        return [test["fate"] for test in kept["tests"]]

    assert changed_tests_after("git switch -q conductor/plan") == []
    assert changed_tests_after("echo b >> tests/test_a.py; git commit -qam Edit") == ["changed"]
    aside = "git switch -qc side HEAD~; git rm -q tests/test_a.py; git commit -qm Drop; git switch -q conductor/plan"
    assert sorted(changed_tests_after(f"{aside}; git merge -qs ours side")) == ["changed", "deleted"]
    assert changed_tests_after("git reset -q --hard side") == ["deleted"]
    assert changed_tests_after("git reset -q --hard HEAD~") == []
    assert changed_tests_after("git branch -f main side") == [] and run.status()["base"]["behind"] == 1
    assert changed_tests_after("git merge -q main") == ["deleted"] and run.status()["base"]["behind"] == 0
