"""A run's repository as one moment has it."""

from functools import cache
from pathlib import Path

from conductor.workspace.git import git
from conductor.workspace.repository import Repository

# By root and name: the tip and the base's commit that were last compared, and their forks.
_last_compared: dict[tuple[Path, str], tuple[str, str, tuple[str, ...]]] = {}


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

    def forks(self, one: str, other: str) -> tuple[str, ...]:
        """Git would walk the whole branch. A landing on top of work that the base lacks leaves them as they were."""
        tip = self.target(self.branch_ref)
        if tip not in (one, other):
            return super().forks(one, other)
        base = other if one == tip else one
        old_tip, old_base, forks = _last_compared.get((self.root, self.name), ("", "", ()))
        if base != old_base or old_tip in forks or not self._is_straight(old_tip, tip):
            forks = super().forks(tip, base)
        _last_compared[self.root, self.name] = tip, base, forks
        return forks

    def _is_straight(self, old: str, new: str) -> bool:
        """Whether `new` descends from `old`, with no merge between them."""
        if old == new:
            return True
        listing = git(self.root, "rev-list", "--topo-order", "--parents", "--ignore-missing", new, "--not", old, "--")
        parents = [line.split()[1:] for line in listing.splitlines()]
        return parents[-1:] == [[old]] and all(len(each) == 1 for each in parents)
