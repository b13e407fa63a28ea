import math
from pathlib import Path

import pytest

from conductor.plan.loading import project_root
from conductor.plan.model import Settings, Task
from tests.plan.samples import load, refusal, write

RUN = "tasks: [{id: a, run: x}]\n"
PROMPT = "tasks: [{id: a, prompt: x}]\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("plan.yaml", "jobs: 2\ntasks:\n- {id: 1.10, run: true}\n- {id: 7, run: x, needs: 1.10}"),
        ("plan.json", '{"jobs": 2, "tasks": [{"id": 1.10, "run": true}, {"id": 7, "run": "x", "needs": 1.10}]}'),
        ("plan.toml", 'jobs = 2\n[[tasks]]\nid = 1.10\nrun = true\n[[tasks]]\nid = 7\nrun = "x"\nneeds = 1.10'),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_ids_and_commands_are_text_as_typed_in_every_syntax(name, text, encoding):
    plan = load(text.replace("\n", "\r\n").encode(encoding), name=name)
    assert [(task.id, task.run, task.needs) for task in plan.tasks] == [("1.10", "true", ()), ("7", "x", ("1.10",))]
    assert (plan.format, plan.settings.name, plan.settings.jobs) == ("native", "plan", 2)


def test_yaml_words_that_look_like_values_stay_ids():
    plan = load("tasks:\n" + "".join(f"- {{id: {name}, run: x}}\n" for name in ("010", "no", "null", "1e3")))
    assert [task.id for task in plan.tasks] == ["010", "no", "null", "1e3"]


def test_anchors_and_merge_keys_share_keys():
    plan = load("tasks:\n- &a {id: a, run: x, retries: 1}\n- {<<: *a, id: b}")
    assert (plan.tasks[1].id, plan.tasks[1].retries) == ("b", 1)


@pytest.mark.parametrize(("typed", "seconds"), [("500ms", 0.5), ("1.5", 1.5), ("9m", 540), ("never", math.inf)])
def test_durations_take_units(typed, seconds):
    assert load(f"timeout: {typed}\n{RUN}").settings.timeout == seconds


def test_every_problem_is_told_at_once_with_its_line():
    text = """\
job: 3
agent: claud
tasks:
  - id: build
    run: make
    run: make all
    needs: [test]
  - id: test
    run: make test
    depends_on: x
    needs:
      - build
      - biuld
"""
    assert refusal(text).splitlines() == [
        "plan.yaml:1: unknown key 'job'; did you mean 'jobs'?",
        "plan.yaml:2: unknown agent 'claud'; did you mean 'claude'?",
        "plan.yaml:6: the key 'run' is typed twice, first on line 5; keep one",
        "plan.yaml:7: a cycle of needs: build -> test -> build; take one of them out",
        "plan.yaml:10: task 'test': unknown key 'depends_on'; did you mean 'needs'?",
        "plan.yaml:13: task 'test' needs the unknown task 'biuld'; did you mean 'build'?",
    ]


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("p.json", '{"jobs": 0,\n"tasks": [{"id": "a",\n"run": "x",\n"run": "y", "needs": [\n"b"]}]}', [1, 4, 5]),
        ("p.toml", '[[tasks]]\nid="a"\nrun="""\n[x]"""\n[[tasks]]\nid="b"\nrun="x"\nneeds=["a",\n"c"]\nz=1', [9, 10]),
        ("p.toml", 'tasks = [\n{id="a", run="x"},\n{id="b", run="x", z=1}]\n[agents.mine]\ncommand="x"\nz=1', [3, 6]),
        ("p.toml", "jobs = 1\njobs = 2", [2]),
        ("p.json", '{\n"tasks": [,]}', [2]),
        ("p.yaml", "tasks:\n\t- id: a", [2]),
        ("p.yaml", b"jobs: 1\ngoal: caf\xe9", [2]),
    ],
)
def test_lines_are_right_in_every_syntax(name, text, lines):
    assert [problem.split(":")[:2] for problem in refusal(text, name=name).splitlines()] == [
        [name, str(line)] for line in lines
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "has no tasks"),
        ("```yaml\n" + RUN, "Markdown fence"),
        ("jobs:\xa02\n" + RUN, "no-break space"),
        ("- id: a", "under the key 'tasks'"),
        ("tasks: [{id: a}]", "has nothing to do"),
        ("tasks: [{run: x}]", "'id' is missing"),
        ("tasks: [{id: a, run: x, prompt: y}]", "both a prompt and run"),
        ("tasks: [{id: a, run: x}, {id: a, run: y}]", "used twice"),
        ("tasks: [{id: task-00, run: x}]", "reserved"),
        ("tasks: [{id: fallback-1, run: x}]", "reserved"),
        (f"tasks: [{{id: {'a' * 201}, run: x}}]", "up to 200 characters"),
        ('tasks: [{id: a, run: "x\\0"}]', "NUL"),
        ("tasks: [{id: a, run: x, needs: a}]", "a -> a"),
        ("tasks: [{id: a, run: x, workdir: b/../..}]", "leaves the workspace"),
        ("tasks: [{id: a, run: x, alternatives: [{}]}]", "an alternative takes"),
        ("tasks: [{id: a, run: x, jobs: 2}]", "move it to the top"),
        ("tasks: [{id: a, run: x, phase: 1, needs: b}, {id: b, run: x, phase: 2}]", "b -> (start of phase 2) -> a"),
        ("check: ! grep -r TODO\n" + RUN, "in quotes"),
        ("name: a/b\n" + RUN, "try 'a-b'"),
        ("name: a.lock\n" + RUN, "git branch"),
        ("workdir: /tmp\n" + RUN, "leaves the workspace"),
        ("timeout: soon\n" + RUN, "500ms, 30s"),
        ("timeout: 0\n" + RUN, "more than 0"),
        ("jobs: 1.5\n" + RUN, "whole number"),
        ("copied: x\n" + RUN, "did you mean 'copy'"),
        ("fixes: [{match: '('}]\n" + RUN, "not a regular expression"),
        ("commit_message: '{name}'\n" + RUN, "unknown placeholder 'name'"),
        ("agents: {mine: {model: x}}\n" + RUN, "either a type"),
        ("agents: {mine: {type: codx}}\n" + RUN, "did you mean 'codex'"),
        ("agents: {claude: {reserve: 20}}\n" + RUN, "such as 20%"),
        (RUN + "---\n" + RUN, "second YAML document"),
    ],
)
def test_a_bad_plan_is_refused_with_the_cause(text, words):
    assert words in refusal(text)


def test_limits_are_refused():
    aliases = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12))
    assert "aliases expand" in refusal(aliases)
    assert "32 MB" in refusal(b"#" * (32 * 1024 * 1024 + 1))
    assert "limit of 100,000" in refusal('{"tasks": [' + "{}," * 100_000 + "{}]}", name="p.json")
    for depth in (70, 5000):
        nest = "[" * depth + "]" * depth
        for name, text in [("p.yaml", f"a: {nest}"), ("p.json", f'{{"a": {nest}}}'), ("p.toml", f"a = {nest}")]:
            assert f"{name}:1: is nested more than 64" in refusal(text, name=name)


def test_input_at_a_limit_is_taken():
    assert load(f"tasks: [{{id: {'a' * 200}, run: x}}]").tasks
    assert "nested" not in refusal("a: " + "[" * 63 + "]" * 63)
    assert "nested" in refusal("a: " + "[" * 64 + "]" * 64)


def test_flags_outrank_the_plan_then_the_project_then_the_user(tmp_path):
    write(tmp_path / "config/conductor/config.toml", "jobs=1\nretries=1\ncorrections=1\nrelaunches=1")
    write("conductor.toml", "jobs=2\nretries=2\ncorrections=2\n[agents.claude]\nmodel='a'\nenv={A='1'}")
    settings = load(f"jobs: 3\nretries: 3\n{RUN}", "jobs=9", "agents.claude.env.B=2").settings
    assert (settings.jobs, settings.retries, settings.corrections, settings.relaunches) == (9, 3, 2, 1)
    agent = settings.agent_named("claude")
    assert (agent.type, agent.model, agent.env) == ("claude", "a", {"A": "1", "B": "2"})


@pytest.mark.parametrize(
    ("value", "commands"), [("[a, b]", ("a", "b")), ("[]", ()), ("[ -f x ]", ("[ -f x ]",)), ("a: #b", ("a: #b",))]
)
def test_a_flag_is_text_unless_it_is_a_list(value, commands):
    assert load("check: x\n" + RUN, f"check={value}").settings.check == commands


def test_problems_in_config_files_and_flags_name_their_source():
    write("conductor.toml", "\njobs = 0")
    assert [line.split(": ")[0] for line in refusal(RUN, "job=1", "strict").splitlines()] == [
        "--set job",
        "--set strict",
        "conductor.toml:2",
    ]


def test_a_prompt_takes_the_first_agent_on_the_path(tmp_path):
    assert load(PROMPT).settings.agent == ()
    for name in ("opencode", "codex"):
        write(tmp_path / "bin" / name, "").chmod(0o755)
    plan = load(PROMPT)
    assert (plan.settings.agent, plan.names_agent, plan.settings.advisor) == (("codex",), False, None)
    assert load(RUN).settings.agent == ()
    assert load("task_pool: x").settings.agent == ("codex",)


def test_config_files_give_no_agent_to_a_plan_that_asks_for_none():
    write("conductor.toml", "agent='claude'\nreviewer='claude'\nadvisor='claude'")
    settings = load(RUN).settings
    assert (settings.agent, settings.reviewer, settings.advisor) == ((), (), None)
    assert load(PROMPT).settings.reviewer == ("claude",)
    assert load(RUN, "agent=codex").names_agent
    assert load(PROMPT, "advisor=none").settings.advisor == ()


def test_defaults_follow_from_the_plan():
    assert load(PROMPT).settings.workspace == "shared"
    write(".git/HEAD", "ref: refs/heads/main")
    assert (load(PROMPT).settings.workspace, load(RUN).settings.workspace) == ("worktree", "shared")
    assert (load("task_pool: x").settings.strict, load("task_pool: x", "strict=false").settings.strict) == (True, False)
    assert load(RUN, name="my plan..v2.yaml").settings.name == "my-plan-v2"
    plan = load('tasks: [{id: a, run: x}, {id: b, prompt: "\\n# Add it\\nwith care"}]')
    assert [task.title for task in plan.tasks] == ["a", "Add it"]


def test_the_root_is_the_top_of_the_work_tree(project):
    write("inner/.git", "gitdir: elsewhere")
    Path("inner/a/.git").mkdir(parents=True)  # no repository, to git either
    assert project_root(write("inner/a/b", "").parent) == project.resolve() / "inner"


@pytest.mark.parametrize("exclude_defaults", [False, True])
def test_settings_and_tasks_survive_being_stored(exclude_defaults):
    plan = load(
        "copy: .env\ntimeout: never\nadvisor: none\nagents: {claude: {reserve: 20%}}\nfixes: {match: x}\n"
        "tasks: [{id: a, prompt: x, phase: 0, stall_after: never, alternatives: {run: y}}]"
    )
    for model, value in [(Settings, plan.settings), (Task, plan.tasks[0])]:
        assert model.model_validate_json(value.model_dump_json(exclude_defaults=exclude_defaults)) == value
    assert (plan.settings.copied, plan.settings.agents["claude"].reserve) == ((".env",), 0.2)
