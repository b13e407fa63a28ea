"""Colours the lines of a diff by their language."""

import re
from functools import lru_cache
from itertools import groupby
from pathlib import PurePosixPath

from markupsafe import Markup, escape
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_for_filename
from pygments.token import Token
from pygments.util import ClassNotFound

from conductor.views.read.patches import Line

# The narrower kind of token comes first.
_CLASSES = (
    (Token.Comment, "c"),
    (Token.Keyword, "k"),
    (Token.Operator.Word, "k"),
    (Token.String, "s"),
    (Token.Number, "n"),
    (Token.Name.Function, "f"),
    (Token.Name.Class, "f"),
    (Token.Name.Decorator, "f"),
    (Token.Name.Tag, "n"),
    (Token.Generic.Heading, "f"),
    (Token.Generic.Subheading, "f"),
)
_WIDEST = 400  # characters; longer lines are generated, and some lexers are very slow on them
# A table of numbers, coloured, would make its page many times as large.
_MOST_GROWTH, _ALWAYS_ALLOWED = 4, 1000
# A reviewer must see these, since they can hide code or reorder it.
_UNSEEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff]")


def highlighted(path: str, lines: list[Line]) -> list[Markup]:
    """The old and the new side of each hunk are read apart, since only then are they code."""
    texts = [_UNSEEN.sub(lambda found: f"<U+{ord(found[0]):04X}>", line.text) for line in lines]
    marked = [escape(text) for text in texts]
    name = PurePosixPath(path)
    if not (lexer := _lexer(name.name if name.suffix in ("", ".txt") else f"file{name.suffix}")):
        return marked
    for _, rows in groupby(range(len(lines)), key=lambda row: lines[row].text.startswith("@@ ")):
        hunk = [row for row in rows if len(texts[row]) <= _WIDEST]
        for side in ("- ", "+ ") if any(lines[row].sign == "-" for row in hunk) else ("+ ",):
            own = [row for row in hunk if lines[row].sign in side]
            for row, markup in zip(own, _marked(lexer, "".join(f"{texts[row]}\n" for row in own)), strict=False):
                marked[row] = markup
    is_mostly_markup = sum(map(len, marked)) > _MOST_GROWTH * sum(map(len, texts)) + _ALWAYS_ALLOWED
    return [escape(text) for text in texts] if is_mostly_markup else marked


def load_lexers() -> None:
    """Pygments compiles the file patterns of all its languages for the first name that it is asked about."""
    _lexer("file")


@lru_cache(maxsize=256)
def _lexer(name: str) -> Lexer | None:
    try:
        return get_lexer_for_filename(name, stripnl=False)
    except ClassNotFound:
        return None


@lru_cache(maxsize=256)
def _marked(lexer: Lexer, code: str) -> list[Markup]:
    """Empty if the lexer does not give back the very text that it was given."""
    tokens = list(lexer.get_tokens(code))
    if "".join(text for _, text in tokens) != code:
        return []
    lines = [""]
    for name, alike in groupby(tokens, key=lambda token: _class_of(token[0])):
        for index, piece in enumerate("".join(text for _, text in alike).split("\n")):
            if index:
                lines.append("")
            lines[-1] += f"<i class={name}>{escape(piece)}</i>" if name and piece else str(escape(piece))
    return [Markup(line) for line in lines]


@lru_cache(maxsize=256)
def _class_of(kind: tuple[str, ...]) -> str:
    return next((name for family, name in _CLASSES if kind[: len(family)] == family), "")
