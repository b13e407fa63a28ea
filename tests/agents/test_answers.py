import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conductor.agents.adapter import Reading
from conductor.agents.answers import Advice, Copy, Replan, Review, WrongAnswer, parse_answer

REJECT = '{"verdict": "reject", "feedback": "Mind the { and the }."}'


@pytest.mark.parametrize(
    "words",
    [
        REJECT,
        f"Here it is:\r\n```json\r\n{REJECT}\r\n```\r\nAnything else?",
        f'You asked for {{"verdict": "approve"}} or the like. Mine: {REJECT}',
        f'{REJECT}\nThe file holds {{"port": 80}}.',
        f'In code such as {{"a": b}} or f() {{ x; }} it is fine. {REJECT}',
        REJECT.replace("reject", " Reject").replace("{", '{"mood": 1, ', 1),
    ],
)
def test_the_answer_is_found_among_other_words(words):
    assert parse_answer(Review, Reading(words=words)) == Review(verdict="reject", feedback="Mind the { and the }.")


def test_a_structured_answer_outranks_the_words():
    assert parse_answer(Review, Reading(words=REJECT, answer={"verdict": "approve"})).verdict == "approve"


def test_keys_that_do_not_apply_may_be_null_or_missing():
    answer = {"verdict": "escalate", "add": None, "departs_from_goal": None}
    assert parse_answer(Replan, Reading(answer=answer)) == Replan(verdict="escalate")


@pytest.mark.parametrize(
    ("model", "words", "complaint"),
    [
        (Review, "Looks good, I approve.", "no valid JSON object"),
        (Review, '{"verdict": "fine"}', "verdict: Input should be 'approve' or 'reject'"),
        (Review, '{"feedback": "good"}', "verdict: Field required"),
        (Advice, '{"verdict": "fix"}', "needs a `fix`"),
        (Replan, '{"verdict": "revise", "add": ["a task"]}', "add.0: Input should be a valid dictionary"),
        (Copy, '{"tasks": [{"id": "a"}, {"id": "cut sho', "keys tasks"),
        (Copy, '{"a":' * 50_000, "no valid JSON object"),
    ],
    ids=range(7),
)
def test_a_wrong_answer_says_what_to_mend(model, words, complaint):
    with pytest.raises(WrongAnswer, match=complaint):
        parse_answer(model, Reading(words=words))


@given(st.text(), st.text().filter(lambda text: "{" not in text), st.text().filter(lambda text: "{" not in text))
def test_any_feedback_survives_any_prose_around_it(feedback, before, after):
    words = before + json.dumps({"verdict": "reject", "feedback": feedback}) + after
    assert parse_answer(Review, Reading(words=words)).feedback == feedback


@given(st.lists(st.sampled_from([*'{}[]:,"\\ \n', '{"verdict":', '"reject"', '"feedback":', '"\\ud800"', "NaN"])))
def test_scraps_of_json_are_a_wrong_answer_or_a_rejection_and_never_an_approval(scraps):
    try:
        review = parse_answer(Review, Reading(words="".join(scraps)))
    except WrongAnswer as wrong:
        assert "one JSON object" in str(wrong)
    else:
        assert review.verdict == "reject"
        review.feedback.encode()
