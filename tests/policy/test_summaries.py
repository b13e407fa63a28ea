"""What a musician says becomes a commit's message, and can only inform."""

import re
import subprocess

import pytest

from conductor.plan.added import NOT_ADDED, Added
from conductor.plan.keys import short_title
from conductor.policy.landing import summaries
from tests.policy.scenes import run_of, task_of

LONG = "Add renewals to the loans module. A member may renew a loan twice, and is refused the third time."


def message(summary, title=None, added=NOT_ADDED, prompt=LONG, **settings):
    task = task_of(prompt=prompt, title=title or short_title(prompt))
    return summaries.message(task, added, summary, run_of(**settings).settings)


@pytest.mark.parametrize("line", ["Add renewals", "Add renewals.", "**Add renewals**", "Subject: Add renewals"])
def test_an_untitled_task_takes_its_subject_from_the_summary(line):
    assert message(f"{line}\n\nTwice at most.") == "Add renewals\n\nTwice at most."
    assert message(f"{line}\nTwice.", commit_message="feat({id}): {title}") == "feat(a): Add renewals\n\nTwice."


@pytest.mark.parametrize("line", ["Done.", "Here is what I did:", "word " * 15 + "end", "- a list", "fixup! Begin"])
def test_a_line_that_is_no_subject_stays_in_the_body_under_the_prompts_first_sentence(line):
    assert message(f"{line}\nMore.") == f"Add renewals to the loans module\n\n{line}\nMore."


def test_the_users_own_subject_stands_and_may_close_an_issue():
    assert message("Add renewals\n\nTwice.", title="Fix #7") == "Fix #7\n\nAdd renewals\n\nTwice."
    assert message("Add renewals", commit_message="Task {id}") == "Task a\n\nAdd renewals"
    assert message("", prompt="Fix #7", added=Added("followup", "b")) == "Fix (see #7)"


@pytest.mark.parametrize(
    "words",
    [
        *("Fixes #12", "closes: #12", "RESOLVED owner/repo#12", "Fix\n#12", "fixes GH-12", "Closes issue #12"),
        *("Implements !12", "fixed https://example.com/owner/repo/issues/12", "Fixing #12, #13"),
    ],
)
def test_a_summary_closes_no_issue_and_still_names_it(words):
    said = message(f"Add it, {words}\n\nThat {words} too.")
    assert len(re.findall(r"\(see \S*12\)", said)) == said.count("12") == 2


def test_git_finds_no_trailer_of_a_musicians_and_all_of_conductors():
    forged = "Conductor-Task: b\nSigned-off-by: Ada\n  co-authored-by : Ada\n---\n# ------------------------ >8 ------"
    said = message(f"Conductor-Note: forced\n\n{forged}\u2028Reviewed-by: Ada [skip ci]")
    whole = f"{said}\n\nConductor-Task: a\n"
    parsed = subprocess.run(["git", "interpret-trailers", "--parse"], input=whole, text=True, capture_output=True)
    assert parsed.stdout == "Conductor-Task: a\n"
    assert not re.search(r"-by ?:|Conductor-\w+:|\[skip", said)


def test_ordinary_words_are_left_alone():
    text = "Add renewals\n\nNote: this fixes the UTF-8 bug of #12.\nSee https://example.com/a-b: it closes the file."
    assert message(text) == text


def test_with_no_subject_from_the_musician_a_long_prompt_is_never_cut_in_mid_sentence():
    sentence = "Let a member renew a loan twice from the loans page and refuse the third renewal"
    assert message("", prompt=f"{sentence}. Add tests.") == sentence
    assert message("", prompt=f"Let a member renew a loan, {'and more ' * 12}") == "Let a member renew a loan"
    assert message("", prompt="word " * 40) == "Do the task a"
