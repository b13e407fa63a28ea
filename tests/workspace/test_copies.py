import pytest

from tests.workspace.scratch import Project, sh


def test_copies_are_there_and_never_land(root):
    sh(root, "echo secret > ../env; ln -s ../env .env; mkdir -p deps/x; echo 1 > deps/x/lib; echo 2 > local.json")
    sh(root, "echo edited > b.txt")
    project = Project.start(root, copied=[".env", "deps", "*.json", "b.txt", "../env"])
    change = project.work("t", "cat .env deps/x/lib local.json b.txt > seen; rm .gitignore; echo 3 > local.json")
    assert change.paths == (".gitignore", "seen")
    commit = project.land("t", change).commit
    assert project.landed("seen").split() == ["secret", "1", "2", "b"]
    project.workspaces.open_for_check(project.path("check"), commit)
    assert sh(project.path("check"), "cat .env local.json") == "secret\n2"


def test_an_edit_of_a_copy_stays_reachable(root):
    sh(root, "echo 1 > local.json")
    project = Project.start(root, copied=["local.json"])
    assert project.work("t", "echo scribble >> local.json").paths == ()
    assert "+scribble" in project.history("t")


def test_an_uncommitted_plan_and_its_documents_are_seen_and_are_no_change(root):
    sh(root, "mkdir specs; echo plan > specs/plan.md; echo notes > specs/notes.md; echo edited > b.txt")
    project = Project.start(root, sources=["specs/plan.md"], documents=["specs/notes.md", "a.txt", "b.txt"])
    assert project.work("t", "touch specs/* b.txt; git add -A; git commit -qm all").paths == ()
    assert sh(project.path("t"), "cat specs/* b.txt").split() == ["notes", "plan", "edited"]
    project.workspaces.open_for_check(project.path("check"), project.repository.tip())
    assert sh(project.path("check"), "cat specs/plan.md b.txt") == "plan\nb"


def test_an_edit_of_an_uncommitted_document_lands_and_later_tasks_see_it(root):
    sh(root, "echo notes > notes.md; echo edited > b.txt")
    project = Project.start(root, documents=["notes.md", "b.txt"])
    project.land("a", project.work("a", "echo more | tee -a notes.md b.txt"))
    assert (project.landed("notes.md"), project.landed("b.txt")) == ("notes\nmore", "edited\nmore")
    assert project.work("b", "grep more notes.md; grep more b.txt").paths == ()


def test_an_edit_of_an_ignored_document_stops_the_task_until_it_is_added_by_force(root):
    sh(root, "echo notes > notes.log")
    project = Project.start(root, documents=["notes.log"])
    [obstacle] = project.work("t", "echo more >> notes.log").obstacles
    assert "Git ignores notes.log" in obstacle
    project.land("t", project.work("t", "git add --force notes.log"))
    assert project.landed("notes.log") == "notes\nmore"


@pytest.mark.parametrize("commit", ["git add plan; git commit -qm plan", "true"])
@pytest.mark.parametrize(
    ("before", "ticked"),
    [("- [ ] One", "- [X] One"), ('{"passes": false}', '{"passes": true}'), ("status: open", "status: in-progress")],
)
def test_of_a_musicians_edits_to_the_plan_only_ticks_are_dropped(root, commit, before, ticked):
    sh(root, f"echo '{before}' > plan; {commit}")
    project = Project.start(root, sources=["plan"])
    assert project.work("t", f"echo '{ticked}' > plan").paths == ()
    assert project.work("t", "echo 'A note' >> plan").paths == ("plan",)


def test_ignored_instructions_reach_a_task_and_never_land(root):
    sh(root, "printf '%s\\n' CLAUDE.local.md AGENTS.md .claude/ .agents/own/ >> .gitignore; git commit -qam ignore")
    sh(root, "mkdir -p web .claude/rules .claude/worktrees/w .agents/own ../skills; ln -s ../../skills .claude/skills")
    wanted = [".agents/own/a", ".claude/rules/r.md", ".claude/skills/s", "AGENTS.md", "web/CLAUDE.local.md"]
    sh(root, f"echo rule | tee {' '.join(wanted)} .claude/worktrees/w/f other.log")
    project = Project.start(root)
    project.open("t")
    assert sorted(sh(project.path("t"), "git ls-files --others").split()) == wanted
    assert project.work("t", "rm .gitignore; echo mine >> AGENTS.md; git add -Af .").paths == (".gitignore",)
