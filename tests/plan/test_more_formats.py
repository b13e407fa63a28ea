"""The formats in which only some of the checkboxes, or none, are tasks."""

import json
from pathlib import Path

import pytest

from conductor.plan.problems import PlanError, Prose
from tests.plan.samples import PATHS, by_id, land_tick, load, refusal, reload, sample, write
from tests.plan.test_formats import needs


def edited(format, old, new):
    sample(format)
    text = Path(PATHS[format]).read_text()
    assert old in text
    return load(text.replace(old, new), name=PATHS[format])


def test_a_gsd_phase_folder_gives_its_tasks():
    plan = sample("gsd")
    assert needs(plan) == {"02-01.1": "", "02-02.1": "02-01.1", "02-02.3": "02-02.1", "02-03.1": "02-02.3"}
    assert ([task.phase for task in plan.tasks], plan.done) == ([1, 2, 2, 3], {"02-01.1"})
    assert [task.title for task in plan.tasks[1:]] == ["Place a hold", "Cancel a hold", "Holds expire"]
    assert [task.files for task in plan.tasks[1::2]] == [("src/holds.py", "tests/test_holds.py"), ("src/expiry.py",)]
    assert plan.for_a_person == ("02-02: The hold slip",)
    assert any("02-03.1 on 01-04" in note for note in plan.notes)


def test_a_gsd_task_gets_its_plans_objective_and_criteria_and_the_last_writes_the_summary():
    _, first, last, alone = (task.prompt for task in sample("gsd").tasks)
    for words in ("queue for a book", "copies < 1 && queue > 9", "second in line", "one queue twice", "a restart"):
        assert words in first
    assert ("SUMMARY" in first, "02-02-SUMMARY.md" in last, "02-03-SUMMARY.md" in alone) == (False, True, True)
    assert not any(words in first + last for words in ("Print one", "execute-plan"))


def test_one_gsd_plan_has_the_tasks_that_it_has_in_its_folder_and_is_done_with_its_summary():
    whole, path = sample("gsd"), PATHS["gsd"] + "/02-02-PLAN.md"
    assert (list(by_id(reload(path))), land_tick(whole, "02-02.3")) == (["02-02.1", "02-02.3"], {})
    write(path.replace("PLAN", "SUMMARY"), "Done.")
    assert (reload(path).done, reload(path).for_a_person) == ({"02-02.1", "02-02.3"}, ())


def test_a_gsd_plan_that_is_all_for_a_person_passes_its_dependencies_on():
    sample("gsd")
    write(PATHS["gsd"] + "/02-02-PLAN.md", '---\ndepends_on: [1]\n---\n<task type="checkpoint:decision">Which?</task>')
    assert needs(reload(PATHS["gsd"])) == {"02-01.1": "", "02-03.1": "02-01.1"}


def test_a_roadmap_has_each_phase_once():
    plan = sample("gsd-roadmap")
    assert needs(plan) == {"1": "", "2": "1", "3": "2", "3.1": "3", "4": "1 2 3"}
    assert (plan.done, [task.id for task, _ in plan.left_out]) == ({"1", "2"}, ["999.1"])
    holds = by_id(plan)["3"]
    assert (holds.title, "told first" in holds.prompt, "The table" in holds.prompt) == ("Holds", True, True)
    assert reload(".planning").tasks == plan.tasks


def test_a_roadmaps_table_changes_only_where_its_boxes_would_not_do():
    plan, path = sample("gsd-roadmap"), PATHS["gsd-roadmap"]
    before = Path(path).read_text().splitlines()
    for task_id, done in [("3", True), ("3.1", True), ("2", False)]:
        land_tick(plan, task_id, done)
    assert [line for line in Path(path).read_text().splitlines() if line not in before] == [
        "- [x] **Phase 3: Holds** - Members queue",
        "- [x] 03-01-PLAN.md - The table",
        "- [x] 03-02: TBD",
        "| 2. Loans | 1/1 | Not started | - |",
        "| 3.1. Slips | 0/1 | Complete | - |",
    ]


def test_a_bmad_story_runs_only_its_tasks_section():
    plan = sample("bmad")
    assert [task.title for task in plan.tasks] == ["Find late loans (AC: 1)", "Word the notice (AC: 1)", "Send it"]
    assert (plan.done, plan.tasks[1].needs) == ({"1"}, ("1",))
    assert all(words in plan.settings.goal for words in ("As a librarian", "names the book", "town's relay"))
    assert not any(words in plan.settings.goal for words in ("Approved", "Send it", "second reader"))
    ticked = land_tick(plan, "2")[PATHS["bmad"]]
    assert (b"[x] Name the fine" in ticked, b"[ ] A notice" in ticked, b"Approved" in ticked) == (True, True, True)


@pytest.mark.parametrize(
    ("status", "done"),
    [
        *(
            (each, 3)
            for each in ("## Status\n\nDone", "## Status: COMPLETE", "Status: done", "**Status:** \u2705 Done")
        ),
        *((each, 1) for each in ("Status: review", "## Status\nReady for Done", "**Status**: in-progress")),
    ],
)
def test_a_finished_story_has_nothing_to_do(status, done):
    plan = edited("bmad", "## Status\n\nApproved", status)
    assert (len(plan.done), plan.settings.goal) == (done, sample("bmad").settings.goal)


def test_a_story_with_no_tasks_is_prose():
    with pytest.raises(Prose, match="no checkboxes under a Tasks heading"):
        edited("bmad", "Tasks / Subtasks", "Definition of Done")


def test_a_backlog_file_is_one_task_and_its_boxes_are_criteria():
    plan = sample("backlog")
    assert needs(plan) == {"task-2": "", "task-3": "task-2 task-3.1", "task-3.1": ""}
    assert (plan.done, plan.notes) == ({"task-2"}, ("Left out: task-10 (won't do).",))
    weed = by_id(plan)["task-3"]
    assert (weed.priority, "No book that is on loan" in weed.prompt) == (1, True)
    finished = reload("backlog/tasks/task-2 - Label-the-shelves.md")
    assert (list(by_id(finished)), finished.done) == (["task-2"], {"task-2"})
    assert list(by_id(reload("backlog"))) == list(by_id(plan))


def test_a_backlog_task_is_ticked_with_the_projects_own_word():
    [text] = land_tick(sample("backlog"), "task-3.1").values()
    assert b'status: "Shelved"\n' in text
    Path("backlog/config.yml").unlink()
    [text] = land_tick(reload(PATHS["backlog"]), "task-3").values()
    assert b"status: Done\n" in text


def test_features_run_one_at_a_time_by_priority():
    plan = sample("features")
    first, second, third = plan.tasks
    assert [task.title for task in plan.tasks] == ["A card is scanned", "A book is lent", "A receipt is printed"]
    assert (plan.done, second.needs, third.needs) == ({"1"}, (first.id,), (second.id,))
    assert ("See the due date" in second.prompt, "functional" in second.prompt) == (True, True)


def test_a_bare_list_of_features_with_equal_words_is_ticked_one_by_one():
    plan = load(json.dumps([{"description": "Lend", "passes": False}] * 2), name="f.json")
    assert [each["passes"] for each in json.loads(land_tick(plan, plan.tasks[1].id)["f.json"])] == [False, True]
    assert "f.json:2: feature 2 has no description" in refusal(
        '[{"description": "a", "passes": true},\n{}]', name="f.json"
    )


def test_cursors_todos_are_the_tasks_and_its_body_is_for_all():
    plan = sample("cursor")
    assert (needs(plan), plan.done) == ({"index": "", "query": "index", "page": "query"}, {"index"})
    assert all(words in plan.settings.goal for words in ("One box: title or author", "Accents are folded"))
    text = land_tick(plan, "page")[PATHS["cursor"]]
    assert (b'    status: "completed"' in text, b"\nstatus: pending" in text) == (True, True)


def test_a_cursor_plan_without_todos_is_a_checklist_and_a_cut_todo_is_refused():
    assert load("---\nname: a\ntodos: []\n---\n- [ ] Dig", name="a.plan.md").format == "checklist"
    with pytest.raises(PlanError, match=r"plan\.md:7: YAML takes '#12' for a comment"):
        edited("cursor", "Index the titles", "Fix issue #12")


def test_a_todo_with_no_status_gets_one():
    plan = load("---\ntodos:\n- id: a\n  content: Dig\n---\n", name="a.plan.md")
    land_tick(plan, "a")
    assert reload("a.plan.md").done == {"a"}


def test_a_tracks_manual_verification_goes_to_no_agent_and_is_never_ticked():
    plan = sample("gemini-track")
    titles = ["Record the donor", "Thank the donor", "Print a bookplate", "Verify that gifts can be lent"]
    assert ([task.title for task in plan.tasks], len(plan.done)) == (titles, 2)
    assert plan.for_a_person == ("User Manual Verification 'Phase 2: Shelving'",)
    assert not any(words in task.prompt for task in plan.tasks for words in ("Manual", "the light", "1a2b3c4"))
    for task in plan.tasks:
        land_tick(plan, task.id)
    assert Path(PATHS["gemini-track"]).read_text().count("[ ]") == 2
    assert reload(Path(PATHS["gemini-track"]).parent).settings.name == "gifts_20260105"
    assert "index of tracks" in refusal("- [ ] Track: gifts", name="conductor/tracks.md")


def test_a_hash_that_the_tool_adds_makes_no_new_task():
    plan = edited("gemini-track", "[~] Task: Print a bookplate", "[x] Task: Print a bookplate 0f1e2d3")
    assert list(by_id(plan)) == list(by_id(sample("gemini-track")))


PROSE = "Some words.\n" * 30


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (
            "## Phase 1\nDig.\n## Success criteria\n- [ ] Dry",
            "only criteria in its checkboxes (1, from line 4, under Succ",
        ),
        ("## Phase 1\nDig.\n## Phase 2\nPour.\n## Liste\n- [ ] Sec", "would be lost: Phase 1, Phase 2"),
        ("## Step 1\n### Wie\n### Ziel\n- [ ] a\n## Step 2\n- [ ] b", "would be lost: Step 1."),
        ("## Phase 1\nDig.\n\n**Verification:**\n- [ ] Deep\n- [ ] Dry", "would be lost: Phase 1."),
        (f"# Plan\n{PROSE}## Before launch\n- [ ] Dry", "too few to be its plan"),
    ],
)
def test_boxes_that_are_not_the_plan_send_it_to_the_copyist(text, why):
    with pytest.raises(Prose) as caught:
        load(text, name="plan.md")
    assert why in str(caught.value)
    assert len(reload("plan.md", format="checklist").tasks) == text.count("[ ]")


@pytest.mark.parametrize(
    "text",
    [
        f"# Notes\n{PROSE}## To do\n- [ ] Dig",
        f"# Notes\n{PROSE}\n- [ ] Dig",
        "# Validation of cards\n- [ ] Dig",
        "## Phase 1: Validate cards\n- [ ] Dig",
        "## Forms\n- [ ] Dig\n## Input validation\n- [ ] Pour",
    ],
)
def test_a_true_checklist_is_read_whole(text):
    assert len(load(text, name="plan.md").tasks) == text.count("[ ]")


def test_a_checklists_criteria_go_to_its_tasks_and_a_bare_step_is_named():
    plan = load(
        "## Phase 1\n- [ ] Dig\n### Exit criteria\n- [ ] It is deep\n## Phase 2\n- [ ] Pour\n## Phase 3\nPaint.\n"
        "## Acceptance Criteria\n- [ ] It stands\n",
        name="plan.md",
    )
    dig, pour = plan.tasks
    assert ("It is deep" in dig.prompt, "It is deep" in pour.prompt, pour.needs) == (True, False, (dig.id,))
    assert "It stands" in plan.settings.goal
    assert "nothing runs for them: Phase 3." in plan.notes[0]
