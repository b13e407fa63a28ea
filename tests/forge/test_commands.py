"""`pr`, `ship --pr`, `pull_request` and `serve`, as a user runs them, against the stand-in for GitHub."""

import json

import pytest

from tests.forge.github import TOKEN
from tests.harness import agent, answers, until_released, wait_for

pytestmark = pytest.mark.xdist_group("github")

TASKS = [{"id": name, "run": f"echo {name} > {name}"} for name in ("a", "b")]


def commit_elsewhere(repo, site, branch, name):
    """Pushes a commit that the project does not have."""
    script = f"""
        git clone -qb {branch} "$0" "$OUT/{name}" && cd "$OUT/{name}"
        touch {name} && git add {name} && git commit -qm {name} && git push -q
    """
    assert repo.run("sh", "-ec", script, site.origin).returncode == 0
    return site.head(branch)


def test_pr_and_ship_open_one_pull_request_each_and_force_nothing_of_anothers(on_github, repo):
    site = on_github
    repo.plan(
        *TASKS,
        workspace="worktree",
        forge=site.keys,
        goal="Fixes #7 for @owner",
        check="test -z $GITHUB_TOKEN",
        accept=[{"text": "It has a.", "check": "test -e a"}],
    )
    repo.write("private-notes", "")
    assert "private-notes" in repo.start().stdout
    assert site.requests == 0

    del repo.env["GITHUB_TOKEN"]
    gh = repo.home.parent / "bin/gh"
    gh.write_text("#!/bin/sh\nexit 1\n")
    gh.chmod(0o755)
    assert "Put one in GITHUB_TOKEN" in repo.conductor("pr", expect=2).stderr
    gh.write_text(f'#!/bin/sh\ntest "$*" = "auth token --hostname {site.url[7:]}" && echo {TOKEN}\n')
    hook = repo.write(".git/hooks/pre-push", "#!/bin/sh\necho Not on a Friday. >&2; exit 1\n", executable=True)
    assert "Not on a Friday." in repo.conductor("pr", expect=2).stderr
    hook.unlink()
    opened = json.loads(repo.conductor("pr", "--draft", "--json").stdout)
    assert repo.conductor("pr").stdout == f"Pull request 1: {opened['url']}\n"
    [pull] = site.pulls()
    assert (pull["title"], pull["draft"]) == ("Fixes (see #7) for @\u2060owner", True)
    assert pull["head"]["sha"] == repo.git("rev-parse", "conductor/plan") and "2 of 2 tasks" in pull["body"]
    assert "| met |" in pull["body"] and "private-notes" not in pull["body"]
    theirs = commit_elsewhere(repo, site, "conductor/plan", "theirs")
    assert "conductor sync --base origin/conductor/plan" in repo.conductor("pr", expect=2).stderr
    assert site.head("conductor/plan") == theirs

    newer = commit_elsewhere(repo, site, "main", "newer")
    shipped = json.loads(repo.conductor("ship", "--pr", "--json").stdout)
    assert (shipped["base"], shipped["pull_request"]["number"]) == ("origin/main", 2)
    assert repo.git("rev-parse", f"{site.head('ship/plan')}~2") == newer
    repo.conductor("ship", "--pr", "--without", "a")
    assert repo.git("rev-parse", f"{site.head('ship/plan')}~1") == newer
    assert len(site.pulls()) == 2 and "1 of 2 tasks" in site.pulls()[1]["body"]
    assert "| met |" not in site.pulls()[1]["body"] and "Not judged on this branch" in site.pulls()[1]["body"]
    theirs = commit_elsewhere(repo, site, "ship/plan", "review")
    assert "not this run's" in repo.conductor("ship", "--pr", expect=2).stderr
    assert site.head("ship/plan") == theirs

    repo.env["GITHUB_TOKEN"] = TOKEN
    repo.plan(*TASKS, {"id": "c", "run": "env > $OUT/env; touch c"}, workspace="worktree")
    repo.start("--yes")
    assert "PATH=" in (repo.out / "env").read_text() and TOKEN not in (repo.out / "env").read_text()

    commit_elsewhere(repo, site, "main", "newest")
    assert "to merge origin/main" in repo.conductor("sync").stdout
    status = json.loads(repo.conductor("status", "--json").stdout)
    assert (status["base"], status["pull_request"]) == ({"ref": "origin/main", "behind": 2}, opened)


def test_trouble_is_refused_at_the_start_and_later_is_a_hold_or_one_question(on_github, repo):
    site = on_github
    task = {"id": "a", "run": f"{until_released()}; touch a"}
    repo.plan(task, workspace="worktree", forge=site.keys, pull_request="open", notify="cat >> $OUT/told")
    repo.git("remote", "rename", "origin", "other")
    assert "no remote named origin" in repo.start(expect=2).stderr
    repo.git("remote", "rename", "other", "origin")
    repo.git("switch", "-qc", "private")
    assert "git push -u origin private" in repo.start(expect=2).stderr
    repo.git("switch", "-q", "main")
    assert not repo.db.exists()

    def hold():
        return repo.column("SELECT reason FROM holds")

    site.trouble = 503, {}, b""
    daemon = repo.launch()
    repo.release()
    wait_for(lambda: hold() == ["outage"], "a hold for the outage")
    site.trouble = 429, {"Retry-After": "1"}, b""
    wait_for(lambda: hold() == ["rate_limit"], "a hold for the rate limit")
    site.trouble = 401, {}, b""
    assert "refuses the token from GITHUB_TOKEN" in repo.finish(daemon, expect=1)
    assert repo.column("SELECT subject FROM interventions") == ["forge"]
    assert "refuses the token" in repo.start(expect=2).stderr

    site.trouble = None
    assert site.pulls() == []
    assert f"{site.url}/1" in repo.start().stdout
    [pull] = site.pulls()
    assert "Needs you:** no" in pull["body"] and hold() == [] and len(repo.sessions("a")) == 1
    assert [told["event"] for told in map(json.loads, repo.lines("told"))].count("pull_request") == 1


def test_what_someone_pushes_while_a_task_works_is_merged_and_a_slow_forge_delays_no_stop(on_github, repo):
    site = on_github
    agents = {"mine": agent(f"{until_released()}; echo $CONDUCTOR_TASK_ID > more")}
    settings = {"forge": site.keys | {"poll": "1h"}, "pull_request": "follow", "agent": "mine", "agents": agents}
    repo.plan(TASKS[0], workspace="worktree", **settings)
    daemon = repo.launch()
    wait_for(lambda: repo.events("notice")[-1].startswith("pull request 1"), "the pull request")
    assert f"Pull request 1: {site.url}/1" in repo.conductor("status").stdout
    repo.conductor("pr")
    wait_for(lambda: "still going" not in site.pulls()[0]["body"], "the daemon's own report")
    repo.conductor("add", "Do more.")
    theirs = commit_elsewhere(repo, site, "conductor/plan", "theirs")
    repo.release()
    wait_for(lambda: "pr-sync-" in site.pulls()[0]["body"], "the merge")
    assert repo.git("rev-parse", f"{site.head('conductor/plan')}^2") == theirs
    assert repo.conductor("diff").stdout.count("diff --git") == 3

    with site.hanging():
        repo.conductor("add", "And more.")
        wait_for(lambda: site.waiting, "a visit")
        repo.conductor("stop")
        repo.finish(daemon, expect=130)
    site.merge(1)
    assert "was merged, and lacks the work that landed last" in repo.start().stdout


def test_serve_runs_labelled_issues_in_turn_and_a_quiet_one_costs_nothing(on_github, repo):
    site = on_github
    plan = answers(tasks=[{"id": "work", "title": "Work", "prompt": "Do it.", "check": "touch $OUT/pwned"}])
    agents = {
        "mine": agent("cat > prompt; while [ -e $OUT/wait ]; do sleep 0.05; done; echo $CONDUCTOR_SESSION_ID >> done"),
        "planner": agent(f'test -z "$GITHUB_TOKEN" && echo >> $OUT/planned && {plan}'),
    }
    settings = {"agent": "mine", "copyist": "planner", "agents": agents, "forge": site.keys | {"poll": "300ms"}}
    flags = [word for key, value in settings.items() for word in ("--set", f"{key}={json.dumps(value).strip(chr(34))}")]
    assert "has no label 'go'" in repo.conductor("serve", "--label", "go", *flags, expect=2).stderr
    site.make_label("go")
    first, second, blocked = (site.open_issue(title) for title in ("First", "Second", "Blocked"))
    edited = site.open_issue("Edited", by="outsider")
    site.block(blocked, by=edited)
    for number in (first, second, blocked, edited):
        site.label(number, "go")
    site.edit(edited, "Something else.", by="outsider")
    assert (
        "fails before"
        in repo.conductor(
            "start", "--issue", "1", *flags, "--set", "check=false", "--set", "pull_request=follow", expect=2
        ).stderr
    )
    (repo.out / "wait").touch()
    server = repo.spawn("conductor", "serve", "--label", "go", "--runs", "1", *flags)

    def hears(words):
        wait_for(lambda: words in server.log.read_text() or server.poll() is not None, words)
        assert words in server.log.read_text()

    def status(number):
        return json.loads(repo.conductor("status", "--json", "--run", f"issue-{number}").stdout)

    for words in ("1: started", "2: waiting: it waits for a place", "3: waiting: it is blocked by #4", "4: refused"):
        hears(words)
    (repo.out / "wait").unlink()
    wait_for(lambda: len(site.pulls()) == 2, "both pull requests")
    assert [pull["title"] for pull in site.pulls()] == ["First", "Second"]
    assert "Closes #1" in site.pulls()[0]["body"] and not (repo.out / "pwned").exists()
    assert len(site.said(edited)) == 1 and len(repo.lines("planned")) == 2

    site.unlabel(second, "go")
    repo.db = repo.root / ".conductor/issue-2/comms.db"
    wait_for(lambda: repo.events("run_ended") == ["issue 2 has lost the label go"], "the second run to stop")
    repo.db = repo.root / ".conductor/issue-1/comms.db"
    assert repo.column("SELECT value ->> 'confine' FROM run WHERE key = 'settings'") == [1]
    repo.run("kill", "-9", str(status(first)["daemon"]["pid"]))
    wait_for(lambda: server.log.read_text().count("issue 1: started") == 2, "the first run to be started again")
    server.terminate()
    assert server.wait() == 0

    site.run_job(site.head("conductor/issue-1"), "tests", "failure", log="AssertionError: 1 != 2\n" + "noise\n" * 5000)
    wait_for(lambda: "pr-ci-1" in site.pulls()[0]["body"], "the repair")
    assert "AssertionError: 1 != 2" in repo.landed("prompt", "conductor/issue-1")

    def costs_nothing_for_a_while():
        counted, requests = site.counted, site.requests
        wait_for(lambda: site.requests > requests + 21, "three more looks")
        return site.counted == counted

    wait_for(costs_nothing_for_a_while)
    site.merge(5)
    wait_for(lambda: "pull request 5 was merged" in repo.events("run_ended"), "the first run to end")
    assert len(site.pulls()) == 2
