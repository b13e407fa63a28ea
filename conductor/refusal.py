"""The one way to tell a user that something cannot be done."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager


class Refusal(Exception):
    """Says what is wrong, where, and what to do about it. A command prints it and exits with `status`."""

    status = 2


@contextmanager
def as_refusals() -> Iterator[None]:
    """Trouble with the database or a file is the user's to mend, and no fault of the program."""
    try:
        yield
    except sqlite3.Error as error:
        cure = "If it is damaged, `conductor start` recovers it."
        raise Refusal(f"The run's database cannot be used: {error}. {cure}") from error
    except BrokenPipeError:
        raise  # the reader has left, so there is nobody to tell
    except OSError as error:
        problem = f"{error.filename or 'conductor'}: {error.strerror or error}"
        raise Refusal(f"{problem}. Mend that, and run the command again.") from error


def require_storable(*texts: str | None) -> None:
    for text in filter(None, texts):
        if (legible := text.encode(errors="replace").decode()) != text:
            raise Refusal(f"{legible[:200]!r} is not UTF-8. Convert it, or rename it, and run the command again.")
        if "\0" in text:
            raise Refusal(f"{text[:200]!r} holds a NUL character. Take that out, and try again.")
