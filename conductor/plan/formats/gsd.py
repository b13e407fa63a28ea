"""GSD: one NN-MM-PLAN.md, or a phase's folder of them. The tags look like XML, but hold bare code and are not."""

import re
import textwrap
from itertools import pairwise
from pathlib import Path

from conductor.plan.files import relative
from conductor.plan.formats import Entry, Mark, Reading, Source, paragraphs
from conductor.plan.formats.front_matter import Page, read_pages
from conductor.plan.formats.mentions import is_test_first, listed_files
from conductor.plan.formats.records import ids, number, words
from conductor.value import Value

FILE = re.compile(r"\d[\w.-]*-PLAN\.md", re.IGNORECASE)
TASK = re.compile(r"^[ \t]*+(?:<tasks>[ \t]*+)?<task(\s[^<>]*+|)>", re.MULTILINE)


class _Block(Value):
    attributes: str
    text: str


def plan_files(folder: Path) -> list[Path]:
    return sorted((path for path in folder.iterdir() if FILE.fullmatch(path.name) and path.is_file()), key=_place)


def read(source: Source) -> Reading:
    folder = source.path if source.path.is_dir() else source.path.parent
    pages = read_pages(plan_files(folder) if source.path.is_dir() else [source.path])
    reading = Reading([])
    ends: dict[str, list[str]] = {}  # for each plan, what a plan that depends on it waits for
    plans = [(page, _tasks(page, source.root, reading)) for page in pages]
    for page, entries in plans:
        ends[_key(_name(page.path))] = [entry.id for entry in entries[-1:]]
    earlier: list[str] = []
    for page, entries in plans:
        name = _name(page.path)
        stated = [(need, _key(need, name)) for need in ids(page.keys.get("depends_on"))]
        needs = [each for need, key in stated for each in ends.get(key, [need])]
        if not page.keys.keys() & {"depends_on", "wave"}:
            needs = earlier
        if entries:
            entries[0].needs = list(needs)
        earlier = ends[_key(name)] = ends[_key(name)] or needs
        reading.entries += entries
    given = {page.path for page in pages}
    homes = [folder, *(above for above in folder.parents if above.name == ".planning")]
    papers = [path for home in homes if home != source.root for path in sorted(home.glob("*.md"))]
    reading.documents = [path for path in papers if path not in given and path.is_file()]
    return reading


def tick(text: str, mark: Mark) -> str:
    """A plan has no place for a tick. Its last task writes the summary that marks it done."""
    return text


def _name(path: Path) -> str:
    return re.sub(r"-?PLAN$", "", path.stem, flags=re.IGNORECASE) or "plan"


def _place(path: Path) -> list[tuple[int, str]]:
    return [(len(digits), digits) for digits in _key(_name(path)).split("-")]


def _key(name: str, neighbour: str = "") -> str:
    """The same for `01-02`, `1.2` and `01-02-PLAN.md`, and for a bare `02` in a neighbour of the same phase."""
    numbers = [digits.lstrip("0") for digits in re.findall(r"\d+[a-z]*", name)]
    return "-".join([*(_key(neighbour).split("-")[:-1] if neighbour and len(numbers) == 1 else ()), *numbers])


def _tasks(page: Page, root: Path, reading: Reading) -> list[Entry]:
    """Adds the steps that are for a person, and any notes, to `reading`."""
    name = _name(page.path)
    summary = page.path.with_name("SUMMARY.md" if name == "plan" else f"{name}-SUMMARY.md")
    done = summary.is_file()
    body, _ = _take_out("execution_context", page.body)  # it points at GSD's own workflow, in its author's home
    body, output = _take_out("output", body)
    opening, blocks, closing = _split(body)
    if not blocks:
        reading.notes.append(f"{page.path.name} has no <task>, so it is one task.")
        files = words(page.keys.get("files_modified"))
        opening, blocks = "", [_Block("", paragraphs(opening, files and f"<files>\n{files}\n</files>"))]
    promised = page.keys.get("must_haves")
    criteria = paragraphs(closing, words(promised.get("truths") if isinstance(promised, dict) else promised))
    entries = []
    for place, block in enumerate(blocks, 1):
        title = _title(block)
        if re.search(r"type\s*=\s*.checkpoint", block.attributes):
            reading.for_a_person += [] if done else [f"{name}: {title}"]
            continue
        text = paragraphs(block.text, criteria and f"Once its last task is done, this holds of {name}:", criteria)
        entry = Entry(f"{name}.{place}", title, text, done, context=opening, section=name, file=page.path)
        entry.files, entry.mentions = listed_files(_inside("files", block.text).split("\n"))
        entry.expect_red, entry.phase = is_test_first(title), int(number(page.keys.get("wave"), 0)) or None
        entries.append(entry)
    for before, entry in pairwise(entries):
        entry.needs = [before.id]
    if entries:
        output = output or f"When it is done, write a summary to `{relative(summary, root)}`."
        entries[-1].text = paragraphs(entries[-1].text, output)
    return entries


def _split(body: str) -> tuple[str, list[_Block], str]:
    """What comes before the tasks, the tasks, and what comes after. Text between two tasks goes with the second."""
    opening, *pieces = TASK.split(body)
    blocks, between = [], ""
    for attributes, piece in zip(pieces[::2], pieces[1::2], strict=True):
        text, _, after = piece.rpartition("</task>") if "</task>" in piece else piece.partition("</tasks>")
        blocks.append(_Block(attributes, paragraphs(between, textwrap.dedent(text))))
        between = after.replace("</tasks>", "")
    return opening.replace("<tasks>", ""), blocks, between


def _title(block: _Block) -> str:
    named = re.search(r'\b(?:name|title)="([^"]*)"', block.attributes)
    tags = (_inside(tag, block.text) for tag in ("name", "title", "what-built", "decision", "objective", "action"))
    title = named[1] if named else next(filter(None, tags), block.text.strip())
    return re.sub(r"^Task [\d.]+: *", "", title.partition("\n")[0])


def _inside(tag: str, text: str) -> str:
    inner, closed, _ = text.partition(f"<{tag}>")[2].partition(f"</{tag}>")
    return inner.strip() if closed else ""


def _take_out(tag: str, text: str) -> tuple[str, str]:
    """The text without the tag, and what was in it. It must start a line, since a task's code may hold one too."""
    before, opened, rest = f"\n{text}".rpartition(f"\n<{tag}>")
    inner, closed, after = rest.partition(f"</{tag}>")
    return (before + after, inner.strip()) if opened and closed else (text, "")
