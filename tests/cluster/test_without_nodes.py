"""What needs no cluster: refusals, and what home makes of a node's news."""

import sys
from contextlib import closing
from importlib.metadata import version

import pytest

from conductor.cluster.home import preflight
from conductor.cluster.letters import Gone, Unreachable
from conductor.cluster.node.work import commits_in
from conductor.installation import DISTRIBUTION
from conductor.plan.loading import load_plan
from conductor.plan.options import Options
from conductor.store import relayed, schema
from conductor.store.relayed import Report
from musician.protocol import connect
from tests.cluster.nodes import free_port
from tests.harness import agent

TASK = {"id": "a", "run": "true"}
WITHOUT_RAY = "import sys; sys.modules['ray'] = None; from conductor.cli.main import main; main()"


@pytest.mark.parametrize(
    ("task", "settings", "words"),
    [
        (TASK, {"workspace": "shared"}, "`workspace: worktree`"),
        ({"id": "a", "external": True}, {}, "task 'a' is `external`"),
        ({"id": "a", "run": 'sqlite3 "$CONDUCTOR_DB" .tables'}, {}, "task 'a' uses raw SQL"),
        (
            {"id": "a", "prompt": "Do it."},
            {"agent": "raw", "agents": {"raw": agent("true", claims=True)}},
            "'raw' uses",
        ),
        ({"id": "a", "prompt": "Do it."}, {"agent": "claude"}, "the advisor runs on this machine, which lacks claude"),
    ],
)
def test_a_plan_that_cannot_run_on_a_cluster_is_refused(repo, task, settings, words):
    repo.plan(task, **{"workspace": "worktree", **settings})
    assert words in repo.start("--ray", f"127.0.0.1:{free_port()}", expect=2).stderr
    assert not (repo.root / ".conductor").exists()


def test_a_project_with_lfs_files_is_refused(project):
    project.init_git({"art/.gitattributes": "*.psd filter=lfs -text\n"}).plan(TASK, workspace="worktree")
    assert "Git LFS" in project.start("--ray", f"127.0.0.1:{free_port()}", expect=2).stderr


@pytest.mark.usefixtures("ray_installed")
def test_a_wrong_address_is_refused_at_once(repo):
    repo.plan(TASK, workspace="worktree")
    assert "out of reach" in repo.start("--ray", f"127.0.0.1:{free_port()}", expect=2).stderr
    assert "HOST:PORT" in repo.start("--ray", "ray://127.0.0.1:1", expect=2).stderr


def test_only_the_flag_needs_ray(repo):
    repo.plan(TASK, workspace="worktree")
    start = ("python", "-c", WITHOUT_RAY, "start", "plan.yaml")
    refused = repo.run(*start, "--ray", f"127.0.0.1:{free_port()}")
    assert refused.returncode == 2 and "pip install 'ray" in refused.stderr
    assert repo.run(*start).returncode == 0


def test_a_node_is_told_what_it_lacks(repo, monkeypatch):
    repo.plan(TASK, workspace="worktree")
    plan = load_plan(repo.root / "plan.yaml", repo.root, Options())

    def problems(**found):
        return list(preflight.problems_of({"name": "far", "python": sys.executable, "resources": {}, **found}, plan))

    assert problems(version=version(DISTRIBUTION), **preflight.look_around({})) == []
    assert "node far has Conductor 0.0.1. Install" in problems(version="0.0.1")[0]
    assert "node far lacks Conductor" in problems(broken="PackageNotFoundError: conductor")[0]
    monkeypatch.setenv("PATH", str(repo.out))
    assert "node far: Git is missing" in problems(**preflight.look_around({}))[0]


@pytest.mark.usefixtures("ray_installed")
def test_an_actor_that_ray_ended_for_want_of_memory_is_gone_and_one_out_of_reach_is_not():
    from ray.exceptions import ActorUnavailableError, OutOfMemoryError

    from conductor.cluster.home.gateway import _translated

    assert isinstance(_translated(OutOfMemoryError("95% is in use")), Gone)
    assert isinstance(_translated(ActorUnavailableError("no answer", None)), Unreachable)


def test_a_node_knows_which_commits_it_has_also_after_git_has_packed_its_refs(repo):
    repo.git("branch", "checkout")
    repo.git("pack-refs", "--all")
    assert commits_in(repo.root) == [repo.git("rev-parse", "HEAD")]
    assert commits_in(repo.root / "not-yet-made") == []


@pytest.fixture
def db(tmp_path):
    """The session `new` owns the task `a`."""
    schema.create(tmp_path / "comms.db")
    with closing(connect(tmp_path / "comms.db")) as db:
        db.execute("INSERT INTO sessions (session_id, task_id, role, pid) VALUES ('new', 'a', 'musician', 1)")
        db.execute(
            """INSERT INTO orchestration_tasks (task_id, state, session_id, position, stamp)
               VALUES ('a', 'working', 'new', 0, 1)"""
        )
        yield db


def news(state, message_type):
    reports = [Report(1, state, None, 0, None, None), Report(2, None, None, None, message_type, "Words")]
    return 1, 1, reports  # with its pid and its count of heartbeats


def seen(db):
    query = "SELECT state, beats, (SELECT count(*) FROM orchestration_messages) FROM orchestration_tasks"
    return db.execute(f"{query} WHERE task_id = 'a'").fetchone()


def test_news_that_arrives_twice_counts_once(db):
    relayed.take(db, "a", "new", *news("needs_review", "review_request"))
    db.execute("UPDATE orchestration_tasks SET state = 'review_approved', stamp = 2 WHERE task_id = 'a'")
    relayed.take(db, "a", "new", *news("needs_review", "review_request"))
    assert seen(db) == ("review_approved", 1, 1)


def test_a_node_that_comes_back_cannot_report_on_a_task_that_has_moved_on(db):
    relayed.take(db, "a", "old", *news("complete", "completion"))
    assert seen(db) == ("working", 0, 0)
    relayed.take(db, "a", "new", *news("complete", "completion"))
    assert seen(db) == ("verifying", 1, 1)
