"""Plans as people type, paste and save them: nothing is dropped without a word, and no aside becomes an order."""

import json
import unicodedata
from pathlib import Path

import pytest

from conductor.plan.copyist import plan_from_copy
from conductor.plan.options import Options
from conductor.plan.problems import Prose
from conductor.plan.spelling import spelt_as_before
from tests.plan.samples import by_id, land_tick, load, refusal, reload, write

RUN = "tasks: [{id: a, run: x}]\n"
TASK = "tasks:\n  - id: a\n    "


@pytest.mark.parametrize(
    ("text", "line", "lost"),
    [
        (TASK + "prompt: Fix issue #12 and add a test", 3, "#12 and add a test"),
        (TASK + "prompt: Réparer le 界\n      issue #12", 4, "#12"),
        (TASK + "prompt: Fix issue\n      #12 and add a test", 4, "#12 and add a test"),
        (TASK + "prompt: x\n    title: Use #fff", 4, "#fff"),
        (TASK + "prompt: x\n    alternatives:\n      - prompt: Revert #3", 5, "#3"),
        (TASK + 'run: git commit -m "Close # 12"', 3, '# 12"'),
        ("goal: #1 is speed\n" + RUN, 1, "#1 is speed"),
        ("mandatory:\n  - Keep to ADR #7\n" + RUN, 2, "#7"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_text_that_yaml_would_cut_at_a_hash_is_refused(text, line, lost, encoding):
    said = refusal(text.replace("\n", "\r\n").encode(encoding))
    assert said.startswith(f"plan.yaml:{line}: YAML takes {lost!r} for a comment")
    assert "in quotes" in said


@pytest.mark.parametrize(
    ("typed", "prompt"),
    [
        ("Fix it  # soon", "Fix it"),
        ('"Fix #12" #soon', "Fix #12"),
        ("|\n      Fix #12", "Fix #12"),
        ("Port it to C#\n    #check: x", "Port it to C#"),
        ("Fix it\n    check: make #quick", "Fix it"),
    ],
)
def test_a_real_comment_is_only_a_comment(typed, prompt):
    assert load(f"{TASK}prompt: {typed}").tasks[0].prompt == prompt


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("p.yaml", "tasks:\n  - id:\xa0a", 2, "no-break space"),
        ("p.yaml", TASK + "run:\xa0x", 3, "no-break space"),
        ("p.yaml", "tasks:\n\xa0\xa0- id: a", 2, "no-break space"),
        ("p.yaml", "check:\n  -\xa0make\n" + RUN, 2, "no-break space"),
        ("p.yaml", "jobs\xa0: 2\n" + RUN, 1, "no-break space"),
        ("p.toml", 'jobs = 2\ngoal\xa0= "x"', 2, "no-break space"),
        ("p.toml", 'goal =\xa0"x"', 1, "no-break space"),
        ("p.json", '{\n"jobs":\xa02}', 2, "no-break space"),
        ("p.toml", "goal = \u201cx\u201d", 1, "curly quotes"),
        ("p.json", "{\u201cjobs\u201d: 2}", 1, "curly quotes"),
        ("p.toml", "```toml\njobs = 2\n```\n", 1, "Markdown fence"),
        ("p.json", "Here it is:\n```json\n{}\n```\n", 1, "Markdown fence"),
        ("p.yaml", f"Here it is:\n\n```yaml\n{RUN}```\n", 3, "Markdown fence"),
        ("p.md", f"```yaml\n{RUN}```\n", 1, "Markdown fence"),
        ("p.md", "Here it is:\n```markdown\n- [ ] Dig\n```\n", 2, "Markdown fence"),
        ("p.md", "- [ ] Dig\n- [?] Pour\n", 2, "write - [ ] or - [x]"),
        ("p.md", "- [ ] Dig\n\n\u2610 Pour\n", 3, "write - [ ] or - [x]"),
        ("p.yaml", "tasks: [{id: a, prompt: Dig, then pour}]", 1, "quotes around text that holds a comma"),
        ("p.yaml", "copy: .env, .npmrc\n" + RUN, 1, "as a list"),
        ("p.yaml", "protect: tests/**, Makefile\n" + RUN, 1, "as a list"),
    ],
)
def test_a_slip_is_refused_with_its_line_and_its_cause(name, text, line, cause):
    said = refusal(text, name=name)
    assert said.startswith(f"{name}:{line}: ")
    assert cause in said


@pytest.mark.parametrize(
    ("box", "done"),
    [
        *((box, False) for box in ("- [  ] ", "-[ ] ", "- [ ]", "- [] ", "[ ] ", "\u2022 [ ] ", "- \\[ \\] ")),
        *((box, False) for box in ("-\xa0[\xa0]\xa0", "\xa0- [ ] ", "\u2013 [ ] ", "2.[ ] ")),
        *((box, True) for box in ("- [ x] ", "- [X ] ", "-[x] ", "- [\u2713] ", "- [\u2714\ufe0f] ")),
    ],
)
def test_a_box_with_a_slip_is_read_and_ticked(box, done):
    clean = load(f"- [ ] Dig\n- [{' x'[done]}] Pour\n- [ ] Build\n", name="TODO.md")
    plan = load(f"- [ ] Dig\n{box}Pour\n- [ ] Build\n", name="TODO.md")
    assert (plan.tasks, plan.done) == (clean.tasks, clean.done)
    land_tick(plan, plan.tasks[1].id, not done)
    assert reload("TODO.md").done == (set() if done else {plan.tasks[1].id})


def test_what_is_not_read_or_is_cut_gets_a_note():
    text = f"## A\n{'Long. ' * 700}\n- [ ] Dig\n- [ ]\n\n> - [ ] Quoted\n\n```\n- [?] Code\n```\n"
    plan = load(text, name="TODO.md")
    assert [task.title for task in plan.tasks] == ["Dig"]
    assert "are not tasks: line 4, 6." in plan.notes[0]
    assert "first 4,000 characters after line 1" in plan.notes[1]
    plan = load("Intro.\n## A\nFirst.\n- [ ] Dig\n  deep\n## Rules\nNo cement.\n", name="TODO.md")
    assert plan.notes == ("In no prompt, so left for musicians to read in the plan: text under Rules.",)
    assert "same id: line 1." in load('{"id": "a"}\n{"id": "a"}\n', name="issues.jsonl").notes[0]


def test_an_item_that_the_plan_calls_off_does_not_run():
    plan = load(
        "- [ ] Dig\n- [ ] ~~Drop the table~~\n- [ ] Paint (DEFERRED)\n- [ ] Add SKIPPED to the states\n"
        "- [ ] Use ~~tin~~ slate\n## Out of scope\n- [ ] A moat\n",
        name="TODO.md",
    )
    assert [task.title for task in plan.tasks] == ["Dig", "Add SKIPPED to the states", "Use ~~tin~~ slate"]
    assert [why for _, why in plan.left_out] == ["struck out", "deferred", "out of scope"]
    assert plan.tasks[1].needs == (plan.tasks[0].id,)


def test_only_paths_that_are_listed_as_files_become_files():
    [item] = load("- [ ] Fix src/a.py. Do not change tests/check.sh", name="TODO.md").tasks
    assert (item.files, item.mentions) == ((), ("src/a.py", "tests/check.sh"))
    [listed] = load("### Task 1: Fix\n- Modify: `src/a.py` (do not touch `tests/check.sh`)", name="a.md").tasks
    assert (listed.files, listed.mentions) == (("src/a.py",), ("tests/check.sh",))
    answer = {"tasks": [{"id": "a", "prompt": "x", "files": ["tests/check.sh"]}]}
    [copied] = plan_from_copy(Path("idea.md"), Path.cwd(), Options(), answer).tasks
    assert (copied.files, copied.mentions) == ((), ("tests/check.sh",))


def decomposed(text):
    return unicodedata.normalize("NFD", text)


@pytest.mark.parametrize("options", [{}, {"group": "phase"}])
def test_the_other_unicode_form_gives_the_same_tasks(options):
    text = "# Café\n## Été\n- [ ] Réparer src/café.py\n- [x] Décorer\n- [ ] Décorer\n- [ ] Décorer\n"
    first = load(text, name="TODO.md", **options)
    second = load(decomposed(text), name="TODO.md", **options)
    assert (list(by_id(second)), second.done) == (list(by_id(first)), first.done)
    again = spelt_as_before(second, first)
    assert (again.tasks, again.settings) == (first.tasks, first.settings)


def test_a_run_keeps_the_id_that_an_older_version_made_of_decomposed_words():
    earlier = load("tasks: [{id: re-parer-ee5b53, prompt: x}]")
    for text in ("- [x] Réparer\n- [ ] Next", decomposed("- [x] Réparer\n- [ ] Next")):
        plan = spelt_as_before(load(text, name="TODO.md"), earlier)
        assert (plan.tasks[0].id, *plan.tasks[1].needs, *plan.done) == ("re-parer-ee5b53",) * 3
        assert land_tick(plan, "re-parer-ee5b53", done=False)["TODO.md"].startswith(b"- [ ] R")


def test_an_id_is_the_same_in_either_unicode_form():
    text = "tasks: [{id: café, run: x}, {id: b, run: x, needs: NEED}]"
    first = load(text.replace("NEED", decomposed("café")))
    assert first.tasks[1].needs == ("café",)
    assert spelt_as_before(load(decomposed(text.replace("NEED", "café"))), first).tasks == first.tasks


@pytest.mark.parametrize(
    ("name", "start", "task"),
    [
        ("p.json", '{"tasks": [', "{},"),
        ("p.yaml", "tasks:\n", "- a\n"),
        ("p.toml", "", "[[tasks]]\n"),
        ("p.toml", "tasks = [", "{},"),
        ("p.md", "", "- [ ] a\n"),
        ("p.jsonl", "", '{"id":1}\n'),
    ],
)
def test_too_many_tasks_are_refused_before_they_are_parsed(name, start, task):
    broken_end = "]]]\x01" if name != "p.yaml" else "]]]"
    assert "limit of 100,000 tasks" in refusal(start + task * (200_000) + broken_end, name=name)


def test_the_count_of_tasks_survives_broken_text():
    assert "nested" in refusal("tasks = " + "[" * 2000 + "," * 100_000, name="p.toml")
    assert "not valid JSON" in refusal('"' + '\\",' * 100_000, name="p.json")


def test_commas_in_text_count_towards_no_limit():
    assert load(json.dumps({"tasks": [{"id": "a", "prompt": "," * 200_000}]}), name="p.json").tasks


@pytest.mark.parametrize("keys", ["tasks: [{id: a, run: LONG}]", "check: [x, LONG]\n" + RUN, "task_pool: LONG"])
def test_a_command_that_no_system_could_start_is_refused(keys):
    assert "plan.yaml:1: " in (said := refusal(keys.replace("LONG", "é" * 70_000)))
    assert "120,000 bytes for a command; put it in a script" in said
    assert load(keys.replace("LONG", "x" * 120_000))


def test_protect_is_never_ignored_in_silence():
    write(".git/HEAD", "ref: refs/heads/main")
    assert refusal(RUN + "protect: tests").startswith("plan.yaml:2: `protect` cannot guard the shared workspace")
    assert "`workspace: worktree`" in refusal(RUN, "protect=tests")
    assert load(RUN + "protect: tests\nworkspace: worktree").notes == ()
    write("conductor.toml", "protect = 'tests'")
    assert "`protect` in conductor.toml does not apply" in load(RUN).notes[0]
    assert "does not apply" in load("- [ ] Dig", "workspace=shared", name="TODO.md").notes[0]
    assert load(RUN + "protect: []").notes == ()


def test_any_file_can_be_sent_to_the_copyist():
    with pytest.raises(Prose):
        load("- [ ] Dig", name="TODO.md", format="prose")
