"""A project's runs and what each needs, which `runs --json` prints."""

from pathlib import Path
from typing import Literal, TypedDict

from conductor.refusal import Refusal, as_refusals
from conductor.store.discovery import runs_in
from conductor.store.files import RunFiles
from conductor.store.queries import findings, present
from conductor.store.queries.reading import glancing
from conductor.views.read.overview import RunState, state_of
from conductor.words import counted
from musician.states import State


class Listed(TypedDict):
    name: str  # for --run
    state: RunState | Literal["unreadable"]
    total: int
    complete: int
    questions: int
    findings: int
    started_at: str | None
    needs: str  # from the operator, in words; empty if nothing


class Runs(TypedDict):
    runs: list[Listed]


def runs_of(root: Path) -> Runs:
    """The one that was last started comes first."""
    listed = [_listed(name, files) for name, files in sorted(runs_in(root).items())]
    return {"runs": sorted(listed, key=lambda run: run["started_at"] or "", reverse=True)}


def _listed(name: str, files: RunFiles) -> Listed:
    try:
        with as_refusals(), glancing(files) as db:
            daemon, counts = present.daemon(db), present.counts(db)
            state, _ = state_of(db, files, daemon, counts)
            questions, is_paused = present.open_question_count(db), present.is_paused(db)
            is_set_aside, standing = present.is_set_aside(db), sum(findings.counts(db).values())
    except Refusal as refusal:
        return Listed(
            name=name,
            state="unreadable",
            total=0,
            complete=0,
            questions=0,
            findings=0,
            started_at=None,
            needs=str(refusal),
        )
    needs = [
        *([f"an answer to {counted(questions, 'question')}"] if questions else []),
        *([f"a look at {counted(standing, 'finding')}"] if standing else []),
        *(["to be resumed"] if is_paused else []),
        *(["to be started again"] if state not in ("running", "finished") else []),
    ]
    return Listed(
        name=name,
        state=state,
        total=sum(counts.values()) - counts.get(State.REMOVED, 0),
        complete=counts.get(State.COMPLETE, 0),
        questions=questions,
        findings=standing,
        started_at=daemon.started_at,
        needs="" if is_set_aside else ", and ".join(needs),
    )
