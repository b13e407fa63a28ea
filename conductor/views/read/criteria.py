"""The criteria of `accept`, each with its verdict on the work as it stands now."""

from contextlib import suppress
from typing import TypedDict

from conductor.refusal import Refusal
from conductor.store.queries.reading import fact
from conductor.views.read.moment import Moment


class CriterionRow(TypedDict):
    text: str
    verdict: str  # met, unmet or unknown
    evidence: str


def criteria(now: Moment) -> list[CriterionRow]:
    stored = fact(now.db, "settings") or {}
    if not stored.get("accept"):
        return []
    from conductor.plan.model import Settings
    from conductor.policy.rulings import history_of
    from conductor.store.queries import rulings

    settings, every = Settings.model_validate(stored), rulings.every(now.db)
    tree = _tip_tree(now) if now.commands.branch else rulings.shared_tree(now.db)
    rows: list[CriterionRow] = []
    for criterion in settings.accept:
        history = history_of(criterion, every, settings)
        if ruling := next((each for each in history if each.tree == tree), None):
            rows.append({"text": criterion.text, "verdict": ruling.verdict, "evidence": ruling.evidence})
        else:
            earlier = f" Before the work changed it was {history[0].verdict}: {history[0].evidence}" if history else ""
            rows.append({"text": criterion.text, "verdict": "unknown", "evidence": f"Not judged yet.{earlier}"})
    return rows


def _tip_tree(now: Moment) -> str | None:
    """Git is asked, since the user may have committed to the branch."""
    if repository := now.commands.repository:
        with suppress(Refusal):  # the branch may have been merged and deleted
            return repository.tree_of(repository.tip())
    return (fact(now.db, "memory") or {}).get("gated_tree")
