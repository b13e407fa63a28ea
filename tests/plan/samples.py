"""Plans to read in tests. All paths are relative to the current folder, which is the project."""

import shutil
from pathlib import Path

import pytest

from conductor.plan.loading import load_plan
from conductor.plan.options import Options
from conductor.plan.problems import PlanError
from conductor.plan.ticks import tick

FIXTURES = Path(__file__).parent / "fixtures"
PATHS = {
    "speckit": "specs/001-lending/tasks.md",
    "taskmaster": ".taskmaster/tasks/tasks.json",
    "ccpm": ".claude/epics/returns",
    "lattice": "desk/tasks",
    "kiro": ".kiro/specs/shelves/tasks.md",
    "superpowers": "docs/plans/renewals.md",
    "ralph": "prd.json",
    "beads": ".beads/issues.jsonl",
    "openspec": "openspec/changes/add-fines/tasks.md",
    "gsd": ".planning/phases/02-holds",
    "gsd-roadmap": ".planning/ROADMAP.md",
    "bmad": "docs/stories/1.2.story.md",
    "backlog": "backlog/tasks",
    "features": "feature_list.json",
    "cursor": ".cursor/plans/search_1a2b3c4d.plan.md",
    "gemini-track": "conductor/tracks/gifts_20260105/plan.md",
    "checklist": "TODO.md",
}


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def reload(name, *overrides, **options):
    return load_plan(Path(name), Path.cwd(), Options(overrides, **options))


def load(text, *overrides, name="plan.yaml", **options):
    return reload(write(name, text), *overrides, **options)


def refusal(text, *overrides, **options):
    with pytest.raises(PlanError) as caught:
        load(text, *overrides, **options)
    return str(caught.value)


def sample(format, **options):
    shutil.copytree(FIXTURES / format, Path.cwd(), dirs_exist_ok=True)
    return reload(PATHS[format], **options)


def by_id(plan):
    return {task.id: task for task in plan.tasks}


def land_tick(plan, task_id, done=True):
    changes = tick(plan, task_id, lambda name: Path(name).read_bytes() if Path(name).exists() else None, done)
    for name, data in changes.items():
        if data is None:
            Path(name).unlink()
        else:
            write(name, data)
    return changes
