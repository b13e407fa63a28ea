"""Limits on the whole run: budgets, room on the machine, and agents that are all out. Each is a hold and a question."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from conductor.policy import agents, budgets, operator
from conductor.policy.actions import Action, AddHold, Ask, Close, LiftHold, Note, Remember
from conductor.policy.facts import RUN, Hold, Question, RunFacts

WARNING_SHARE = 0.8
LONGEST_OUTAGE = 3600  # after which the operator is asked about a faulty machine
LONGEST_HOLD = 24 * 3600  # after which the operator is asked
BUDGETS = tuple(budgets.SPENT)
_AMOUNT = {"budget_usd": "${:.2f}", "budget_tokens": "{:,.0f} tokens", "error_budget": "{:.0f} corrections in an hour"}


def enforce(run: RunFacts, corrections_this_hour: int, shortage: str | None) -> list[Action]:
    """Holds that follow from the figures, placed and lifted as they change."""
    memory, settings = run.memory, run.settings
    actions: list[Action] = []
    warned = dict(memory.warned)
    for name, spent, stated in (
        ("budget_usd", memory.cost_usd, settings.budget_usd),
        ("budget_tokens", memory.tokens, settings.budget_tokens),
        ("error_budget", corrections_this_hour, settings.error_budget),
    ):
        allowed = budgets.limit(name, stated, memory.extended)
        limit = math.inf if allowed is None else allowed
        near, over = spent > 0 and spent >= WARNING_SHARE * limit, spent > 0 and spent >= limit
        words = f"{name}: {_AMOUNT[name].format(spent)} spent, of {_AMOUNT[name].format(limit)}" if near else ""
        if not near:
            warned.pop(name, None)
        elif warned.get(name) != limit:
            warned[name] = limit
            actions.append(Note("warning", words))
        actions += _hold_while(run, name, words if over else None)
    if warned != memory.warned:
        actions.append(Remember({"warned": warned}))
    # The clock was set back, so nobody knows when these end. An agent that still has to rest will say so again.
    actions += [LiftHold(hold) for hold in run.holds if hold.until and hold.since > run.now + 1]
    return actions + _hold_while(run, "shortage", shortage)


def _hold_while(run: RunFacts, reason: str, detail: str | None) -> list[Action]:
    hold = run.hold(reason)
    if detail and not hold:
        return [AddHold(Hold(RUN, reason, detail, run.now))]
    return [LiftHold(hold)] if hold and not detail else []


def helper_agent(chain: Sequence[str], live: dict[str, int], run: RunFacts) -> str | None:
    """The agent for a helper role, or None if it has to wait. A spent budget holds helper roles up too."""
    return None if run.hold(*BUDGETS) else agents.choose(chain, live, run)


def review_questions(
    run: RunFacts, asked: Sequence[Question], wanting: bool, starved: Collection[Sequence[str]]
) -> list[Action]:
    """Ask about each limit that keeps work waiting, act on answers, and withdraw questions that no longer stand."""
    if answered := next((question for question in asked if question.answer), None):
        return [Close(answered.id), *_act_on(answered, run)]
    due = {ask.subject: ask for ask in _questions(run, starved)}
    subjects = {question.subject for question in asked}
    return [
        *(Close(question.id) for question in asked if question.subject not in due),
        *(ask for subject, ask in due.items() if wanting and subject not in subjects),
    ]


def gives_up(run: RunFacts, asked: Sequence[Question]) -> Question | None:
    """The unanswered question that ends an idle run. A usage limit ends by itself, and so may an outage."""
    resting = any(hold.reason in ("usage_limit", "reserve") and (hold.until or 0) > run.now for hold in run.holds)
    outage = run.hold("machine")
    probing = outage is not None and run.now - outage.since < LONGEST_HOLD
    may_pass = {"long_hold": resting, "machine": probing}
    expired = (question for question in asked if question.age >= run.settings.operator_wait)
    return next((question for question in expired if not may_pass.get(question.subject)), None)


def _questions(run: RunFacts, starved: Collection[Sequence[str]]) -> Iterator[Ask]:
    for name in BUDGETS:
        if hold := run.hold(name):
            text = f"{hold.detail}, so nothing new starts.\n\nTo extend it, approve with the new sum as your note."
            yield Ask(name, text, ("approve", "abort"))
    if hold := run.hold("error_budget"):
        text = f"{hold.detail}, so nothing new starts.\n\nSee `conductor errors` for a common cause. Approve to go on."
        yield Ask("error_budget", text, ("approve", "retry", "abort"))
    out = {agents.scope(name) for chain in starved if all(agents.is_out(name, run) for name in chain) for name in chain}
    if out:
        causes = "\n".join(hold.detail for hold in run.holds if hold.scope in out and hold.until is None)
        yield Ask("agents", f"No agent can work.\n\n{causes}\n\nOnce that is mended, answer retry.", ("retry", "abort"))
    outage = run.hold("machine")
    if outage and run.now - outage.since >= LONGEST_OUTAGE:
        text = f"For an hour, {outage.detail}\n\nIt is tried again every few minutes. Answer retry to try it now."
        yield Ask("machine", text, ("retry", "abort"))
    wanted = {agents.scope(name) for chain in starved for name in chain}
    blocking = [hold for hold in run.holds if hold.reason == "shortage" or (hold.scope in wanted and hold.until)]
    if old := [hold.detail for hold in blocking if run.now - hold.since >= LONGEST_HOLD]:
        text = "Work has been held up for 24 hours.\n\n" + "\n".join(old) + "\n\nAnswer retry to try again now."
        yield Ask("long_hold", text, ("retry", "abort"))


def _act_on(question: Question, run: RunFacts) -> list[Action]:
    if question.answer == "abort":
        return operator.abort(run)
    if question.subject == "error_budget":
        return [Remember({"corrections_since": run.now})]
    if question.subject in BUDGETS:
        if (amount := _sum_in(question.note)) is None:
            return [Note("warning", f"{question.subject} was not extended: the note must be the new sum, such as 20")]
        return [Remember({"extended": run.memory.extended | {question.subject: amount}})]
    if question.subject == "machine":
        outage = run.hold("machine")
        return [AddHold(replace(outage, since=run.now)), Remember({"probe_at": 0})] if outage else []
    if question.subject == "agents":
        return [LiftHold(hold) for hold in run.holds if hold.scope != RUN and hold.until is None]
    shortage = run.hold("shortage")
    renewed = [AddHold(replace(shortage, since=run.now))] if shortage else []
    return [*(LiftHold(hold) for hold in run.holds if hold.scope != RUN), *renewed]


def _sum_in(note: str) -> float | None:
    try:
        amount = float(note.strip().removeprefix("$").replace(",", "").replace("_", ""))
    except ValueError:
        return None
    return amount if 0 < amount < math.inf else None


def is_news(hold: Hold, run: RunFacts) -> bool:
    """Whether the operator should hear of a hold. Those that only a person can lift come with a question instead."""
    if any(
        old.scope == hold.scope and old.reason == hold.reason and (old.until or math.inf) > run.now for old in run.holds
    ):
        return hold.strikes == agents.STRIKES
    return (
        hold.reason in ("usage_limit", "reserve", "shortage", "checked_out", "machine")
        or hold.strikes == agents.STRIKES
    )
