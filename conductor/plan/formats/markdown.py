"""The outline of a Markdown file: its headings, checkboxes and fences, by line."""

import re
import textwrap
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block, list_block

from conductor.plan.files import with_newlines
from conductor.plan.formats import paragraphs
from conductor.plan.formats.front_matter import split_front_matter
from conductor.plan.problems import PlanError
from conductor.plan.syntax import MAX_DEPTH, MAX_TASKS, TOO_DEEP, TOO_MANY_TASKS
from conductor.value import Value
from conductor.words import some

_TICKS = "xX\u2713\u2714\u2705\u221a"
_BULLET = r"[-*+\u2022\u2013\u2014]|\d{1,9}[.)]"
# As people type it: with spaces missing, doubled or no-break, with any bullet or none, or escaped by an editor.
_BOX = re.compile(
    rf"(?P<indent>\s*+)(?P<bullet>{_BULLET}|(?=\[[\sxX]\]\s))(?P<gap>\s*+)"
    rf"\\?\[(?P<mark>\s*+[{_TICKS}~/-]?\ufe0f?\s*+)\\?\]"
    r"(?![(\[]\S*[/.#])(?P<star>\\?\*(?=\s))?\s*+(?=\S)"
)
_ODD_BOX = re.compile(rf"\s*+(?:(?:{_BULLET})\s*+(?:\[[^\w\s]\ufe0f?\]\s|[\u2610-\u2612\uff3b])|[\u2610-\u2612])")
_BOX_IN_TEXT = re.compile(r"[\s>#|*_+-]*+\[ \]")
_OPEN_ITEM = re.compile(r"^[-*+] \[", re.MULTILINE)
_FENCE = re.compile(r"\s*+(`{3,}+|~{3,}+)([^`]*)$")
_MAX_INTRO = 4000  # characters; it is repeated in the prompt of each task below it


class OutlineError(PlanError):
    """A problem at a line of a file whose name is not known here."""

    def __init__(self, problem: str, line: int = 0) -> None:
        super().__init__(problem)
        self.line = line


@dataclass(eq=False)
class Heading:
    line: int
    level: int
    text: str
    parent: "Heading | None"
    body: int  # the line after it
    end: int  # the next heading that is not under it
    intro_end: int = 0  # the next heading or checkbox
    children: list["Heading"] = field(default_factory=list)


@dataclass
class Box:
    """A list item that starts with a checkbox."""

    line: int
    end: int
    text: str  # the rest of its first line
    done: bool
    starred: bool
    heading: Heading | None
    parent: "Box | None"
    children: list["Box"] = field(default_factory=list)

    def with_descendants(self) -> list["Box"]:
        boxes = [self]
        for box in boxes:
            boxes += box.children
        return boxes


class Fence(Value):
    line: int
    language: str
    content: str


class Outline:
    """Lines count from 0."""

    def __init__(self, text: str) -> None:
        if len(_OPEN_ITEM.findall(text)) > MAX_TASKS:
            raise OutlineError(TOO_MANY_TASKS)
        body = split_front_matter(text)[1]
        self.lines = [""] * (text.count("\n") - body.count("\n")) + body.split("\n")
        self.headings: list[Heading] = []
        self.boxes: list[Box] = []
        self.fences: list[Fence] = []
        self.notes: list[str] = []
        self.odd_boxes: list[int] = []  # lines with a box whose meaning is not known, such as [?]
        self._loose_lines: list[int] = []  # those that are in no checkbox, fence or comment
        self._scan()
        self._box_lines = {box.line for box in self.boxes}
        starts = sorted([*self._box_lines, *(heading.line for heading in self.headings), len(self.lines)])
        for heading in self.headings:
            heading.intro_end = starts[bisect_right(starts, heading.line)]
        self._contexts: dict[int, str] = {}
        self._look_for_losses()

    def _scan(self) -> None:
        tokens = _parser().parse("\n".join(map(_as_list_item, _without_inner_fences(self.lines))))
        heading: Heading | None = None
        enclosing: list[Box | None] = [None]  # for each open list item, the nearest box
        for index, token in enumerate(tokens):
            line, end = token.map or (0, 0)
            if token.level > 2 * MAX_DEPTH and token.nesting == 1:
                raise OutlineError(TOO_DEEP, line + 1)
            if token.type == "inline" and enclosing[-1] is None:
                self._loose_lines += range(line, end)
            elif token.type == "heading_open" and enclosing[-1] is None:
                level = int(token.tag[1])
                while heading and heading.level >= level:
                    heading.end, heading = line, heading.parent
                words = " ".join(tokens[index + 1].content.split())
                heading = Heading(line, level, words, heading, end, len(self.lines))
                if heading.parent:
                    heading.parent.children.append(heading)
                self.headings.append(heading)
            elif token.type == "list_item_open":
                enclosing.append(self._box(line, end, heading, enclosing[-1]) or enclosing[-1])
            elif token.type == "list_item_close":
                enclosing.pop()
            elif token.type == "fence":
                self.fences.append(Fence(line, token.info.strip().lower(), token.content))
                if end >= len(self.lines) - 1 and not _FENCE.match(self.lines[end - 1]):
                    self.notes.append(f"The code fence on line {line + 1} never closes; no task is read after it.")

    def _look_for_losses(self) -> None:
        self.odd_boxes = [line for line in self._loose_lines if _ODD_BOX.match(self.lines[line])]
        if unread := [str(line + 1) for line in self._loose_lines if _BOX_IN_TEXT.match(self.lines[line])]:
            self.notes.append(
                f"Checkboxes that are empty, or in a quote, table or heading, are not tasks: line {some(unread)}."
            )

    def _box(self, line: int, end: int, heading: Heading | None, parent: Box | None) -> Box | None:
        if not (found := _BOX.match(self.lines[line])):
            return None
        text = self.lines[line][found.end() :].strip()
        box = Box(line, end, text, any(sign in _TICKS for sign in found["mark"]), bool(found["star"]), heading, parent)
        self.boxes.append(box)
        if parent:
            parent.children.append(box)
        return box

    def boxes_under(self, heading: Heading) -> list[Box]:
        start, end = (bisect_left(self.boxes, line, key=lambda box: box.line) for line in (heading.line, heading.end))
        return self.boxes[start:end]

    @cached_property
    def outermost(self) -> list[Box]:
        return [box for box in self.boxes if box.parent is None]

    def sections_missing_from(self, texts: Iterable[str]) -> list[str]:
        """The headings over prose that is in none of these texts."""
        used = {line.strip() for text in set(texts) for line in text.split("\n")}
        starts = [heading.line for heading in self.headings]
        missing: dict[str, None] = {}
        for line in self._loose_lines:
            if self.lines[line].strip() not in used and re.search(r"\w", self.lines[line]):
                place = bisect_right(starts, line)
                missing[self.headings[place - 1].text if place else "the top of the file"] = None
        return list(missing)

    def text(self, start: int, end: int) -> str:
        """These lines without their checkboxes, so that a tick changes no prompt."""
        lines = (
            _BOX.sub(r"\g<indent>- ", line, count=1) if number in self._box_lines else line
            for number, line in enumerate(self.lines[start:end], start)
        )
        return textwrap.dedent("\n".join(lines)).strip("\n").rstrip().removesuffix("\n---").rstrip()

    def item(self, box: Box) -> str:
        return f"{box.text}\n{self.text(box.line + 1, box.end)}".rstrip()

    def header(self, line: int, heading: Heading | None) -> str:
        """All that comes before the section of the first task, which is at `line` under `heading`."""
        return self.text(0, min([line, *(above.line for above in trail(heading))]))

    def context(self, heading: Heading | None) -> str:
        """The headings down to this one, each with the text that opens it."""
        if heading is None:
            return ""
        if heading.line not in self._contexts:
            above = self.context(heading.parent)
            self._contexts[heading.line] = paragraphs(above, self._opening(heading)) if heading.level > 1 else ""
        return self._contexts[heading.line]

    def _opening(self, heading: Heading) -> str:
        intro = self.text(heading.body, heading.intro_end)
        if len(intro) > _MAX_INTRO:
            self.notes.append(f"Prompts hold only the first {_MAX_INTRO:,} characters after line {heading.line + 1}.")
        return paragraphs(f"{'#' * heading.level} {heading.text}", intro[:_MAX_INTRO])


def trail(heading: Heading | None) -> list[Heading]:
    """A heading and those above it, outermost first, but for the file's title."""
    headings = []
    while heading and heading.level > 1:
        headings.append(heading)
        heading = heading.parent
    return headings[::-1]


def sections(headings: list[Heading | None]) -> list[str]:
    """For each task's heading, its section: the outermost heading that does not hold every task."""
    trails = [trail(heading) for heading in headings]
    depth = 0
    while all(len(each) > depth + 1 and each[depth] is trails[0][depth] for each in trails) and trails:
        depth += 1
    return [each[depth].text if each else own.text if own else "" for each, own in zip(trails, headings, strict=True)]


@lru_cache(maxsize=1)  # finding the format and reading it look at the same text
def outline_of(text: str) -> Outline:
    return Outline(with_newlines(text))


def split_lines(text: str) -> list[str]:
    """Each line and then its end, so that line `n` is at `2 * n`, and joining them gives the text again."""
    return re.split(r"(\r\n|\r|\n)", text)


def with_boxes(text: str, boxes: Iterable[Box], done: bool, sign: str = "x") -> str:
    """The text with these boxes ticked or cleared, and nothing else changed."""
    pieces = split_lines(text)
    for box in boxes:
        line = pieces[2 * box.line]
        if box.done != done and (found := _BOX.match(line)):
            pieces[2 * box.line] = line[: found.start("mark")] + (sign if done else " ") + line[found.end("mark") :]
    return "".join(pieces)


def _as_list_item(line: str) -> str:
    """A checkbox that was typed with a slip, as Markdown would have it."""
    if not (found := _BOX.match(line)):
        return line
    bullet = found["bullet"] if found["bullet"] and found["bullet"].isascii() else "-"
    indent, gap = (re.sub(r"[^\t]", " ", found[part]) for part in ("indent", "gap"))
    return f"{indent}{bullet}{gap or ' '}{line[found.end('gap') :]}"


@cache
def _parser() -> MarkdownIt:
    # Without indented code and HTML but for comments, since people indent their lists and wrap them in <details>.
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * MAX_DEPTH + 4}).disable(["inline", "code", "reference"])
    parser.block.ruler.at("html_block", _comment, {"alt": ["paragraph", "blockquote"]})
    parser.block.ruler.at("list", _list, {"alt": ["paragraph", "blockquote"]})
    return parser


def _list(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Reads a deeply indented list as people mean it.

    Markdown would take its second item for more text of the first.
    """
    indent, state.listIndent = state.listIndent, -1
    found = list_block(state, line, end, silent)
    state.listIndent = indent
    return found


def _comment(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    return state.src.startswith("<!--", state.bMarks[line] + state.tShift[line]) and html_block(
        state, line, end, silent
    )


def _without_inner_fences(lines: list[str]) -> list[str]:
    """Plans nest ``` in ```, which Markdown does not allow. Where such fences pair up, they are read as meant."""
    mended = list(lines)
    marker, depth = "", 0
    for number, line in enumerate(lines):
        if not (fence := _FENCE.match(line)):
            continue
        if depth == 0:
            marker, depth = fence[1], 1
        elif fence[1] == marker:
            depth += 1 if fence[2].strip() else -1
            if depth:
                mended[number] = ""
    return lines if depth else mended
