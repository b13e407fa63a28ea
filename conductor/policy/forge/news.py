"""What follows from a visit: ordinary tasks, answers and questions, or the run's end."""

from dataclasses import replace

from conductor.forge.records import Job, News, Pull
from conductor.plan.added import Added, free_id
from conductor.plan.revision import Revision
from conductor.policy import additions, messages, repairs
from conductor.policy.actions import Action, AddHold, Announce, Ask, Close, LiftHold, Note, Remember, Revise
from conductor.policy.events import Visited
from conductor.policy.facts import RUN, Hold, RunFacts
from conductor.policy.forge import remarks
from conductor.policy.forge.facts import ID_PREFIX, RED, Dealings, Desk, dealings_of, hold_of, remember
from conductor.words import plain, some

_MOST_JOBS = 5  # in a prompt


def visited(event: Visited, run: RunFacts, desk: Desk) -> list[Action]:
    news, hold = event.news, hold_of(run)
    dealings = _noted(event, run)
    actions: list[Action] = [*([LiftHold(hold)] if hold else []), *_pull_noted(news.pull, run)]
    if run.settings.pull_request != "follow":
        return [*actions, remember(dealings)]
    if ending := _ending(news, run):
        return [
            *actions,
            remember(dealings),
            *(Close(each.id) for each in desk.questions if each.subject == RED),
            ending,
        ]
    heard, posts = remarks.hear(news, dealings, desk, run)
    if outbox := dealings.outbox | posts:
        dealings = replace(dealings, outbox=outbox, visit_at=0)
    merges = _merges(news, desk, run)
    actions += [*heard, *merges]
    if news.pull and news.is_current:
        is_idle = desk.at_rest and not heard and not merges
        dealings, judged = _judge_ci(news.pull.head, news.jobs, dealings, desk, run, is_idle=is_idle)
        actions += judged
    return [*actions, remember(dealings)]


def _noted(event: Visited, run: RunFacts) -> Dealings:
    before, news = dealings_of(run), event.news
    posted = list(dict.fromkeys([*before.posted, *news.posted]))
    head = news.pull.head if news.pull else ""
    has_stirred = head != before.head or not before.stirred_at
    over = before.over
    if news.pull:
        over = 0 if news.pull.state == "open" else news.pull.number
    return replace(
        before,
        visit_at=run.now + run.settings.poll,
        setbacks=0,
        tried=event.version or before.tried,
        published=event.version if event.published else before.published,
        over=over,
        outbox={key: words for key, words in before.outbox.items() if key not in posted},
        posted=posted,
        head=head,
        stirred_at=run.now if has_stirred else max(before.stirred_at, min(news.last_word, run.now)),
    )


def _pull_noted(pull: Pull | None, run: RunFacts) -> list[Action]:
    if not pull or run.memory.pull_request == (known := {"number": pull.number, "url": pull.url}):
        return []
    return [Remember({"pull_request": known}), Announce(pull.number, pull.url)]


def _ending(news: News, run: RunFacts) -> AddHold | None:
    pull, issue, label = news.pull, news.issue, run.settings.issue_label
    if pull and pull.state != "open":
        lack = ", and lacks the work that landed last; `conductor pr` opens another" if news.is_behind else ""
        return AddHold(Hold(RUN, "over", f"pull request {pull.number} was {pull.state}{lack}", run.now))
    if issue and not issue.is_open:
        return AddHold(Hold(RUN, "stop", f"issue {issue.number} was closed", run.now))
    if issue and label and label not in issue.labels:
        return AddHold(Hold(RUN, "stop", f"issue {issue.number} has lost the label {label}", run.now))
    return None


def _merges(news: News, desk: Desk, run: RunFacts) -> list[Action]:
    """Adds a sync for commits that the branch lacks. Its id names the commit, so that none is merged twice."""
    if news.took:
        return [Remember({"gated": False}), Note("notice", f"someone pushed {news.took[:10]}, which is now the tip")]
    commit = news.theirs or (news.conflict if desk.at_rest else "")
    task_id = f"{ID_PREFIX}sync-{commit[:10]}"
    if not commit or not news.pull or task_id in desk.tasks:
        return []
    name = "what was pushed to the pull request" if news.theirs else news.pull.base
    task = additions.sync_task(task_id, name, (), run)
    return [
        Revise(Revision("operator", f"{task_id} is added, to merge {name}", (task,), added=Added("sync", base=commit)))
    ]


def _judge_ci(
    head: str, jobs: tuple[Job, ...], dealings: Dealings, desk: Desk, run: RunFacts, *, is_idle: bool
) -> tuple[Dealings, list[Action]]:
    failed = [job for job in jobs if job.outcome == "failed"]
    asked = [question for question in desk.questions if question.subject == RED]
    if not failed:
        # A quick job may have passed before the one that failed last time has even begun.
        passed = {job.name for job in jobs if job.outcome == "passed"}
        is_mended = passed >= {*dealings.failing, *(job.name for job in jobs)}
        return replace(dealings, repairs=0) if is_mended else dealings, [Close(question.id) for question in asked]
    if not is_idle or asked or head == dealings.excused:
        return dealings, []
    names = [plain(job.name) for job in failed]
    if obstacle := _obstacle(head, dealings, run):
        problem = messages.paragraphs(
            f"CI fails on the pull request ({some(names)}), {obstacle}.", _account(failed[:1])
        )
        meanings = "retry adds another repair, with your note; skip leaves this commit as it is; abort halts the run."
        return dealings, [Ask(RED, problem, ("retry", "skip", "abort"), meanings)]
    repair = repairs.for_ci(free_id(f"{ID_PREFIX}ci", desk.tasks), names, _account(failed), dealings.advice)
    failing = [job.name for job in failed]
    counted = replace(dealings, repairs=dealings.repairs + 1, repaired=head, failing=failing, advice="")
    return counted, [repairs.adding(repair, "CI fails", by="forge")]


def _obstacle(head: str, dealings: Dealings, run: RunFacts) -> str | None:
    if not run.settings.agent:
        return "and this run has no agent to mend it"
    if head == dealings.repaired:
        return "and the repair changed nothing"
    return f"after {repairs.LIMIT} repairs in a row" if dealings.repairs >= repairs.LIMIT else None


def _account(failed: list[Job]) -> str:
    return messages.paragraphs(
        *(f"The job {plain(job.name)} failed.\n{job.summary}".strip() for job in failed[:_MOST_JOBS])
    )
