"""What follows from the inspection of a change: it is refused, it is sent back once, or it lands with findings."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto

from conductor.plan.model import Settings
from conductor.policy import messages
from conductor.policy.facts import SENT_BACK, Failure, TaskFacts
from conductor.policy.findings import Effect, Finding
from conductor.policy.landing import paths, tallies
from conductor.policy.landing.tallies import Tally
from conductor.value import Value
from conductor.words import clip, counted
from conductor.workspace.inspected import File, Inspection

MEGABYTE = 1 << 20
LARGE, TOO_LARGE = 5 * MEGABYTE, 100 * MEGABYTE  # GitHub refuses a push that holds the second
_MOST_LISTED, _LONGEST_WORDS = 20, 2000
_SILENCE = "(nothing)"  # an answer is never empty, since words are what marks a finding as sent back already
_ADVICE = {
    "secret": "A secret never lands. Take it out of the file, and read it from the environment. "
    "For a test, make the key when the test runs, or use one that is plainly made up.",
    "large": "Delete the file, or have git ignore it, unless the project needs it. Over 100 MB, it cannot land.",
    "portable": "Use the path that is there already, or choose another name.",
    "ignored": "If the file is part of the work, run `git add --force` on it or mend `.gitignore`. If not, delete it.",
    "undoes": "That work is part of the same plan. Put it back, unless your task needs it gone.",
    "tests": "Put the tests back and make them pass, unless your task needs them gone.",
}
_ONLY_PRAISE = re.compile(
    r"(?i)(\W|\b(lgtm|ok|okay|approved?|all|looks?|good|fine|great|correct|well|done|to me|none|n/a|nice|work"
    r"|no (issues|problems|remarks|concerns)( found)?)\b)*"
)


class Consequence(Enum):
    REFUSED = auto()
    SENT_BACK = auto()
    NOTED = auto()


class Concern(Value):
    finding: Finding
    consequence: Consequence


class Assessment(Value):
    """Of one task's change. It grows as the change is built and checked."""

    concerns: tuple[Concern, ...] = ()
    sent_back: tuple[Finding, ...] = ()  # earlier, each with the musician's answer
    effect: Effect = Effect()
    may_lose_tests: bool = False  # its `files` names a test file that it deletes

    def adding(self, concerns: Iterable[Concern]) -> "Assessment":
        return replace(self, concerns=(*self.concerns, *concerns))

    def explaining(self, failure: Failure) -> Failure:
        """Adds the files that were left out to a failure. They may be its cause, and the musician cannot see that."""
        junk = [concern.finding for concern in self.concerns if concern.finding.kind == "junk"]
        note = messages.labelled("These files of yours are not part of the change", _listed(junk))
        return replace(failure, evidence=messages.paragraphs(failure.evidence, note))

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The findings that the change lands with."""
        words = {finding.kind: finding.words for finding in self.sent_back}
        return tuple(
            replace(
                each.finding,
                words=words.get(each.finding.kind, "") if each.consequence is Consequence.SENT_BACK else "",
            )
            for each in self.concerns
        )


class Objection(Value):
    failure: Failure
    findings: tuple[Finding, ...]


def assess(seen: Inspection, sent_back: Sequence[Finding], task: TaskFacts, settings: Settings) -> Assessment:
    """A path that the task's `files` names raises nothing, unless it holds a secret or cannot be pushed."""
    allowed = task.spec.files
    scripts = paths.scripts_in(settings.check, settings.workdir)
    scripts |= paths.scripts_in(task.spec.check, task.spec.workdir or settings.workdir)
    concerns = [*_ignored(seen), *_large(seen), *_undoes(seen), *_tests(seen, scripts), *_left_out(seen)]
    others = [concern for concern in concerns if not paths.is_named(concern.finding.path, allowed)]
    if task.failures and task.failures[-1].cause == "one_side":  # that asked it why it undoes another's work
        sent_back = [*sent_back, Finding("undoes", detail=task.failures[-1].message)]
    # What a musician says first after being sent back is its answer. Later words are about other things.
    answer = clip((task.report or "").strip(), _LONGEST_WORDS) or _SILENCE
    return Assessment(
        (*_secrets(seen, allowed), *_too_large(seen, allowed), *others),
        tuple(replace(finding, words=finding.words or answer) for finding in sent_back),
        Effect(seen.added, seen.removed),
        any(paths.is_test_file(path) and paths.is_named(path, allowed) for path in seen.removed),
    )


def of_clashes(clashes: Sequence[tuple[str, str]], task: TaskFacts) -> Iterator[Concern]:
    for path, other in clashes:
        if not paths.is_named(path, task.spec.files):
            detail = f"differs from {other} only in case or Unicode form, so a Mac cannot check out both"
            yield Concern(Finding("portable", path, detail, cure=Effect(removes=(path, other))), Consequence.SENT_BACK)


def of_tallies(before: Sequence[Tally], after: Sequence[Tally], *, may_lose_tests: bool = False) -> Iterator[Concern]:
    if not after and not may_lose_tests:  # as when an import ends the runner with status 0
        for old in (tally for tally in before if tally.passed):
            detail = f"{old.runner}: the check counts no tests, where before the change {old}"
            yield Concern(Finding("tests", "", detail, cure=Effect(tallies=(old,))), Consequence.SENT_BACK)
    for old, new in tallies.declines(before, after):
        skips_more = new.skipped > old.skipped
        if skips_more or not may_lose_tests:
            # A count that fell has no cure: new tests would make up for it, and hide the ones that were lost.
            cure = Effect(tallies=(old,)) if skips_more else None
            detail = f"{old.runner}: {new}, where before the change {old}"
            yield Concern(Finding("tests", "", detail, cure=cure), Consequence.SENT_BACK)


def of_approval(feedback: str) -> Iterator[Concern]:
    if not _ONLY_PRAISE.fullmatch(feedback):
        yield Concern(Finding("review", "", clip(feedback.strip(), _LONGEST_WORDS)), Consequence.NOTED)


def objection(assessment: Assessment, task: TaskFacts) -> Objection | None:
    """Why the change goes back to its musician, if it does. It goes back once for each kind of finding."""
    refused = [concern.finding for concern in assessment.concerns if concern.consequence is Consequence.REFUSED]
    if refused:
        name = "SecretInChange" if any(finding.kind == "secret" for finding in refused) else "FileTooLarge"
        return Objection(_failure(name, refused), ())
    # It cannot run again, or the operator has approved it.
    if task.spec.run or task.spec.once or task.forced or task.on_trial:
        return None
    heard = {finding.kind for finding in assessment.sent_back}
    doubts = (concern.finding for concern in assessment.concerns if concern.consequence is Consequence.SENT_BACK)
    new = tuple(finding for finding in doubts if finding.kind not in heard)
    return Objection(_failure(SENT_BACK, new), new) if new else None


def _listed(findings: Sequence[Finding]) -> str:
    lines = [f"- {finding}" for finding in findings[:_MOST_LISTED]]
    lines += [f"- and {len(findings) - _MOST_LISTED:,} more"] if findings[_MOST_LISTED:] else []
    return "\n".join(lines)


def _failure(name: str, findings: Sequence[Finding]) -> Failure:
    more = f", and {counted(len(findings) - 1, 'other finding')}" if findings[1:] else ""
    advice = (_ADVICE[kind] for kind in dict.fromkeys(finding.kind for finding in findings))
    return Failure(name, "recoverable", f"{findings[0]}{more}", messages.paragraphs(_listed(findings), *advice))


def _secrets(seen: Inspection, allowed: Sequence[str]) -> Iterator[Concern]:
    """`files` can allow what only looks like a key. It never allows one of the user's own secrets."""
    for leak in seen.leaks:
        finding = Finding("secret", leak.path, f"line {leak.line} holds {leak.what}")  # it stays in the history
        is_allowed = not leak.is_known and paths.is_named(leak.path, allowed)
        yield Concern(finding, Consequence.NOTED if is_allowed else Consequence.REFUSED)


def _too_large(seen: Inspection, allowed: Sequence[str]) -> Iterator[Concern]:
    for file in seen.heavy:
        if file.size > TOO_LARGE >= file.size_before:
            finding = Finding("large", file.path, f"{file.size / MEGABYTE:,.1f} MB, which is too large to push")
            yield Concern(finding, Consequence.NOTED if paths.is_named(file.path, allowed) else Consequence.REFUSED)


def _large(seen: Inspection) -> Iterator[Concern]:
    for file in seen.heavy:
        if TOO_LARGE >= file.size > LARGE >= file.size_before:
            detail = f"{file.size / MEGABYTE:,.1f} MB, which every clone will carry"
            yield Concern(Finding("large", file.path, detail), Consequence.SENT_BACK)


def _ignored(seen: Inspection) -> Iterator[Concern]:
    for path in seen.ignored:
        finding = Finding("ignored", path, "git ignores it, so it is not on the branch", cure=Effect(adds=(path,)))
        yield Concern(finding, Consequence.SENT_BACK)


def _undoes(seen: Inspection) -> Iterator[Concern]:
    for undoing in seen.undoings:
        if undoing.share > 0.5:
            detail = f"takes back most of what the task {undoing.task_id} landed"
            yield from (Concern(Finding("undoes", path, detail), Consequence.SENT_BACK) for path in undoing.paths)
    for revival in seen.revivals:
        if revival.share > 0.5:
            detail = f"the base has the work of {revival.task_id}, so this merge brings back what was reverted"
            yield from (Concern(Finding("flag", path, detail), Consequence.NOTED) for path in revival.paths)


def _left_out(seen: Inspection) -> Iterator[Concern]:
    for part in seen.left_out:
        yield Concern(
            Finding("junk", part.path, f"left out: {part.what}", cure=Effect(adds=(part.path,))), Consequence.NOTED
        )


def _tests(seen: Inspection, scripts: frozenset[str]) -> Iterator[Concern]:
    for file in seen.files:
        before = file.moved_from or file.path
        if before in seen.absorbed:
            continue
        if file.old and paths.holds_tests(before) and not (file.new and paths.is_test_file(file.path)):
            finding = Finding("tests", before, "a test file is deleted", cure=Effect(adds=(before,)))
            yield Concern(finding, Consequence.SENT_BACK)
        elif detail := _change_to_tests(file, scripts, seen.tests_changed_in):
            cure = None if file.old else Effect(removes=(file.path,))
            yield Concern(Finding("tests", file.path, detail, cure=cure), Consequence.NOTED)


def _change_to_tests(file: File, scripts: frozenset[str], changed_in: Sequence[str]) -> str:
    if file.path in scripts:
        return f"a script that a check runs is {'changed' if file.old else 'added'}"
    if paths.is_test_setting(file.path) or (file.path in changed_in and paths.is_manifest(file.path)):
        return "how the tests run is changed"
    is_edited = file.old and not file.moved_from  # a move often has to change a test's imports
    if is_edited and (paths.is_test_file(file.path) or file.path in changed_in):
        return "an existing test is edited" if file.new else "a file that tests use is deleted"
    return ""
