"""What only a cluster has: nodes, their resources, and their loss."""

import json
import re
from unittest.mock import patch

import pytest

from tests.harness import agent, is_alive, until_released, wait_for
from tests.views.browser import Site

pytestmark = [pytest.mark.ray, pytest.mark.xdist_group("ray")]


def on(node):
    return {"resources": {f"at_{node}": 1}}


def saved(repo, path):
    """The file in any work that has come home."""
    refs = repo.git("for-each-ref", "--format=%(refname)", "refs/conductor").split()
    return next((shown.stdout for ref in refs if (shown := repo.run("git", "show", f"{ref}:{path}")).stdout), None)


def test_a_run_outlives_its_daemon_and_ends_on_a_verified_branch_with_nothing_run_twice(cluster, repo):
    repo.env["DAEMONS_SECRET"] = "hunter2"
    script = 'echo {0} >> "$OUT/ran"; {1}; echo "$NODE $DAEMONS_SECRET" > {0}; musician done Did; touch "$OUT/{0}.done"'
    repo.plan(
        {"id": "a", "run": script.format("a", until_released("a")), **on("head")},
        {"id": "b", "run": script.format("b", until_released("b")), "check": "test -s a -a -s b", **on("second")},
        workspace="worktree",
        check="test -e README",
        grace="1m",  # the script goes on after `musician done`
    )
    daemon = repo.launch("--ray", cluster.address)
    repo.wait_lines("ran", 2)
    repo.kill(daemon)
    wait_for(lambda: not repo.processes(), "the daemon's link to Ray to end")
    repo.release("a")
    wait_for((repo.out / "a.done").exists)
    assert f"--ray {cluster.address}" in repo.start(expect=2).stderr

    daemon = repo.launch("--ray", cluster.address)
    repo.wait_state("a", "complete")
    repo.release("b")
    assert "all verified" in repo.finish(daemon)
    assert (sorted(repo.lines("ran")), repo.landings()) == (["a", "b"], ["a", "b"])
    assert (repo.landed("a"), repo.landed("b")) == ("head", "second")
    assert (repo.sessions("a", column="host"), repo.sessions("b", column="host")) == (["head"], ["second"])
    assert set(repo.column("SELECT host FROM sessions WHERE role = 'check'")) <= {"head", "second"}
    assert repo.messages("a", "completion") == ["Did"]
    wait_for(lambda: not repo.processes() and not cluster.session_folders(), "the nodes to clear up")


def test_status_names_what_no_node_has_and_stop_needs_no_daemon_and_keeps_the_work(cluster, repo):
    repo.plan(
        {"id": "greedy", "run": "true", "resources": {"GPU": 2}},
        {"id": "busy", "run": 'echo half | tee half; echo $$ > "$OUT/pid"; exec sleep 600'},
        workspace="worktree",
    )
    daemon = repo.launch("--ray", cluster.address)
    (pid,) = repo.wait_lines("pid")
    wait_for(lambda: repo.sql("SELECT 1 FROM sessions WHERE waiting LIKE '%GPU'"))
    assert "no node has 1 CPU, 2 GPU" in repo.conductor("status").stdout
    assert "no node has 1 CPU, 2 GPU" in json.dumps(json.loads(repo.conductor("status", "--json").stdout))
    site = Site(repo)
    wait_for(lambda: re.search(r"musician on (head|second): half", site.get("/")), "the page to name the node")
    assert "no node has 1 CPU, 2 GPU" in site.get("/")
    assert re.search(r'(?s)on (head|second).*<pre class="output">half', site.get("/task/log", id="busy"))
    repo.kill(daemon)
    repo.conductor("stop")
    assert not is_alive(pid) and saved(repo, "half") == "half\n"
    assert "<code>half</code>" in site.get("/task/diff", id="busy")
    assert not repo.sql("SELECT * FROM failures")


def test_a_wrong_token_another_ray_and_a_missing_agent_are_each_named_before_anything_is_made(cluster, repo):
    def refusal(**env):
        with patch.dict(repo.env, env):
            return repo.start("--ray", cluster.address, expect=2).stderr

    repo.plan({"id": "a", "prompt": "Do it."}, agent="claude", advisor="none", repetiteur="none")
    assert "RAY_AUTH_MODE=token" in refusal(RAY_AUTH_TOKEN="0" * 64)
    older = repo.write("older/sitecustomize.py", "import ray; ray.__version__ = '2.0.1'").parent
    said = refusal(PYTHONPATH=str(older))
    assert "2.0.1" in said and "Install the same Ray" in said
    said = refusal()
    assert "node head: claude" in said and "node second: claude" in said
    assert not (repo.root / ".conductor").exists()


def test_the_task_of_a_killed_node_goes_on_elsewhere_from_its_saved_work_and_lands_once(cluster, repo):
    script = f"echo $NODE >> $CONDUCTOR_TASK_ID; {until_released()}"
    tasks = [{"id": name, "prompt": "Do it."} for name in "ab"]  # what a `run` task wrote would be taken back
    repo.plan(*tasks, agents={"w": agent(script)}, agent="w", stale_after="32s", resources={"one_each": 1})
    daemon = repo.launch("--ray", cluster.address)
    wait_for(lambda: saved(repo, "a") and saved(repo, "b"), "work to come home")
    moved, stayed = "ab" if saved(repo, "a") == "second\n" else "ba"
    cluster.nodes["second"].kill()
    repo.release()
    repo.finish(daemon)
    assert sorted(repo.landings()) == ["a", "b"]
    assert (repo.landed(moved), repo.landed(stayed)) == ("second\nhead", "head")
    assert (repo.failures(moved, "response"), repo.failures(stayed)) == (["relaunch"], [])
    assert "on node second was lost" in repo.failures(moved, "evidence")[0]
