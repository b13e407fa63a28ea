"""What `status --json` prints: the overview, and what git says of the base. Live views do without, to spare git."""

import sqlite3
from contextlib import suppress
from typing import TypedDict

from conductor.refusal import Refusal
from conductor.store.queries import present
from conductor.views.read.commands import Commands
from conductor.views.read.moment import Moment
from conductor.views.read.overview import Overview, overview


class Base(TypedDict):
    ref: str
    behind: int  # its commits that the run's branch lacks


class BaseStatus(TypedDict):
    base: Base | None
    base_news: list[str]


class Status(Overview, BaseStatus):
    pass


def way_to_sync(db: sqlite3.Connection, run: Commands) -> str:
    underway = present.open_sync(db)
    return f"let {underway} finish" if underway else run.conductor("sync")


def status_of(now: Moment, *, most: int | None) -> Status:
    return {**overview(now, most=most), **base_status(now)}


def base_status(now: Moment) -> BaseStatus:
    found = BaseStatus(base=None, base_news=[])
    run = now.commands
    if not (repository := now.repository):
        return found
    from conductor.workspace import base

    with suppress(Refusal):  # the branch may be gone, or not made yet
        if branch := base.find(repository, run.base_setting):
            found["base"] = Base(
                ref=branch.name, behind=base.commits_between(repository, repository.tip(), branch.commit)
            )
            found["base_news"] = [] if run.set_aside else base.news(repository, branch, way_to_sync(now.db, run))
    return found
