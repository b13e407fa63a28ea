import json
import re
from pathlib import Path

import pytest

from conductor.plan.secrets import known_secrets, secrets_of
from conductor.plan.ticks import tick
from tests.plan.samples import PATHS, land_tick, load, reload, sample, write

MARKS = re.compile(
    r'\[.\]|"(pending|in-progress|completed|done|open|closed)"|true|false|"closed_at":"[^"]*",|open|closed|Blocked'
    r"|(?<=\| )(Complete|Not started)|Waiting|Shelved|pending|in_progress|completed"
)


@pytest.mark.parametrize("format", [format for format in PATHS if format != "gsd"])  # which has no place for a tick
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_tick_finishes_its_task_and_changes_nothing_else(format, encoding, newline):
    clean = sample(format)

    def unmarked():
        return sorted(MARKS.sub("", file.read_bytes().decode(encoding)) for file in Path().rglob("*") if file.is_file())

    for file in [file for file in Path().rglob("*") if file.is_file()]:
        write(file, file.read_text().replace("\n", newline).encode(encoding))
    plan, before = reload(PATHS[format]), unmarked()
    assert (plan.tasks, plan.done, plan.settings) == (clean.tasks, clean.done, clean.settings)
    done = set(plan.done)
    for finish in (True, False):
        for task in plan.tasks:
            land_tick(plan, task.id, finish)
            assert land_tick(plan, task.id, finish) == {}
            done = done | {task.id} if finish else done - {task.id}
            again = reload(PATHS[format])
            assert (again.done, again.settings, unmarked()) == (done, plan.settings, before)
            assert [(each.id, each.prompt) for each in again.tasks] == [(each.id, each.prompt) for each in plan.tasks]


def test_a_tick_finds_its_task_after_lines_have_moved():
    plan = load("- [ ] One\n- [ ] Two", name="TODO.md")
    changed = tick(plan, plan.tasks[1].id, lambda _: b"\xef\xbb\xbf- [ ] New\r\n- [ ] Two\n- [ ] One")
    assert changed == {"TODO.md": b"\xef\xbb\xbf- [ ] New\r\n- [x] Two\n- [ ] One"}


def test_there_is_nothing_to_tick_without_a_readable_tracked_plan():
    plan = sample("ralph")
    assert tick(plan, "US-1", lambda _: None) == tick(plan, "US-1", lambda _: b"{") == land_tick(plan, "other") == {}
    assert land_tick(load("tasks: [{id: a, run: x}]"), "a") == {}


def test_a_kiro_parent_is_ticked_with_its_last_child():
    plan = sample("kiro")
    assert b"- [ ] 1. Store" in land_tick(plan, "1.2")[PATHS["kiro"]]
    assert b"- [x] 1. Store" in land_tick(plan, "1.3")[PATHS["kiro"]]


def test_a_group_ticks_all_of_its_steps():
    plan = sample("speckit", group="phase")
    land_tick(plan, plan.tasks[0].id)
    assert reload(PATHS["speckit"]).done == {"T001", "T002", "T003", "T004", "T005", "T007"}
    assert reload(PATHS["speckit"], group="phase").done == {plan.tasks[0].id}


def test_taskmaster_ticks_only_in_its_own_tag():
    plan = sample("taskmaster", tag="kiosk")
    before = Path(PATHS["taskmaster"]).read_text()
    after = land_tick(plan, "1")[PATHS["taskmaster"]].decode()
    assert json.loads(after)["kiosk"]["tasks"][0]["status"] == "done"
    assert json.loads(after)["master"] == json.loads(before)["master"]


def test_a_closed_bead_has_its_time():
    line = land_tick(sample("beads"), "lib-1")[PATHS["beads"]].splitlines()[0]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:]{8}Z", json.loads(line)["closed_at"])


def test_a_missing_status_is_added():
    plan = load('{"userStories": [{"id": "a"}]}', name="prd.json")
    assert json.loads(land_tick(plan, "a")["prd.json"]) == {"userStories": [{"id": "a", "passes": True}]}


def test_a_late_item_brings_the_users_file_unless_that_loses_a_line_or_lands_a_secret(monkeypatch):
    plan = load("Intro\n\n- [ ] One\n- [ ] Two\n", name="TODO.md")
    late = plan.tasks[1].id
    assert tick(plan, late, lambda _: b"Intro\n\n- [x] One\n") == {"TODO.md": b"Intro\n\n- [x] One\n- [x] Two\n"}
    assert tick(plan, late, lambda _: b"Intro, by a colleague\n\n- [x] One\n") == {}

    monkeypatch.setenv("SHOP_TOKEN", "a1b2c3d4e5f6g7")
    plan = load("- [ ] One\n- [ ] Log in with a1b2c3d4e5f6g7\n", name="TODO.md")
    secrets_of(plan, afresh=True)
    assert tick(plan, plan.tasks[1].id, lambda _: b"- [x] One\n") == {}
    known_secrets.cache_clear()


def test_a_late_item_in_a_new_file_of_a_tracked_plan_lands_ticked():
    plan = sample("backlog")
    late = next(task.id for task in plan.tasks if task.id not in plan.done)
    path = plan.origins[late][0][0]
    changed = tick(plan, late, lambda name: None if name == path else Path(name).read_bytes())
    assert changed == land_tick(plan, late) != {}
    assert tick(plan, late, lambda _: None) == {}
