"""What a budget stands at. The views ask too, so this imports nothing heavy."""

from collections.abc import Mapping

SPENT = {"budget_usd": "cost_usd", "budget_tokens": "tokens"}  # each budget, and the field of `Memory` that it limits


def limit(name: str, stated: float | None, extended: Mapping[str, float]) -> float | None:
    """The higher of the plan's sum and the one that the operator approved. None if the plan sets none."""
    return None if stated is None else max(stated, extended.get(name, 0))


def needs_sum(subject: str, choice: str) -> bool:
    """Whether this answer to a question must come with the new budget."""
    return choice == "approve" and subject in SPENT
