"""A run's repository as one moment has it."""

from functools import cache

from conductor.workspace.repository import Repository


class Still(Repository):
    """Asks git about each ref once. So the parts of a view agree, and it starts half as many processes."""

    def __init__(self, live: Repository) -> None:
        super().__init__(live.root, live.name)
        self._target, self._spans, self._base_ref = cache(live.target), cache(live.spans), cache(live.base_ref)

    def target(self, ref: str) -> str:
        return self._target(ref)

    def spans(self) -> list[tuple[str, str]]:
        *earlier, (start, _) = self._spans()
        return [*earlier, (start, self.tip())]

    def base_ref(self) -> str | None:
        return self._base_ref()
