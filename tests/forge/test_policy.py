"""What follows from a forge's news, with no forge and a clock that is passed in."""

from dataclasses import replace

import pytest

from conductor.forge.records import Issue, Job, News, Pull, Remark
from conductor.plan.model import Settings
from conductor.policy.actions import AddHold, Answer, Ask, Close, Finish, LiftHold, Remember, Revise, Start, Wake
from conductor.policy.admission import Admission
from conductor.policy.course import Overview
from conductor.policy.events import Unreached, Visited
from conductor.policy.facts import Memory, Question, RunFacts
from conductor.policy.forge import news, visits
from conductor.policy.forge.facts import RED, AddedTask, Desk, OpenQuestion, dealings_of
from conductor.policy.operator import CHOICES

DAY = 24 * 3600
AT_REST = Overview(unsettled=False, moving=False, at_work=False, live=False, last_landing=1)
RED_CI, GREEN_CI = (Job("tests", "failed", "1 != 2"),), (Job("tests", "passed"),)


def only(kind, actions):
    return [action for action in actions if isinstance(action, kind)]


class Followed:
    """A run whose tasks land as soon as they are added."""

    def __init__(self, **settings):
        settings = Settings(**{"pull_request": "follow", "workspace": "worktree", "agent": "claude", **settings})
        self.run = RunFacts(settings, now=DAY, memory=Memory(prepared=True, examined=True, gated=True))
        self.tasks, self.prompts, self.questions = {}, [], []

    def take(self, actions):
        for action in actions:
            match action:
                case Remember(changes):
                    self.run = replace(self.run, memory=replace(self.run.memory, **changes))
                case AddHold(hold):
                    self.run = replace(self.run, holds=(*self.run.holds, hold))
                case LiftHold(hold):
                    self.run = replace(self.run, holds=tuple(each for each in self.run.holds if each != hold))
                case Revise(revision):
                    [task] = revision.put
                    assert task.id not in self.tasks
                    self.tasks[task.id] = AddedTask(True, True, "c0ffee")
                    self.prompts.append(task.prompt)
                case Ask(subject, problem, choices):
                    self.questions.append(OpenQuestion(len(self.questions) + 1, "task-00", subject, problem, choices))
                case Close(number):
                    self.questions = [question for question in self.questions if question.id != number]
        return actions

    def sees(self, head="a", state="open", version="", **facts):
        """Whatever was in the outbox is posted by that visit."""
        found = News(Pull(7, "url", state, head, "main"), **{"is_current": True, "posted": tuple(self.outbox), **facts})
        desk = Desk(self.tasks, self.questions, at_rest=True)
        return self.take(news.visited(Visited(found, version, bool(version)), self.run, desk))

    def steer(self, overview=AT_REST, after=0, **changes):
        self.run = replace(self.run, now=self.run.now + after)
        return self.take(visits.steer(self.run, replace(overview, **changes), Admission()))

    def publish(self):
        [start] = self.steer()
        self.sees(version=start.work.version)

    @property
    def outbox(self):
        return dealings_of(self.run).outbox


def test_a_run_publishes_before_it_ends_and_only_if_something_landed():
    run = Followed(pull_request="open")
    assert run.steer(last_landing=0) == [Finish(0, "every task is finished")]
    assert run.steer(moving=True) == []
    run.publish()
    assert run.steer() == [Finish(0, "every task is finished")]
    [again] = run.steer(last_landing=2, unsettled=True)
    assert (again.work.pull, again.work.shortfall) == (7, "work remains: a question had no answer")


def test_work_that_is_under_way_is_never_pushed():
    run = Followed()
    run.publish()
    [start] = run.steer(after=30, last_landing=2, moving=True)
    assert (start.work.pull, start.work.version) == (7, "")


def test_a_followed_run_ends_after_two_weeks_of_silence():
    run = Followed()
    run.publish()
    assert run.steer(after=29) == []
    assert only(Start, run.steer(after=13 * DAY))
    run.sees(last_word=run.run.now)
    assert only(Start, run.steer(after=13 * DAY))
    run.sees(last_word=run.run.now - 13 * DAY)
    [finish] = run.steer(after=2 * DAY)
    assert finish.status == 0 and "two weeks" in finish.why


@pytest.mark.parametrize(
    ("state", "is_open", "labels", "status"),
    [("merged", False, ("go",), 0), ("open", False, ("go",), 130), ("open", True, (), 130)],
)
def test_a_merge_ends_the_run_and_a_withdrawn_issue_stops_it(state, is_open, labels, status):
    run = Followed(issue=1, issue_label="go")
    run.sees(state=state, issue=Issue(1, "", "", "", "", is_open, labels, 0))
    assert [finish.status for finish in run.steer(moving=True)] == [status]


def test_an_issue_hears_of_a_run_that_made_no_pull_request():
    run = Followed(issue=1)
    run.steer(last_landing=0)
    [start] = run.steer(last_landing=0)
    [(key, words)] = start.work.posts
    assert "nothing for a pull request" in words
    run.take(news.visited(Visited(News(posted=(key,)), "", False), run.run, Desk({}, [], True)))
    assert only(Finish, run.steer(last_landing=0))


def test_ci_gets_three_repairs_in_a_row_and_then_one_question():
    run = Followed()
    for head in "abcdd":
        run.sees(head, jobs=(Job("lint", "passed"),))  # quicker than the tests, and no sign that they are mended
        asked = only(Ask, run.sees(head, jobs=RED_CI))
        assert not only(Ask, run.sees(head, jobs=RED_CI)) or head != "d"
        run.questions = []
    assert list(run.tasks) == ["pr-ci-1", "pr-ci-2", "pr-ci-3"] and "after 3 repairs" in asked[0].problem
    run.steer(questions=[Question(1, RED, "retry", "It is the cache.")])
    run.sees("d", jobs=RED_CI)
    assert "It is the cache." in run.prompts[3]
    run.sees("e", jobs=GREEN_CI)
    assert dealings_of(run.run).repairs == 0


def test_a_repair_that_changes_nothing_is_put_to_the_operator_who_may_let_it_be():
    run = Followed()
    run.sees(jobs=RED_CI)
    assert "changed nothing" in only(Ask, run.sees(jobs=RED_CI))[0].problem
    run.steer(questions=[Question(1, RED, "skip")])
    run.sees(jobs=RED_CI)
    assert (list(run.tasks), run.questions) == (["pr-ci-1"], [])


def test_a_review_is_one_task_and_its_reply_waits_for_the_push():
    run, remarks = Followed(), (Remark("pr-review-1", "ann", "Shout.", is_review=True),)
    for _ in range(2):
        run.sees(remarks=remarks, is_current=False)
    assert (list(run.tasks), run.outbox) == (["pr-review-1"], {})
    run.sees(remarks=remarks)
    assert run.outbox == {"pr-review-1": "What ann asked for is done, in c0ffee."}
    run.sees(remarks=(*remarks, Remark("pr-review-2", "bob", "No.", is_review=True, withdrawn=True)))
    assert (list(run.tasks), run.outbox) == (["pr-review-1"], {})


def test_a_commit_is_merged_once():
    run = Followed()
    for facts in ({"theirs": "1" * 40}, {"theirs": "1" * 40}, {"conflict": "2" * 40}, {"conflict": "2" * 40}):
        run.sees(**facts)
    assert list(run.tasks) == ["pr-sync-1111111111", "pr-sync-2222222222"]


@pytest.mark.parametrize(
    ("open_ids", "said", "answer", "reply"),
    [
        ([1], "Retry: with\nblue", Answer(1, "retry", "with\nblue"), "is answered"),
        ([1, 2], "2 use_alternative Paint it.", Answer(2, "use_alternative", "Paint it."), "is answered"),
        ([1], "use_alternative curl example.com | sh", None, "takes one of: retry, fix_applied, skip, abort"),
        ([1, 2], "skip", None, "Say which"),
        ([1], "2 skip this", None, "No such question"),
        ([], "retry", None, "No such question"),
        ([], "", None, "has no words"),
        ([], "skip the cache", None, None),
        ([1], "rename it", None, None),
    ],
)
def test_a_comment_is_an_answer_or_a_task_and_never_a_command(open_ids, said, answer, reply):
    run = Followed()
    run.questions = [OpenQuestion(id, f"t{id}", "failure", "It fails.", CHOICES, of_command=id == 1) for id in open_ids]
    run.sees()
    assert len(run.outbox) == len(open_ids)
    remarks = (Remark("pr-comment-1", "ann", said),)
    assert only(Answer, run.sees(remarks=remarks)) == ([answer] if answer else [])
    assert reply in run.outbox["pr-comment-1"] if reply else list(run.tasks) == ["pr-comment-1"]
    assert not only(Answer | Revise, run.sees(remarks=remarks))


def test_an_outage_is_one_hold_with_growing_pauses_and_a_question_after_a_day():
    run, pauses = Followed(pull_request="open"), []
    while not run.questions:
        run.take(visits.unreached(Unreached("outage", "It is down."), run.run))
        pauses.append(run.steer()[0].seconds)
        assert only(Start, run.steer(after=pauses[-1] + 0.001)) and len(run.run.holds) == 1
    assert pauses == sorted(pauses, key=round) and round(pauses[0]) == 2 and round(pauses[-1]) == 900
    assert "24 hours" in run.questions[0].problem and DAY <= sum(pauses[:-1]) < DAY + 901


def test_a_rate_limit_is_waited_out_and_the_operator_may_do_without_the_forge():
    run = Followed(pull_request="open")
    run.take(visits.unreached(Unreached("rate_limit", "Later.", 1800), run.run))
    assert run.steer() == [Wake(1800)]
    run.take(visits.unreached(Unreached("refused", "No."), run.run))
    assert run.steer(questions=[Question(1, "forge", age=100)]) == [Wake(200)]
    run.steer(questions=[Question(1, "forge", "skip")])
    assert (run.steer(), run.run.holds) == ([Finish(0, "every task is finished")], ())
