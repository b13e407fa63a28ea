"""`conductor ship`, as a user meets it. tests/workspace/test_assembly.py has more kinds of history."""

import signal

import pytest

from conductor import Refusal, Run
from tests.harness import is_alive, until_released, wait_for
from tests.morning.conftest import OBEYS

SHIP = "ship/plan"
LOGGED = 'git rev-parse "HEAD^{tree}" >> "$OUT/checked"'


def plan(morning, *tasks, **settings):
    morning.plan(*tasks, workspace="worktree", **settings)


def writes(task_id, **keys):
    return {"id": task_id, "run": f"echo {task_id} > {task_id}.txt", **keys}


def files(morning, commit=SHIP):
    return sorted(set(morning.git("ls-tree", "--name-only", commit).split()) - {"README", "shared.txt"})


def summary(shipped):
    return [(commit["task_id"], *commit["folded"]) for commit in shipped["commits"]]


def branches(morning):
    return morning.git("branch", "--format=%(refname:short)").split()


def test_after_revise_sync_and_revert_each_kept_task_is_one_commit_on_the_newest_base(morning):
    plan(
        morning,
        {"id": "a", "prompt": "DO: sed -i.old s/one/ours/ shared.txt && rm shared.txt.old && musician followup Tidy"},
        writes("b", needs="a"),
        {"id": "c", "run": 'mkdir "$OUT/once" && echo c > c.txt', "needs": "b", "corrections": 0},
        check=LOGGED,
    )
    (morning.out / "mend-followup-1").write_text("echo tidied > a.txt")
    morning.start()
    morning.conductor("revise", "a", "DO: echo revised > a.txt")
    morning.start()
    morning.commit("shared.txt", "theirs\ntwo\nthree\n")
    (morning.out / "mend-sync-1").write_text("printf 'ours and theirs\\ntwo\\nthree\\n' > shared.txt")
    morning.conductor("sync")
    morning.start()
    morning.conductor("revert", "c")
    morning.commit("later.txt", "after the sync\n")
    tip, sessions = morning.git("rev-parse", "conductor/plan"), morning.lines("sessions")

    shipped = morning.json("ship")

    assert summary(shipped) == [("a", "followup-1", "a-revision-1"), ("b",)]
    assert "Reverted, and so gone: c" in shipped["notes"]
    commits = morning.git("rev-list", "--reverse", f"main..{SHIP}").split()
    assert commits == [commit["commit"] for commit in shipped["commits"]]
    assert morning.git("rev-parse", f"{SHIP}~2") == morning.git("rev-parse", "main")
    assert [files(morning, commit) for commit in commits] == [["a.txt", "later.txt"], ["a.txt", "b.txt", "later.txt"]]
    assert morning.landed("shared.txt", commits[0]) == "ours and theirs\ntwo\nthree"
    assert {morning.git("rev-parse", f"{commit}^{{tree}}") for commit in commits} <= set(morning.lines("checked"))
    assert (morning.git("rev-parse", "conductor/plan"), morning.lines("sessions")) == (tip, sessions)

    tree = morning.git("rev-parse", f"{SHIP}^{{tree}}")
    morning.lose_database()
    morning.start(expect=1)
    assert summary(morning.json("ship")) == summary(shipped)
    assert morning.git("rev-parse", f"{SHIP}^{{tree}}") == tree


def test_without_leaves_out_all_that_needs_the_task_and_ticks_only_what_is_kept(morning):
    morning.commit("TODO.md", "- [ ] DO: echo 1 > one.txt\n- [ ] DO: echo 2 > two.txt\n- [ ] DO: echo 3 > three.txt\n")
    morning.write("conductor.toml", f"agent = 'obeys'\n[agents.obeys]\ncommand = '''{OBEYS['command']}'''\n")
    morning.start(plan="TODO.md")
    first, second, third = morning.landings(branches(morning)[0])
    morning.conductor("add", "DO: echo 4 > four.txt", "--id", "four")
    morning.start(plan="TODO.md")

    shipped = morning.json("ship", "--without", second, "--branch", "part")

    assert (summary(shipped), shipped["left_out"]) == ([(first,), ("four",)], [second, third])
    assert f"Left out, since they need what is left out: {third}" in shipped["notes"]
    assert files(morning, "part") == ["TODO.md", "four.txt", "one.txt"]
    assert [line[:5] for line in morning.landed("TODO.md", "part").splitlines()] == ["- [x]", "- [ ]", "- [ ]"]


def test_trees_that_have_passed_are_not_checked_again_and_only_an_untouched_branch_is_replaced(morning):
    plan(morning, writes("a"), writes("b", needs="a"), check=LOGGED)
    assert "conductor ship" in morning.start().stdout
    assert "conductor ship" in morning.conductor("report").stdout
    checked = morning.lines("checked")

    assert "ship/plan has 2 commits on main" in morning.conductor("ship").stdout
    assert morning.lines("checked") == checked
    assert morning.git("diff", SHIP, "conductor/plan") == ""
    assert summary(morning.json("ship", "--without", "b")) == [("a",)]

    morning.git("switch", "-q", SHIP)
    assert "checked out" in morning.conductor("ship", expect=2).stderr
    morning.commit("mine.txt", "by hand\n")
    morning.git("switch", "-q", "main")
    assert "has been changed since" in morning.conductor("ship", expect=2).stderr
    assert files(morning) == ["a.txt", "mine.txt"]
    for flags, cure in [
        (["--branch", "main"], "this run did not ship it"),
        (["--branch", "conductor/plan"], "runs' own branches"),
        (["--branch", "ship"], "beside the branch ship/plan"),
        (["--branch", "a..b"], "does not allow"),
        (["--branch", "new", "--without", "nobody"], "there is no task 'nobody'"),
        (["--branch", "new", "--without", "a"], "without a, b there is nothing to ship"),
        (["--branch", "new", "--base", "nowhere"], "is not a commit"),
    ]:
        assert cure in morning.conductor("ship", *flags, expect=2).stderr
    assert branches(morning) == ["conductor/plan", "main", SHIP]


def test_a_change_that_does_not_apply_or_a_check_that_fails_names_the_task_and_leaves_no_branch(morning):
    tasks = [writes("a", phase=0), writes("b", phase=1), {"id": "c", "run": "echo c >> a.txt", "phase": 2}]
    plan(morning, *tasks, check="test ! -e b.txt || test -e a.txt\ntest ! -e broken")
    morning.start()

    said = morning.conductor("ship", "--without", "a", expect=1).stderr
    assert "The change of c does not apply in a.txt without the work of a" in said and "--without c" in said
    said = morning.conductor("ship", "--without", "a", "--without", "c", expect=1).stderr
    assert "The plan's check fails at b.\nIt probably needs the work of a" in said
    morning.commit("broken", "")
    assert "fails on main itself" in morning.conductor("ship", expect=1).stderr
    morning.commit("b.txt", "theirs\n")
    morning.start("--set", "name=other", "--set", "workspace=shared", "--set", "check=true")
    said = morning.conductor("ship", "--run", "plan", expect=1).stderr
    assert "The work of b conflicts with what main has gained in b.txt" in said
    assert "`conductor sync --start --run plan`" in said
    assert branches(morning) == ["conductor/plan", "main"]


def test_a_kept_tasks_own_check_counts_if_shipping_breaks_it(morning):
    plan(morning, writes("a", phase=0), writes("b", phase=1, check="test -e a.txt"))
    morning.start()
    assert "The check of b fails on the tip" in morning.conductor("ship", "--without", "a", expect=1).stderr


def test_folding_follows_the_checks(morning):
    """The revision needs b, so it cannot go into a. The sync's mend is needed by a, so it must."""
    check = "test ! -e uses-b || test -e b.txt\ntest ! -e a.txt || test ! -e rule || test -e obeyed"
    plan(morning, writes("a"), writes("b", needs="a"), check=check, rechecks=0)
    morning.start()
    morning.conductor("revise", "a", "DO: touch uses-b")
    morning.start()
    morning.commit("rule", "")
    (morning.out / "mend-sync-1").write_text("touch obeyed")
    morning.conductor("sync")
    morning.start()

    assert summary(morning.json("ship")) == [("a", "sync-1"), ("b",), ("a-revision-1",)]
    assert morning.git("diff", SHIP, "conductor/plan") == ""


def test_red_work_ships_as_it_landed_and_a_flaky_check_is_run_again(morning):
    flaky = 'if [ -e moved ] && [ -e b.txt ] && mkdir "$OUT/once"; then false; fi'
    plan(morning, writes("a", expect_red=True), writes("b", needs="a"), check=[flaky, "test ! -e a.txt -o -e b.txt"])
    morning.start()
    morning.commit("moved", "")

    assert summary(morning.json("ship")) == [("a",), ("b",)]
    assert (morning.out / "once").exists()
    notes = morning.git("log", "--format=<%(trailers:key=Conductor-Note,valueonly,separator=)>", f"main..{SHIP}")
    assert notes.split() == ["<>", "<unverified>"]


def test_a_persons_commit_is_kept_and_every_commit_is_signed_and_holds_no_secret(morning):
    secret = morning.env["DEPLOY_TOKEN"] = "s3cr3t-Value-0123456789"
    plan(morning, writes("a"))
    morning.start()
    morning.git("switch", "-q", "conductor/plan")
    morning.write("mine.txt", "by hand\n")
    morning.git("add", "mine.txt")
    morning.git("commit", "-qm", f"Try it with {secret}", "--author", "Other <other@example.com>")
    morning.git("switch", "-q", "main")
    signer = morning.out / "signer"
    signer.write_text(
        "#!/bin/sh\ncat > /dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\n"
        "printf -- '-----BEGIN PGP SIGNATURE-----\\n\\nsigned\\n-----END PGP SIGNATURE-----\\n'\n"
    )
    signer.chmod(0o755)
    morning.git("config", "gpg.program", str(signer))
    morning.git("config", "commit.gpgsign", "true")

    said = morning.conductor("ship").stdout

    raw = morning.git("log", "--format=raw", f"main..{SHIP}")
    assert "Kept, though no task made them: commit" in said and files(morning) == ["a.txt", "mine.txt"]
    assert raw.count("\ngpgsig ") == 2 and "author Other <other@example.com>" in raw
    assert secret not in raw + said and "Try it with [secret DEPLOY_TOKEN]" in raw


def test_it_ships_beside_a_daemon_at_work_and_outlives_its_death(morning):
    held = f'if [ -e moved ]; then echo $$ >> "$OUT/held"; {until_released("check")}; fi'
    plan(morning, writes("a"), {"id": "slow", "run": until_released(), "needs": "a"}, check=held)
    daemon = morning.launch()
    morning.wait_state("slow", "working")
    run = Run.open(db=morning.db)
    assert "Not finished in the run: slow" in run.ship(branch="early")["notes"]
    with pytest.raises(Refusal, match="slow has landed no change"):
        run.ship("slow")

    morning.commit("moved", "")
    withdrawn = morning.spawn("conductor", "ship", "--branch", "withdrawn")
    [check] = morning.wait_lines("held")
    wait_for(lambda: "checking commit 1 of 1 from scratch: a" in withdrawn.log.read_text(), "word of the check")
    withdrawn.send_signal(signal.SIGTERM)
    morning.finish(withdrawn, expect=130)
    wait_for(lambda: not is_alive(check), "the daemon to end the check")

    ship = morning.spawn("conductor", "ship")
    morning.wait_lines("held", 2)
    morning.kill(daemon)
    morning.release("check")

    morning.finish(ship)
    assert files(morning) == ["a.txt", "moved"] and len(morning.lines("held")) == 2
    assert branches(morning) == ["conductor/plan", "early", "main", SHIP]


def test_an_interrupted_ship_is_withdrawn_and_a_start_that_was_asked_for_meanwhile_follows(morning):
    plan(morning, writes("a"), check='if [ -e moved ]; then echo $$ >> "$OUT/held"; sleep 600; fi')
    morning.start()
    morning.commit("moved", "")
    ship = morning.spawn("conductor", "ship")
    morning.wait_lines("held")
    assert "No daemon is up" in morning.conductor("add", "DO: touch one").stdout
    adding = morning.spawn("conductor", "add", "DO: touch two", "--start")
    wait_for(lambda: morning.sql("SELECT 1 FROM orchestration_tasks WHERE task_id = 'added-2'"), "the task")

    ship.send_signal(signal.SIGTERM)

    morning.finish(ship, expect=130)
    morning.finish(adding)
    wait_for(lambda: not morning.processes(), "the check and the run to end")
    assert morning.task("added-2") == "complete"
    assert branches(morning) == ["conductor/plan", "main"]


def test_the_shared_workspace_has_nothing_to_ship(project):
    project.plan(writes("a"))
    project.start()
    assert "shared workspace" in project.conductor("ship", expect=2).stderr
