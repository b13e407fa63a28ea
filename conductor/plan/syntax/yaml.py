"""YAML, built from the parser's events: no scalar is converted, and limits apply before anything grows."""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from conductor.plan.files import MAX_BYTES
from conductor.plan.problems import Location, Problems, quoted
from conductor.plan.syntax import (
    FENCE_CURE,
    MAX_DEPTH,
    MAX_TASKS,
    NO_BREAK_CURE,
    NO_BREAK_SPACES,
    TOO_DEEP,
    TOO_MANY_TASKS,
    Document,
    error_at,
    typed_twice,
)

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NULLS = ("", "~", "null", "Null", "NULL")
_QUOTE_IT = "text that holds ': ' or starts with a sign such as ! * & [ { needs quotes"
_CURES = {
    "\t": "indent with spaces, not tabs",
    **dict.fromkeys(NO_BREAK_SPACES, "replace the no-break space on this line or the one above with a plain one"),
}
_WORDS = ("prompt", "title", "goal", "mandatory", "fix", "match", "commit_message", "accept", "text", "content")
_COMMANDS = ("run", "check", "setup", "command", "task_pool", "post_accept", "notify")
# "#12" is seldom meant as a comment, and "# 12" seldom as anything else.
_TIGHT_COMMENT = re.compile(r"(?:[ \t]++|[ \t]*+\n( *+))(#[^\s#].*)")
_COMMENT = re.compile(r"[ \t]++(#.*)")
_QUOTES_CLOSED = re.compile(r"""(?:[^'"\\]++|\\.?|'[^']*+'|"(?:[^"\\]++|\\.)*+")*+""", re.DOTALL)
# YAML takes a no-break space for a letter, so a key or a dash beside one becomes part of some text.
_NO_BREAK = f"[{NO_BREAK_SPACES}]"
_GLUED = re.compile(rf"{_NO_BREAK}[\s-]*+[\w-]*+(?::|$)|(?:[\w-]++:|-){_NO_BREAK}|\w++{_NO_BREAK}$")


@dataclass(slots=True)
class _Open:
    """A list or mapping whose end has not come yet."""

    value: Any
    location: Location
    anchor: str | None = None
    size_before: int = 0
    column: int = 0
    key: str | None = None
    merged: list[Any] = field(default_factory=list)


class _Builder:
    def __init__(self, text: str, source: str, problems: Problems) -> None:
        self._text = text
        self.source = source
        self.problems = problems
        self.documents: list[Any] = []
        self.lines: dict[Location, int] = {}
        self._open = [_Open(self.documents, ())]
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = 0  # as if every alias were written out

    def take(self, event: Any) -> None:
        line, column = event.start_mark.line + 1, event.start_mark.column
        if isinstance(event, yaml.ScalarEvent):
            self._scalar(event, line)
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(self._open) > MAX_DEPTH:
                raise error_at(self.source, line, TOO_DEEP)
            value: Any = {} if isinstance(event, yaml.MappingStartEvent) else []
            self._open.append(_Open(value, self._add(value, line), event.anchor, self._size, column))
            self._size += 4
        elif isinstance(event, yaml.CollectionEndEvent):
            self._close(line)
        elif isinstance(event, yaml.AliasEvent):
            self._alias(str(event.anchor), line)

    def _scalar(self, event: Any, line: int) -> None:
        if event.tag and not event.tag.startswith("tag:yaml.org"):
            # `check: ! grep x` would silently lose its `!`, and with it its meaning.
            self.problems.add(self.source, line, f"YAML reads {quoted(event.tag)} as a tag; put the value in quotes")
        if not event.style:
            self._check_unquoted(event, line)
        empty = not event.style and event.value in _NULLS and self._open[-1].key not in (None, "id")
        value = None if empty else event.value
        self._size += len(event.value) + 1
        if event.anchor:
            self._anchors[event.anchor] = value, len(event.value) + 1
        self._add(value, line)

    def _check_unquoted(self, event: Any, line: int) -> None:
        """Reports text that YAML reads otherwise than it was meant."""
        holder = self._open[-1]
        key = holder.location[-1] if isinstance(holder.value, list) and holder.location else holder.key
        if key not in _WORDS and _GLUED.match(event.value):
            raise error_at(self.source, line, f"YAML takes {quoted(event.value)} for one text; {NO_BREAK_CURE}")
        lost, comment = None, None
        if key in _WORDS and (comment := _TIGHT_COMMENT.match(self._text, event.end_mark.index)):
            # On the next line, it is part of the text only if it is indented as the text's next line would be.
            is_continued = comment[1] is None or (event.value and len(comment[1]) > holder.column)
            lost = comment[2] if is_continued else None
        elif key in _COMMANDS and (comment := _COMMENT.match(self._text, event.end_mark.index)):
            lost = None if _QUOTES_CLOSED.fullmatch(event.value) else comment[1]
        if comment and lost:
            self.problems.add(
                self.source,
                event.end_mark.line + 1 + self._text.count("\n", *comment.span()),
                f"YAML takes {quoted(lost)} for a comment, and drops it from the {key}; "
                "put the whole text in quotes or, if it is a comment, write ' # ' before it",
            )

    def _alias(self, name: str, line: int) -> None:
        if name not in self._anchors:
            raise error_at(self.source, line, f"the alias {quoted('*' + name)} has no anchor before it; {_QUOTE_IT}")
        value, size = self._anchors[name]
        self._size += size
        if self._size > MAX_BYTES:
            raise error_at(self.source, line, "its aliases expand past the limit of 32 MB; use fewer")
        self._add(value, line)

    def _add(self, value: Any, line: int) -> Location:
        holder = self._open[-1]
        location: Location
        if isinstance(holder.value, list):
            location = () if holder.value is self.documents else (*holder.location, len(holder.value))
            if not location and self.documents and value != "":
                raise error_at(self.source, line, "starts a second YAML document; a plan is one")
            if holder.location == ("tasks",) and len(holder.value) == MAX_TASKS:
                raise error_at(self.source, line, TOO_MANY_TASKS)
            holder.value.append(value)
            self.lines.setdefault(location, line)
        elif holder.key is None:
            if not isinstance(value, str):
                raise error_at(self.source, line, f"a key must be text; {_QUOTE_IT}")
            location = (*holder.location, value)
            if value in holder.value:
                self.problems.add(self.source, line, typed_twice(value, self.lines[location]))
            holder.key = value
            self.lines[location] = line
        else:
            location = (*holder.location, holder.key)
            if holder.key == "<<":
                holder.merged.append(value)
            else:
                holder.value[holder.key] = value
            holder.key = None
        return location

    def _close(self, line: int) -> None:
        closed = self._open.pop()
        for merged in closed.merged:
            for defaults in merged if isinstance(merged, list) else [merged]:
                if not isinstance(defaults, dict):
                    raise error_at(self.source, self.lines.get((*closed.location, "<<"), line), "<< takes a mapping")
                closed.value.update(defaults | closed.value)
        if closed.anchor:
            self._anchors[closed.anchor] = closed.value, self._size - closed.size_before


def parse_yaml(text: str, source: str, problems: Problems) -> Document:
    text = text.lstrip("\ufeff")  # the parser does not count a byte order mark, and positions must agree with it
    builder = _Builder(text, source, problems)
    try:
        for event in yaml.parse(text, _LOADER):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if "quoted scalar" in (error.context or "") else error.problem_mark
        lines = text.rstrip().split("\n")
        line = min(mark.line + 1, len(lines)) if mark else 1
        if "nesting depth" in (error.problem or ""):  # libyaml looks ahead, and may reach its own limit first
            raise error_at(source, line, TOO_DEEP) from None
        nearby = "\n".join(lines[max(line - 2, 0) : line])
        cure = next((cure for sign, cure in _CURES.items() if sign in nearby), f"check the indentation; {_QUOTE_IT}")
        if any(each.startswith(("```", "~~~")) for each in lines):
            cure = FENCE_CURE
        raise error_at(source, line, f"is not valid YAML: {error.problem}; {cure}") from None
    except (yaml.YAMLError, ValueError):
        bad = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, bad.start() if bad else 0) + 1
        raise error_at(source, line, "holds a character that YAML does not allow; take it out") from None
    return Document(source, next(iter(builder.documents), None) or {}, problems, lambda: builder.lines)
