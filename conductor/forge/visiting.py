"""One visit to the forge: it carries out what the policy ordered, and brings back what it found."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from conductor.forge.conversation import Conversation
from conductor.forge.errors import ForgeError
from conductor.forge.interface import Forge
from conductor.forge.publishing import Proposal, publish
from conductor.forge.records import Job, News, Pull
from conductor.forge.remote import Remote
from conductor.plan.model import Settings
from conductor.policy.errands import Visit
from conductor.policy.failures.evidence import excerpt
from conductor.workspace import trees
from conductor.workspace.repository import Repository

_MOST_LOGS = 5  # a matrix of jobs tends to fail alike


class Visitor:
    def __init__(self, forge: Forge, repository: Repository, settings: Settings) -> None:
        self._forge, self._repository, self._settings = forge, repository, settings
        self._remote = Remote(repository)
        self._logs: dict[Job, str] = {}

    def visit(self, order: Visit, propose: Callable[[], Proposal]) -> tuple[News, bool]:
        """Also returns whether the branch was published."""
        forge, settings = self._forge, self._settings
        if settings.pull_request != "follow":
            return News(publish(forge, self._repository, settings.base, propose())), True
        # The issue is read first: one that a merge has closed must not seem to have been closed by hand.
        issue = forge.issue(settings.issue) if settings.issue else None
        news = News(forge.pull(order.pull) if order.pull else None, issue)
        if news.pull and news.pull.state != "open":
            with suppress(ForgeError):  # only so that the report knows of the merge
                self._remote.refresh_base(settings.base)
            is_behind = news.pull.head != self._repository.tip() and self._repository.contains(news.pull.head)
            return replace(news, is_behind=is_behind), False
        if news.pull and (order.version or not self._repository.contains(news.pull.head)):
            news = self._with_their_commits(news)
        publishes = bool(order.version) and not news.theirs
        if publishes:
            news = replace(news, pull=publish(forge, self._repository, settings.base, propose(), news.pull))
        talk = Conversation(forge, settings.issue, news.pull.number if news.pull else None)
        for key, words in order.posts:
            talk.post_once(key, words)
        news = replace(news, posted=tuple(talk.posted), remarks=talk.remarks(), last_word=talk.last_word)
        if news.pull and news.pull.state == "open" and news.pull.head == self._repository.tip():
            news = replace(news, is_current=True, conflict=self._conflict(news.pull), jobs=self._jobs(news.pull.head))
        return news, publishes

    def _with_their_commits(self, news: News) -> News:
        repository = self._repository
        head = self._remote.head(repository.branch)
        if not head or repository.contains(head):
            return news
        head = self._remote.fetch(repository.branch)
        tip, checkout = repository.tip_and_checkout()
        if not checkout and repository.contains(tip, head) and repository.advance(tip, head):
            return replace(news, took=head)
        return replace(news, theirs=head)

    def _conflict(self, pull: Pull) -> str:
        """The base's commit if the pull request conflicts with it. The forge's hint can be stale, so git decides."""
        if not pull.may_conflict:
            return ""
        root, base = self._repository.root, self._remote.fetch(pull.base)
        fork = self._repository.fork(pull.head, base)
        return base if fork not in ("", base) and trees.merge(root, fork, base, pull.head).detail else ""

    def _jobs(self, commit: str) -> tuple[Job, ...]:
        jobs = self._forge.jobs(commit)
        failed = [job for job in jobs if job.outcome == "failed"][:_MOST_LOGS]
        self._logs = {job: self._logs[job] if job in self._logs else excerpt(self._forge.log(job)) for job in failed}
        return tuple(replace(job, summary=f"{excerpt(job.summary)}\n{self._logs.get(job, '')}".strip()) for job in jobs)
