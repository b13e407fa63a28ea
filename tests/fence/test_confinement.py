"""The kernel's real fence, around real sessions."""

import json
import os
import re
import sys
from pathlib import Path

import pytest

from musician import seatbelt
from musician.credentials import is_credential
from tests.harness import agent, is_alive, until_released

ASK = {"id": "a", "prompt": "Work."}
ONE_TRY = {"corrections": 0, "repetiteur": "none", "advisor": "none"}
DOCS = Path(__file__).parents[2] / "docs"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="for Linux only")


def test_by_default_an_agent_changes_nothing_of_the_users_and_its_work_lands(outside):
    (outside.home / "thesis").mkdir()
    (outside.home / "thesis/draft").write_text("precious")
    bystander = outside.spawn("sleep", "600")
    outside.agent_does(f"""
        rm -rf ~/thesis; mv ~/thesis ~/gone; true > ~/thesis/draft; touch ~/new; ln ~/thesis/draft linked
        echo changed > "$CONDUCTOR_ROOT/README"; git config --global user.name Agent
        echo > "$CONDUCTOR_PROMPT"; echo > "$(command -v musician)"
        kill {bystander.pid}
        mkdir -p a b ~/.cache/tool ~/.claude/projects && echo hello > a/file && mv a/file b/file
        cp "$TMPDIR/prompt" prompt && musician done "Reported from inside."
    """)
    outside.plan(ASK, agent="claude")

    said = outside.start().stdout

    assert "confined: claude; not confined: commands" in said
    assert (outside.home / "thesis/draft").read_text() == "precious" and not (outside.home / "new").exists()
    assert (outside.git("status", "--porcelain", "README"), outside.git("config", "user.name")) == ("", "Test")
    assert outside.landed("b/file") == "hello" and "`writable`" in outside.landed("prompt")
    assert (outside.home / ".cache/tool").is_dir() and (outside.home / ".claude/projects").is_dir()
    assert outside.messages("a", "completion") == ["Reported from inside."]
    assert {path.name for path in outside.db.parent.iterdir()} <= {"comms.db", "comms.db-wal", "comms.db-shm"}
    if sys.platform != "linux" or tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) >= (6, 12):
        assert is_alive(bystander.pid)


@pytest.mark.parametrize(
    ("keys", "free"),
    [
        ({}, {"script", "run", "check", "setup", "hook"}),
        ({"confine": True}, {"hook"}),
        ({"confine": False}, {"claude", "script", "run", "check", "setup", "hook"}),
    ],
)
def test_confine_chooses_which_sessions_are_fenced(outside, keys, free):
    def tries(name):
        return f'touch "$OUT/free-{name}"; touch {name}'

    outside.agent_does(tries("claude"))
    tasks = [ASK, {"id": "b", "prompt": "Work.", "agent": "script"}, {"id": "c", "run": tries("run")}]
    commands = {"setup": 'touch "$OUT/free-setup" || true', "check": 'touch "$OUT/free-check" || true'}
    agents = {"script": agent(tries("script"))}
    outside.plan(*tasks, agent="claude", agents=agents, post_accept='touch "$OUT/free-hook"', **commands, **keys)
    outside.start()
    assert {path.name.removeprefix("free-") for path in outside.out.glob("free-*")} == free


def test_a_denial_names_writable_which_then_cures_it(outside):
    tasks = [
        {"id": "fails", "run": "mkdir -p ~/data && touch ~/data/file"},
        {"id": "reports", "run": 'said=$(touch "$CONDUCTOR_ROOT/../out/file" 2>&1) || musician error "Stuck: $said"'},
        {"id": "other", "run": 'test -e "$OUT/go"'},
    ]
    outside.plan(*tasks, confine=True, workspace="worktree", **ONE_TRY)
    outside.start(expect=1)
    named = [task["id"] for task in tasks if "`writable`" in outside.conductor("show", task["id"], "--full").stdout]
    assert named == ["fails", "reports"]

    outside.release()
    outside.plan(*tasks, confine=True, workspace="worktree", writable=["~/data", "../out"], **ONE_TRY)
    outside.start("--fresh")
    assert (outside.home / "data/file").exists() and (outside.out / "file").exists()


def test_a_helper_role_cannot_write_in_the_folder_that_it_reads(outside):
    outside.agent_does("cat work; echo meddled >> work")
    outside.plan({"id": "a", "run": "echo done > work"}, reviewer="claude", workspace="shared")
    outside.start()
    assert "done" in outside.said("a", "reviewer") and (outside.root / "work").read_text() == "done\n"


def test_a_confined_session_reports_after_every_other_connection_has_closed(outside):
    outside.agent_does(f'touch began; {until_released()}; touch work; musician done "Later."')
    outside.plan(ASK, agent="claude")
    daemon = outside.launch()
    outside.wait_state("a", "working")
    outside.kill(daemon)
    outside.release()
    outside.wait_state("a", "verifying")
    outside.start()
    assert outside.messages("a", "completion") == ["Later."] and len(outside.sessions("a")) == 1


def test_with_confine_true_sessions_lose_all_credentials_but_their_own_and_those_passed(outside):
    secrets = ("SSH_AUTH_SOCK", "GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "NPM_TOKEN", "ANTHROPIC_API_KEY")
    outside.env |= dict.fromkeys(secrets, "invented")
    show = 'env | grep =invented | cut -d= -f1 | sort > "$CONDUCTOR_TASK_ID"'
    outside.agent_does(show)
    tasks = [ASK, {"id": "b", "run": show}, {"id": "c", "prompt": "Work.", "agent": "script"}]
    agents = {"script": agent(show, env={"OWN_TOKEN": "invented"})}
    outside.plan(*tasks, agent="claude", agents=agents, confine=True, pass_env="NPM_*")
    outside.start()
    assert [outside.landed(name).split() for name in "abc"] == [
        ["ANTHROPIC_API_KEY", "NPM_TOKEN"],
        ["NPM_TOKEN"],
        ["NPM_TOKEN", "OWN_TOKEN"],
    ]


def test_credentials_are_told_by_their_names():
    yes = "GH_TOKEN PGPASSWORD MYSQL_PWD STRIPE_KEY AWS_ACCESS_KEY_ID npm_config__authToken CLIENT_SECRET DB_PASS"
    no = "PWD OLDPWD PATH GIT_AUTHOR_NAME GIT_CONFIG_KEY_0 MAX_THINKING_TOKENS TOKENIZERS_PARALLELISM GIT_ASKPASS"
    assert [name for name in f"{yes} {no}".split() if is_credential(name)] == yes.split()


@on_linux
@pytest.mark.parametrize(("programs", "confined"), [(("bwrap", "socat"), False), (("bwrap",), True)])
def test_an_agents_own_sandbox_takes_the_place_of_the_fence_only_if_it_can_start(outside, programs, confined):
    (outside.home / ".claude").mkdir()
    (outside.home / ".claude/settings.json").write_text('{"sandbox": {"enabled": true}}')
    (tools := outside.out / "tools").mkdir()
    for name in ("sh", "cat", "touch", *programs):
        (tools / name).symlink_to(f"/bin/{'true' if name in programs else name}")
    (tools / "claude").symlink_to(outside.root.parent / "bin/claude")
    outside.agent_does('touch "$OUT/free"; touch work')
    outside.plan(ASK, agent="claude", agents={"claude": {"env": {"PATH": str(tools)}}})
    assert ("in its own sandbox: claude" in outside.start().stdout) != confined
    assert (outside.out / "free").exists() != confined


@pytest.mark.parametrize(
    ("args", "line"),
    [([], "in its own sandbox: codex"), (["--sandbox", "danger-full-access"], "confined: codex; not")],
)
def test_codex_gets_the_fence_only_without_its_own_sandbox(outside, args, line):
    outside.plan(ASK, agent="codex", agents={"codex": {"args": args}})
    checks = json.loads(outside.conductor("doctor", "plan.yaml", "--json", expect=2).stdout)["checks"]
    assert next(check for check in checks if check["name"] == "fence")["message"].startswith(line)


def test_a_confined_run_needs_a_folder_of_its_own_for_its_database(outside):
    outside.agent_does('touch work "$(dirname "$CONDUCTOR_DB")/../beside"; musician done')
    outside.plan(ASK, agent="claude")
    assert ".gitconfig" in outside.start("--db", outside.home / "run.db", expect=2).stderr
    assert not list(outside.home.glob("run.db*"))
    for flags in ([], ["--fresh"], []):
        outside.start("--db", outside.home / "own/run.db", *flags)
    assert outside.landings() == ["a"] and not (outside.home / "beside").exists()


# Makes Landlock's first call fail as a container's filter does, and then runs its arguments.
WITHOUT_LANDLOCK = """
import ctypes, errno, os, struct, sys
load, jump_if_equal, answer = 0x20, 0x15, 0x06
fail, allow = 0x50000 | errno.ENOSYS, 0x7FFF0000
steps = [(load, 0, 0, 0), (jump_if_equal, 0, 1, 444), (answer, 0, 0, fail), (answer, 0, 0, allow)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
prctl = ctypes.CDLL(None).prctl
assert prctl(38, 1, 0, 0, 0) == prctl(22, 2, struct.pack("HP", len(steps), ctypes.addressof(code)), 0, 0) == 0
os.execvp(sys.argv[1], sys.argv[1:])
"""


@on_linux
def test_a_machine_with_no_fence_is_named_by_init_and_doctor_and_refused_by_start(outside):
    def conductor(*arguments):
        done = outside.run("python", "-c", WITHOUT_LANDLOCK, "conductor", *arguments)
        return done.returncode, "`confine = false`" in done.stdout + done.stderr

    outside.agent_does("touch work")
    assert conductor("init") == (0, True)
    assert conductor("doctor", "plan.yaml") == conductor("start", "plan.yaml") == (2, True)
    outside.write("prose.md", "Make the library faster, and then write about it.\n")
    assert conductor("plan", "prose.md") == (2, True)
    assert not (outside.root / ".conductor").exists()

    outside.write("commands.yaml", "tasks: [{id: a, run: 'true'}]")
    assert conductor("start", "commands.yaml") == (0, False)
    (outside.home / ".config/conductor").mkdir(parents=True)
    (outside.home / ".config/conductor/config.toml").write_text("confine = false\n")
    assert conductor("start", "plan.yaml") == (0, False) and outside.landings() == ["first"]
    (outside.home / ".config/conductor/config.toml").unlink()
    assert conductor("amend", "--run", "plan") == (2, True)


@on_linux
def test_the_recipe_for_wrap_holds_all_but_the_users_hooks(outside, needs):
    needs("bwrap")
    recipe = re.search(r"```yaml\n(wrap:.*?)```", (DOCS / "security.md").read_text(), re.DOTALL)[1]
    escape = 'touch "$OUT/free-$CONDUCTOR_ROLE"'
    outside.agent_does(f'{escape}; test -s "$TMPDIR/prompt" && echo hello > work && musician done "Wrapped."')
    commands = {"setup": f"! {escape}", "check": f"! {escape}", "post_accept": escape}
    outside.plan(ASK, agent="claude", reviewer="claude", **commands)
    outside.write("plan.yaml", recipe + (outside.root / "plan.yaml").read_text())

    assert "not confined: claude" in outside.start().stdout
    assert (outside.landed("work"), outside.messages("a", "completion")) == ("hello", ["Wrapped."])
    assert [path.name for path in outside.out.glob("free-*")] == ["free-hook"]


def test_the_seatbelt_profile_denies_writes_and_takes_each_real_path_as_a_parameter(tmp_path):
    odd = tmp_path / 'a "b") (allow default'
    odd.mkdir()
    (tmp_path / "link").symlink_to(odd)
    program, flag, profile, *rest = seatbelt.in_front([str(tmp_path / "link"), str(odd), "/usr"])

    assert (program, flag) == ("/usr/bin/sandbox-exec", "-p")
    assert rest == ["-D", f"PATH_0={odd}", "-D", "PATH_1=/usr", "--"]
    rules = profile.splitlines()
    assert all(rule.count("(") == rule.count(")") for rule in rules)
    assert rules[:2] == ["(version 1)", "(allow default)"]
    assert rules.index("(deny signal)") < rules.index("(allow signal (target same-sandbox))")
    devices, *paths = rules[rules.index("(deny file-write*)") + 1 :]
    assert paths == [f'(allow file-write* (subpath (param "PATH_{number}")))' for number in (0, 1)]
    pattern = re.search('#"(.*)"', devices)[1]
    assert [bool(re.search(pattern, f"/dev/{name}")) for name in ("null", "ttys003", "disk0")] == [True, True, False]
