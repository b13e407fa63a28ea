"""The plan's own rules for errors, under `fixes`."""

from collections.abc import Sequence
from dataclasses import replace

from conductor.plan.model import FixRule
from conductor.policy.facts import Failure, Response
from conductor.policy.failures.evidence import gist
from conductor.words import clip

# Seconds for one search, during which the daemon does nothing else. A sound pattern needs about a millisecond.
_SEARCH_TIME = 0.25
_SHORT_LINE = 1000


def apply(rules: Sequence[FixRule], failure: Failure, earlier: Sequence[Failure]) -> tuple[Failure, list[FixRule]]:
    """The first matching rule with a type gives the type, and the first with an untried fix gives the fix.

    Also returns the rules that were too slow to say whether they match.
    """
    if failure.type in ("agent", "context", "review", "handoff") or failure.is_about_findings:
        return failure, []
    text = f"{failure.summary}\n{failure.output or failure.evidence}"
    matches, too_slow = [], []
    for index, rule in enumerate(rules):
        try:
            matched = _search(rule.match, text)
        except TimeoutError:
            too_slow.append(rule)
            continue
        if matched is not None:
            matches.append((index, gist(matched)[:500]))
    tried = {(each.rule, each.matched) for each in earlier if each.response is Response.CORRECT}
    untried = (match for match in matches if match not in tried and (rules[match[0]].fix or rules[match[0]].run))
    chosen, matched = next(untried, (None, ""))
    kind = next((kind for index, _ in matches if (kind := rules[index].type)), failure.type)
    return replace(failure, type=kind, rule=chosen, matched=matched), too_slow


def _search(pattern: str, text: str) -> str | None:
    import regex  # unlike `re`, it can give up

    try:
        found = regex.search(pattern, text, regex.MULTILINE, timeout=_SEARCH_TIME)
    except TimeoutError:
        # Patterns such as `.*word` are slow only on long lines.
        shortened = "\n".join(clip(line, _SHORT_LINE) for line in text.split("\n"))
        found = regex.search(pattern, shortened, regex.MULTILINE, timeout=_SEARCH_TIME)
    return str(found[0]) if found else None
