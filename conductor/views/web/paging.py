"""Long lists are shown a page at a time."""

from collections.abc import Sequence
from typing import TypeVar

from conductor.value import Value

T = TypeVar("T")


class Paging(Value):
    key: str  # in the address
    wanted: int
    total: int
    size: int

    @property
    def last(self) -> int:
        return max(1, -(-self.total // self.size))

    @property
    def number(self) -> int:
        """A list may have shrunk since the address was made."""
        return min(max(1, self.wanted), self.last)

    @property
    def span(self) -> slice:
        return slice((self.number - 1) * self.size, self.number * self.size)

    def of(self, items: Sequence[T]) -> Sequence[T]:
        return items[self.span]
