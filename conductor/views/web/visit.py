"""One request for a view: the run that it is about, what its address says, and the addresses that lead on from it."""

from functools import cached_property
from urllib.parse import urlencode

from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException

from conductor.run import Run
from conductor.store.queries import browsing, present
from conductor.value import Value
from conductor.views.html.drawing import draw
from conductor.views.read.moment import Moment
from conductor.views.read.overview import Overview, overview
from conductor.views.web.paging import Paging
from conductor.views.web.steering import Steering

_LONGEST_NUMBER = 18  # digits, as SQLite and file offsets take them


class Address(Value):
    """Every address carries the token. A browser would send a cookie to every other port of this machine too."""

    path: str
    query: QueryParams

    def to(self, path: str, **values: object) -> str:
        kept = {key: self.query.get(key) for key in ("run", "token")}
        given = {**dict.fromkeys(values), **kept, **values}
        return f"{path}?{urlencode({key: each for key, each in given.items() if each not in (None, '')}, doseq=True)}"

    def but(self, **values: object) -> str:
        """This view, with some values changed. None takes one away."""
        return self.to(self.path, **{**{key: self.query.getlist(key) for key in self.query}, **values})

    def others(self, *keys: str) -> list[tuple[str, str]]:
        """The values that a form must pass on when it sets these."""
        return [(key, each) for key, each in self.query.multi_items() if key not in keys]

    def number(self, key: str) -> int | None:
        given = self.query.get(key, "")
        if given and not (given.isdecimal() and len(given) <= _LONGEST_NUMBER):
            raise HTTPException(400, f"In this address, `{key}` must be a whole number.")
        return int(given) if given else None


class Visit(Value):
    run: Run
    now: Moment
    address: Address
    steering: Steering

    @cached_property
    def overview(self) -> Overview:
        """Without tasks and questions, of which each view reads those that it shows."""
        return overview(self.now, most=0, asked=slice(0, 0))

    @cached_property
    def question_count(self) -> int:
        return present.open_question_count(self.now.db)

    @cached_property
    def groups(self) -> dict[browsing.Group, int]:
        return browsing.group_counts(self.now.db)

    def paging(self, total: int, size: int, key: str = "page") -> Paging:
        return Paging(key, self.address.number(key) or 1, total, size)

    def tasks(self, task_ids: list[str]) -> list[present.TaskRow]:
        return [task for task_id in task_ids if (task := present.task(self.now.db, task_id))]

    def neighbours(self, task_id: str) -> tuple[str | None, str | None]:
        return browsing.neighbours(self.now.db, task_id)

    def action(self, name: str, target: object = "") -> str:
        """Where a form is sent. It names what it acts on, and the state in which that was shown."""
        seen = self.steering.state(self.now, name, str(target))
        return self.address.to(f"/do/{name}", target=target, seen=seen)

    def draw(self, template: str, **facts: object) -> str:
        return draw(template, **{"visit": self, "address": self.address, "run": self.overview, **facts})
