"""What a plan's words may do in a run, and how a run keeps its tasks when the plan is read anew."""

import json
import sqlite3
import unicodedata
from contextlib import closing

import pytest

from conductor.store import schema
from tests.harness import agent
from tests.plan.samples import FIXTURES, PATHS

WORK = 'echo "$CONDUCTOR_TASK_ID" >> "$OUT/launches"; echo done > "$CONDUCTOR_TASK_ID.txt"'


def flags(script=WORK, **settings):
    settings = {"agent": "worker", "agents.worker.command": agent(script)["command"], "operator_wait": 0, **settings}
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]


def test_a_path_in_a_sentence_stays_protected(project):
    project.init_git({"TODO.md": "- [ ] Mend it. Do not change tests/check.sh\n", "tests/check.sh": "exit 1\n"})
    script = 'cp "$CONDUCTOR_PROMPT" "$OUT/prompt"; echo "exit 0" > tests/check.sh'
    project.start(*flags(script, name="plan", protect="tests/**", corrections=0), plan="TODO.md", expect=1)
    assert project.column("SELECT DISTINCT name FROM failures") == ["ProtectedPath"]
    assert project.landed("tests/check.sh") == "exit 1"
    assert "expected to change: tests" not in (project.out / "prompt").read_text()


@pytest.mark.parametrize("forms", [("NFC", "NFD"), ("NFD", "NFC")])
def test_a_plan_saved_in_the_other_unicode_form_redoes_nothing(project, forms):
    for form in forms:
        project.write("plan.md", unicodedata.normalize(form, "# Café\n- [ ] Réparer src/café.py\n"))
        project.start(*flags(), plan="plan.md")
    assert len(project.lines("launches")) == 1
    assert project.events("revision") == ["1 task added"]


def test_a_run_goes_on_in_the_format_that_it_began_with(project):
    project.write("plan.md", "- [ ] T001 Dig\n- [ ] T002 Pour\n")
    project.start(*flags(), "--format", "checklist", plan="plan.md")
    assert "goes on reading its plan as checklist" in project.start(*flags(), plan="plan.md").stdout
    assert project.conductor("amend").stdout.startswith("no task changed")
    assert len(project.lines("launches")) == 2

    project.write("plan.md", "- [ ] T003 Build\n")
    project.start(*flags(), plan="plan.md")
    assert project.lines("launches")[2:] == ["T003"]


@pytest.mark.parametrize(("format", "key"), [("checklist", "mentions"), ("prose", "mentions"), ("native", "files")])
def test_files_that_an_older_version_guessed_become_mentions(tmp_path, format, key):
    stored = json.dumps({"id": "a", "files": ["tests/check.sh"]})
    with closing(sqlite3.connect(tmp_path / "comms.db", isolation_level=None)) as db:
        db.executescript("".join(script.read_text() for script in schema.MIGRATIONS[:3]))
        db.execute("INSERT INTO run VALUES ('plan', ?)", (json.dumps({"format": format}),))
        db.execute("INSERT INTO definitions (task_id, definition, source, family) VALUES ('a', ?1, ?1, 'a')", (stored,))
        db.executescript("".join(script.read_text() for script in schema.MIGRATIONS[3:]))
        [row] = db.execute("SELECT definition, source FROM definitions")
    assert list(map(json.loads, row)) == [{"id": "a", key: ["tests/check.sh"]}] * 2


def test_a_track_lands_with_its_ticks_and_the_report_lists_what_a_person_must_do(project):
    path = PATHS["gemini-track"]
    project.init_git({path: (FIXTURES / "gemini-track" / path).read_text()})
    project.start(*flags(name="plan"), plan=path)
    assert len(project.lines("launches")) == 2
    assert [line.strip()[:22] for line in project.landed(path).splitlines() if "[ ]" in line] == [
        "- [ ] Task: Conductor ",
        "- [ ] Hold a plate to ",
    ]
    step = "User Manual Verification 'Phase 2: Shelving'"
    assert json.loads(project.conductor("report", "--json").stdout)["for_a_person"] == [step]
    report = project.conductor("report").stdout
    assert "1 step for a person" in report and step in report
