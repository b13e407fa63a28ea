"""Small pieces of messages."""

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Sequence[str], most: int = 8) -> str:
    """A list for a note, which stays short in any size of plan."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
