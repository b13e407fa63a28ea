import json
import shutil
import subprocess

import pytest
from click.testing import CliRunner

from conductor.cli.doctor import doctor
from conductor.cli.init import init
from conductor.plan.loading import load_plan
from conductor.refusal import Refusal


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """The whole PATH. It starts with git and no agent."""
    for name in ("bin", "project"):
        (tmp_path / name).mkdir()
    (tmp_path / "bin" / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    for name in ("HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "project")
    subprocess.run(["git", "init", "--quiet"], check=True)
    return tmp_path / "bin"


@pytest.fixture
def project(tmp_path):
    return tmp_path / "project"


def install_claude(programs, logged_in):
    status = json.dumps({"loggedIn": logged_in, "authMethod": "claude.ai"})
    (programs / "claude").write_text(f"#!/bin/sh\n[ $1 = auth ] && echo '{status}' || echo '1.2.3 (Claude Code)'\n")
    (programs / "claude").chmod(0o755)


def examine(*arguments):
    result = CliRunner().invoke(doctor, ["--json", *arguments], catch_exceptions=False)
    return result.exit_code, {check["name"]: check for check in json.loads(result.output)["checks"]}


def test_doctor_only_warns_of_agents_that_nobody_asked_for_and_leaves_nothing_behind(programs, project):
    install_claude(programs, logged_in=True)
    status, checks = examine()
    assert status == 0
    assert checks["claude"]["status"] == "ok"
    assert checks["claude"]["message"] == "1.2.3, logged in; paid for by your Claude subscription"
    assert checks["codex"]["status"] == "warning"
    assert "npm install -g @openai/codex" in checks["codex"]["message"]
    assert [path.name for path in project.iterdir()] == [".git"]


def test_doctor_fails_on_an_agent_that_the_plan_uses(programs, project):
    install_claude(programs, logged_in=False)
    (project / "plan.yaml").write_text("{agents: {cheap: {type: claude}}, agent: cheap, tasks: [{id: a, prompt: Go}]}")
    status, checks = examine("plan.yaml")
    assert (status, checks["cheap"]["status"]) == (2, "problem")
    assert "claude auth login" in checks["cheap"]["message"]
    assert "codex" not in checks


@pytest.mark.parametrize(("version", "status"), [("1.19.5", "ok"), ("opencode v2.0.3", "warning")])
def test_an_opencode_that_runs_its_tools_outside_the_session_is_not_used(programs, version, status):
    (programs / "opencode").write_text(f"#!/bin/sh\necho {version}\n")
    (programs / "opencode").chmod(0o755)
    check = examine()[1]["opencode"]
    assert (check["status"], "opencode-ai@1." in check["message"]) == (status, status == "warning")


def test_an_agent_that_is_slow_to_answer_is_not_taken_for_a_missing_one(programs, monkeypatch):
    (programs / "claude").write_text("#!/bin/sh\nwhile :; do :; done\n")
    (programs / "claude").chmod(0o755)
    monkeypatch.setattr("conductor.agents.program._PATIENCE", 0.1)
    assert "too long" in examine()[1]["claude"]["message"]


def test_doctor_gives_the_cure_for_a_missing_git_and_an_unusable_folder(programs, tmp_path):
    (programs / "git").unlink()
    (tmp_path / "home").write_text("a file")
    result = CliRunner().invoke(doctor, catch_exceptions=False)
    git, folder = (line for line in result.output.splitlines() if line.startswith("problem"))
    assert result.exit_code == 2
    assert "Install git" in git
    assert "XDG_STATE_HOME" in folder


def test_init_writes_a_plan_that_loads_with_the_projects_commands_and_agents(programs, project):
    install_claude(programs, logged_in=True)
    (project / "package.json").write_text('{"scripts": {"test": "jest"}}')
    (project / "package-lock.json").write_text("{}")
    assert "conductor start plan.yaml" in CliRunner().invoke(init, catch_exceptions=False).output
    settings = load_plan(project / "plan.yaml", project).settings
    assert (settings.agent, settings.setup, settings.check) == (("claude",), ("npm ci",), ("npm test",))


def test_init_says_what_it_could_not_find():
    output = CliRunner().invoke(init, catch_exceptions=False).output
    assert "conductor doctor" in output
    assert "unverified" in output


@pytest.mark.parametrize(
    ("name", "reason"), [("plan.yaml", "exists already"), ("plan.toml", "YAML"), ("no/plan.yaml", "Cannot write")]
)
def test_init_refuses_a_path_that_will_not_do_and_overwrites_nothing(project, name, reason):
    (project / "plan.yaml").write_text("mine")
    with pytest.raises(Refusal, match=reason):
        CliRunner().invoke(init, [name], catch_exceptions=False)
    assert (project / "plan.yaml").read_text() == "mine"


def test_doctor_and_init_go_by_the_agent_and_the_check_in_the_config(programs, project):
    install_claude(programs, logged_in=True)
    (project / "package.json").write_text('{"scripts": {"test": "jest"}}')
    (project / "conductor.toml").write_text('agent = "mine"\ncheck = "make all"\nagents.mine.command = "./agent"\n')
    status, checks = examine()
    assert (status, checks["mine"]["status"], "codex" in checks) == (0, "ok", False)
    assert "mine (from your config)" in CliRunner().invoke(init, catch_exceptions=False).output
    settings = load_plan(project / "plan.yaml", project).settings
    assert (settings.agent, settings.setup, settings.check) == (("mine",), ("npm install",), ("make all",))
