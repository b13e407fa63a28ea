"""Small pieces of messages, and text made safe to put in one."""

import re
from collections.abc import Sequence

# click.unstyle would leave the sequences that set a window's title or make a link, and single control characters.
_ESCAPE_SEQUENCE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)?)")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_CLOSING = re.compile(
    r"(?i:\b((?:clos|fix|resolv|implement|reopen)(?:e|es|ed|s|ing)?)\b[:\s]+(?:issues?\s+)?)"
    r"([\w./-]*\\?[#!]\d+|(?i:gh)-\d+|https?://\S+/(?:issues|pulls?|work_items)/\d+)"
)


def plain(text: str) -> str:
    """Without anything that a terminal would act on, apart from tabs and line ends."""
    return _CONTROL.sub("", _ESCAPE_SEQUENCE.sub("", text))


def without_closing_words(text: str) -> str:
    """A forge closes an issue for "Fixes #12" in a commit or a pull request, and only links "Fixes (see #12)"."""
    return _CLOSING.sub(r"\1 (see \2)", text)


def fenced(text: str, language: str = "text") -> str:
    """A block of Markdown that nothing in the text can end."""
    text = plain(text).strip("\n")
    ticks = backticks_around(text, 3)
    return f"{ticks}{language}\n{text}\n{ticks}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Sequence[str], most: int = 8) -> str:
    """A list for a note, which stays short in any size of plan."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def clip(text: str, limit: int) -> str:
    """Leaves out the middle of a long text, since output opens with what ran and ends with how it failed."""
    return text if len(text) <= limit else f"{text[: limit // 2]} [...] {text[-limit // 2 :]}"


def storable(text: str) -> str:
    """JSON from an agent can spell half of a surrogate pair, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def backticks_around(text: str, fewest: int = 1) -> str:
    """More of them than the text has in a row, so that it cannot end a piece of code in Markdown."""
    return "`" * max(fewest, *(len(run) + 1 for run in re.findall("`*", text)))
