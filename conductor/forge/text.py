"""Text that is fit to post: it holds no secret, calls nobody, closes nothing, and is short enough."""

import re
from typing import TypeVar

from conductor.plan.secrets import Secrets
from conductor.words import plain, without_closing_words
from conductor.workspace import tokens

T = TypeVar("T")
LIMIT = 60_000  # bytes; GitHub takes 65,536 characters
_MENTION = re.compile(r"(?<![A-Za-z0-9])@(?=[\w\\])")
_CUT = "\n\n[Cut short. `conductor report` has the rest.]"
_KEY = re.compile(r"<!-- conductor: ([\w-]+) -->")
_REPORT = re.compile(r"(?s)<!-- conductor's report -->.*<!-- end of the report -->")


def without_tokens(thing: T) -> T:
    """Masks what has the form of a key. It must come before Markdown's escapes, which would hide that form."""
    hits = tokens.search([str(thing).encode(errors="replace")], {})
    return Secrets({value.decode(): hit.what.partition(" ")[2] for value, hit in hits.items()}).masked(thing)


def harmless(text: str, room: int = LIMIT) -> str:
    """A word joiner, which nobody sees, keeps a name from calling its owner and a marker from being forged."""
    text = without_closing_words(without_tokens(plain(text)))
    text = _MENTION.sub("@\u2060", text).replace("<!--", "<\u2060!--")
    if len(text.encode()) <= room:
        return text
    start = text.encode()[: max(room - len(_CUT), 0)].decode(errors="ignore")
    return start.rsplit("\n", 1)[0] + _CUT


def marked(key: str, text: str) -> str:
    """A comment by which a later daemon can tell that it was posted."""
    return f"<!-- conductor: {key} -->\n{harmless(text)}"


def key_of(comment: str) -> str | None:
    found = _KEY.match(comment)
    return found[1] if found else None


def with_report(body: str, report: str, opening: str) -> str:
    """Puts the report in its place, and keeps what people wrote around it. `opening` is Conductor's own."""
    before, after = _REPORT.split(body) if _REPORT.search(body) else (body and f"{body}\n\n", "")
    parts = filter(None, (opening, harmless(report, LIMIT - len(f"{before}{after}".encode()))))
    return "\n\n".join([f"{before}<!-- conductor's report -->", *parts, f"<!-- end of the report -->{after}"])
