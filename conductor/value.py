"""The base of Conductor's values."""

import threading
from dataclasses import Field, dataclass
from typing import Any, ClassVar, Self, dataclass_transform

_dataclasses: set[type] = set()
_lock = threading.Lock()


@dataclass_transform(frozen_default=True)
class Value:
    """Makes each subclass a dataclass, which compares by its fields. Only mypy forbids assigning to one.

    A subclass becomes a dataclass when its first instance is made. There are hundreds, of which a command uses few,
    and to compile the methods of them all took a tenth of a daemon's start-up.
    """

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def __new__(cls, /, *_: object, **__: object) -> Self:
        if cls not in _dataclasses:
            _make_dataclass(cls)
        return object.__new__(cls)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other._values() == self._values()

    def __hash__(self) -> int:
        return hash(tuple(self._values().values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._values().items())})"

    def _values(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


def _make_dataclass(cls: type[Value]) -> None:
    """Its bases come first, since it inherits their fields."""
    with _lock:
        for each in reversed(cls.__mro__):
            if Value in each.__mro__[1:] and each not in _dataclasses:
                each.__doc__ = each.__doc__ or each.__name__  # or `dataclass` would work one out
                dataclass(each, repr=False, eq=False)
                _dataclasses.add(each)
