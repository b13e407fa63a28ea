import re
from pathlib import Path

import pytest

from conductor.plan.graph import overlap
from conductor.plan.problems import PlanError, Prose
from tests.plan.samples import PATHS, by_id, load, refusal, reload, sample, write


def needs(plan):
    return {task.id: " ".join(sorted(task.needs)) for task in plan.tasks}


@pytest.mark.parametrize("format", PATHS)
def test_the_format_is_found_and_its_text_is_only_ever_a_prompt(format):
    plan = sample(format)
    assert plan.format == format
    assert all(task.prompt and task.title and not task.run and not task.check for task in plan.tasks)
    assert all(Path(name).is_file() for name in (*plan.sources, *plan.documents))


def test_speckit_runs_marked_tasks_together_only_on_different_files():
    plan = sample("speckit")
    assert needs(plan) == {
        "T001": "",
        "T002": "T001",
        "T003": "T001",
        "T004": "T002 T003",
        "T005": "T004",
        "T006": "T002 T003 T004 T005",
        "T007": "T006",
        "T008": "T006 T007",  # past the ticked task
    }
    tasks = by_id(plan)
    assert [task.phase for task in plan.tasks] == [1, 1, 1, 1, 1, 2, 2, 2]
    assert [task.id for task in plan.tasks if task.expect_red] == ["T006"]
    assert (plan.settings.name, plan.done, tasks["T002"].mentions) == (
        "001-lending",
        {"T001", "T007"},
        ("src/library/book.py",),
    )
    assert "card number" in tasks["T003"].prompt
    assert "take a book home" in tasks["T008"].prompt
    assert "three weeks" in plan.settings.goal
    assert plan.documents == ("specs/001-lending/spec.md",)


def test_a_task_that_needs_a_later_one_moves_behind_it():
    plan = load("## A\n- [ ] T1 a (depends on T2)\n## B\n- [ ] T2 b\n- [ ] T3 c", name="tasks.md")
    assert needs(plan) == {"T2": "", "T1": "T2", "T3": "T1"}
    text = "- [ ] T1 a (depends on T2)\n- [ ] T2 b (depends on T1)"
    assert "tasks.md:1: a cycle of needs: T1 -> T2 -> T1" in refusal(text, name="tasks.md")


def test_kiro_runs_leaves_and_takes_requirements_for_no_dependency():
    plan = sample("kiro")
    assert needs(plan) == {"1.1": "", "1.2": "1.1", "1.3": "1.2", "2.1": "1.2 1.3", "3": "2.1"}
    assert [task.id for task in plan.tasks if task.optional] == ["1.3"]
    assert "Keep them in SQLite" in by_id(plan)["1.2"].prompt


def test_kiro_waves_are_phases_and_the_rest_runs_last():
    sample("kiro")
    waves = '```json\n{"waves": [{"id": 0, "tasks": ["1.1", "1.2"]}, {"id": 1, "tasks": ["1.3", "2.1"]}]}\n```\n'
    plan = load(Path(PATHS["kiro"]).read_text() + waves, name=PATHS["kiro"])
    assert [task.phase for task in plan.tasks] == [1, 1, 2, 2, 3]
    assert by_id(plan)["1.2"].needs == ()


def test_openspec_runs_the_outermost_boxes():
    plan = sample("openspec")
    assert needs(plan) == {"1.1": "", "1.2": "1.1", "2.1": "1.2", "AC-1": "2.1"}
    assert "Cap the fine" in by_id(plan)["1.2"].prompt


def test_superpowers_sees_through_nested_fences():
    plan = sample("superpowers")
    tasks = by_id(plan)
    assert (needs(plan), plan.done) == ({"1": "", "2": "1", "3": "1 2"}, {"1"})
    assert tasks["1"].files == ("src/loans.py",)
    assert "read it aloud" in tasks["2"].prompt
    assert "three times" not in tasks["3"].prompt


def test_taskmaster_leaves_out_what_is_put_off():
    plan = sample("taskmaster")
    assert needs(plan) == {"1": "", "2": "1", "3": "2"}
    assert {task.id: why for task, why in plan.left_out} == {"4": "cancelled", "5": "deferred", "6": "waits for 5"}
    assert all(words in by_id(plan)["2"].prompt for words in ("By ISBN", "Cache", "known book", "Check the digit"))


def test_taskmaster_reads_the_active_tag_unless_one_is_named():
    assert sample("taskmaster", tag="kiosk").tasks[0].title == "Paint the kiosk"
    write(".taskmaster/state.json", '{"currentTag": "kiosk"}')
    assert reload(".taskmaster").settings.name == "kiosk"
    with pytest.raises(PlanError, match="--tag: master, kiosk"):
        sample("taskmaster", tag="other")
    assert load('{"tasks": [{"id": 1, "title": "a", "status": "done"}]}', name="old.json").done == {"1"}


def test_ralph_runs_by_priority_unless_stories_state_dependencies():
    plan = sample("ralph")
    assert (plan.settings.name, needs(plan)) == ("holds", {"US-2": "", "US-3": "US-2", "US-1": "US-3"})
    assert "One hold a book" in by_id(plan)["US-3"].prompt
    plan = load('{"userStories": [{"id": "a"}, {"id": "b"}, {"id": "c", "dependsOn": ["a", "z"]}]}', name="prd.json")
    assert needs(plan) == {"a": "", "b": "", "c": "a"}
    assert "c on z" in plan.notes[0]


def test_beads_passes_blockers_through_epics():
    plan = sample("beads")
    assert (needs(plan), plan.done) == ({"lib-1": "", "lib-2.1": "lib-1", "lib-3": "lib-2.1", "lib-5": ""}, {"lib-5"})


def test_ccpm_keeps_padded_ids_and_conflicts():
    plan = sample("ccpm")
    tasks = by_id(plan)
    assert needs(plan) == {"008": "", "010": "008", "011": "", "012": "010 011"}
    assert tasks["010"].title == "Step 2: read tags"
    apart = {(a, b) for a in tasks for b in tasks if a < b and overlap(tasks[a].paths, tasks[b].paths)}
    assert apart == {("010", "011"), ("008", "012"), ("010", "012"), ("011", "012")}
    assert reload(PATHS["ccpm"] + "/epic.md").done == {"008"}


def test_lattice_reads_closed_tasks_both_kinds_of_edge_and_the_root_document():
    plan = sample("lattice")
    assert (needs(plan), plan.done) == ({"LBBBBB": "", "LCCCCC": "LBBBBB", "LDDDDD": "LCCCCC"}, {"LBBBBB"})
    assert re.search("offline.*One slip.*linter", by_id(plan)["LCCCCC"].prompt, re.DOTALL)


def test_a_checklist_keeps_its_ids_and_prompts_when_lines_come_in():
    before = sample("checklist")
    text = Path("TODO.md").read_text().replace("- [x] Rename", "- [ ] Dust\n- [x] Rename")
    after = load("# Library\n\n" + text, name="TODO.md")
    assert len(before.tasks) == 5
    assert {(task.id, task.prompt) for task in before.tasks} < {(task.id, task.prompt) for task in after.tasks}
    assert before.done == after.done


def test_grouping_makes_one_task_of_each_section():
    first, second = sample("speckit", group="phase").tasks
    assert (first.title, second.needs) == ("Phase 1: Setup", (first.id,))
    assert all(f"T00{number}" in first.prompt for number in range(1, 6))
    with pytest.raises(PlanError, match="no sections"):
        sample("beads", group="phase")


def test_a_file_that_two_formats_read_differently_needs_a_choice():
    text = "- [ ] 1.1 a\n  - [ ] 1.1.1 b\n  - [ ] 1.1.2 c\n"
    assert "openspec (1 tasks) and as kiro (2 tasks); choose one with --format" in refusal(text, name="a.md")
    assert len(load(text, name="a.md", format="kiro").tasks) == 2
    assert "did you mean 'kiro'" in refusal(text, name="a.md", format="kirro")


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("prd.json", "", "the file is empty"),
        ("prd.json", "// Ours\n{}", "take out the comment"),
        ("prd.json", '{"userStories": [],\n}', "comma"),
        ("a.md", " \n", "is empty"),
        ("issues.jsonl", "", "has no tasks"),
        ("issues.jsonl", '{"id": "a"}\n{', "issues.jsonl:2: is not valid JSON"),
        ("prd.json", '{"userStories": [\n{"title": "a"}]}', "prd.json:2: task 1 has no id"),
        ("prd.json", '{"userStories": [{"id": 1}, {"id": "1"}]}', "used twice"),
        ("a.md", "".join(f"{'  ' * depth}- [ ] a\n" for depth in range(70)), "a.md:65: is nested more than 64"),
    ],
)
def test_an_unreadable_plan_names_the_cause(name, text, words):
    assert words in refusal(text, name=name)


def test_prose_is_handed_on_with_its_settings():
    with pytest.raises(Prose) as caught:
        load("Build a shed.", "copyist=codex", name="idea.txt")
    prose = caught.value
    assert (prose.text, prose.settings.name, prose.settings.copyist) == ("Build a shed.", "idea", ("codex",))


RETYPED = {
    "tabs": lambda text: re.sub(r"(?m)^(  )+", lambda indent: "\t" * (len(indent[0]) // 2), text),
    "stars": lambda text: re.sub(r"(?m)^( *)- ", r"\1* ", text),
    "pluses": lambda text: re.sub(r"(?m)^( *)- ", r"\1+ ", text),
    "capitals": lambda text: text.replace("[x]", "[X]"),
    "blank lines": lambda text: text.replace("\n", "\n\n"),
    "a title": lambda text: "# Our plan\n\n" + text,
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "indented": lambda text: re.sub(r"(?m)^( *- )", r"    \1", text),
}


@pytest.mark.parametrize(
    "format", ["speckit", "kiro", "superpowers", "openspec", "gsd-roadmap", "bmad", "gemini-track", "checklist"]
)
@pytest.mark.parametrize("change", RETYPED)
def test_markdown_typed_another_way_gives_the_same_tasks(format, change):
    clean = sample(format)
    plan = load(RETYPED[change](Path(PATHS[format]).read_text()), name=PATHS[format])
    assert plan.done == clean.done
    assert [task.model_dump(exclude={"prompt"}) for task in plan.tasks] == [
        task.model_dump(exclude={"prompt"}) for task in clean.tasks
    ]
    assert [re.findall(r"\w+", task.prompt.lower()) for task in plan.tasks] == [
        re.findall(r"\w+", task.prompt.lower()) for task in clean.tasks
    ]
