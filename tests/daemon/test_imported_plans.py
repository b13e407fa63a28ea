"""Plans in other tools' formats, and prose, run as they are."""

import json
import shutil
from pathlib import Path

import pytest

from tests.harness import answers

FIXTURES = Path(__file__).parents[1] / "plan/fixtures"
WORKER = 'cat > "$OUT/prompt"; echo "$CONDUCTOR_TASK_ID" >> "$OUT/launches"; touch $CONDUCTOR_SESSION_ID'


def configure(project, **commands):
    roles = "".join(f'{role} = "{role}"\n' for role in commands)
    agents = "".join(f"agents.{role}.command = {json.dumps(command)}\n" for role, command in commands.items())
    project.write("conductor.toml", f'name = "plan"\noperator_wait = 0\nbackoff = 0\n{roles}{agents}')


def unfinished(project, path):
    return [
        task["id"] for task in json.loads(project.conductor("plan", path, "--json").stdout)["tasks"] if not task["done"]
    ]


@pytest.mark.parametrize(
    ("format", "path"),
    [
        ("speckit", "specs/001-lending/tasks.md"),
        ("ralph", "prd.json"),
        ("lattice", "desk/tasks"),
    ],
)
def test_ticks_land_with_the_work_so_that_a_merged_plan_has_nothing_left_to_do(project, format, path):
    shutil.copytree(FIXTURES / format, project.root, dirs_exist_ok=True)
    configure(project, agent=WORKER)
    project.init_git()
    to_do = unfinished(project, path)

    project.start(plan=path)
    assert sorted(project.landings()) == sorted(to_do) and not project.git("status", "--porcelain")

    project.git("merge", "conductor/plan")
    assert not unfinished(project, path)
    project.start(plan=path)
    project.start("--fresh", plan=path)
    assert sorted(project.lines("launches")) == sorted(to_do)


def test_a_line_inserted_in_a_checklist_does_not_confuse_which_tasks_are_done(project):
    configure(project, agent=WORKER)
    project.init_git({"TODO.md": "- [ ] Buy flour\n- [ ] Bake\n"})
    project.start(plan="TODO.md")
    project.git("merge", "conductor/plan")
    project.write("TODO.md", "- [ ] Find a recipe; $(touch ran)\n- [x] Buy flour\n- [x] Bake\n")
    project.start(plan="TODO.md")
    assert len(project.lines("launches")) == 3
    assert "Find a recipe; $(touch ran)" in project.lines("prompt")
    assert "ran" not in project.git("ls-tree", "--name-only", "conductor/plan").split()


def test_a_revert_takes_its_tick_back(project):
    configure(project, agent=WORKER)
    project.init_git({"TODO.md": "- [ ] One\n- [ ] Two\n"})
    project.start(plan="TODO.md")
    project.conductor("revert", project.landings()[0])
    assert project.landed("TODO.md") == "- [ ] One\n- [x] Two"


def test_prose_becomes_tasks_that_run_after_a_yes_and_resuming_calls_no_model(project):
    wrong = answers(
        tasks=[{"id": "a", "prompt": "Dig.", "needs": ["b"]}, {"id": "b", "prompt": "Sow.", "needs": ["a"]}]
    )
    right = answers(tasks=[{"id": "dig", "prompt": "Dig."}, {"id": "sow", "prompt": "Sow.", "needs": ["dig"]}])
    copyist = f'echo x >> "$OUT/copies"; if grep -q "could not be used"; then {right}else {wrong}fi'
    configure(project, agent=WORKER, copyist=copyist)
    project.write("notes.md", "First dig the bed over, and then sow it.\n")

    said = project.start(plan="notes.md", expect=2).stderr
    assert "sow (after dig)" in said and "--yes" in said and not project.lines("launches")
    project.start("--yes", plan="notes.md")
    project.start(plan="notes.md")
    assert (project.lines("launches"), len(project.lines("copies"))) == (["dig", "sow"], 2)


def test_a_copyist_that_fails_is_exit_2(project):
    configure(project, agent=WORKER, copyist='echo x >> "$OUT/copies"; echo nonsense')
    project.write("notes.md", "Do something nice.\n")
    assert "could not turn notes.md" in project.start("--yes", plan="notes.md", expect=2).stderr
    assert len(project.lines("copies")) == 3
