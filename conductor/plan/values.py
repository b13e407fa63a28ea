"""The kinds of value that a plan's keys take.

Parsers hand over every number as the text that was typed, so `010` can be an id here and a count there.
"""

import math
import posixpath
import re
import string
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, ValidationInfo

MAX_ID_LENGTH = 200
MAX_COMMAND_BYTES = 120_000  # Linux starts no program with an argument of 128 KiB
AS_TYPED = "as typed"  # the context of new input, which is held to more rules than what a run has already stored
_MAX_NAME_BYTES = 120  # leaves room in a file name for what `--fresh` and git append
_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "": 1}


def safe_name(text: str) -> str:
    """The nearest thing to `text` that can name both a folder and a git branch."""
    name = re.sub(r"[^\w.+-]+|\.{2,}", "-", text).encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
    return re.sub(r"\.lock$", "-lock", name.strip(".-")) or "plan"


def _text(value: object) -> object:
    if isinstance(value, bool | int | float):
        return str(value).lower()
    if isinstance(value, str) and re.search("[\0\ud800-\udfff]", value):
        raise ValueError("holds a NUL or a broken character; take it out")
    return value


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty; fill it in or leave it out")
    return text


def _id(text: str) -> str:
    if len(text) > MAX_ID_LENGTH or text.splitlines() != [text]:
        raise ValueError(f"must be one line of up to {MAX_ID_LENGTH} characters")
    return text


def _command(text: str, info: ValidationInfo) -> str:
    if info.context == AS_TYPED and len(text.encode()) > MAX_COMMAND_BYTES:
        raise ValueError(f"is over the limit of {MAX_COMMAND_BYTES:,} bytes for a command; put it in a script")
    return text


def _glob(text: str, info: ValidationInfo) -> str:
    if info.context == AS_TYPED and (", " in text or "\n" in text.strip()):
        raise ValueError("would be one path, which names nothing; write several as a list, such as [a, b]")
    return text


def _name(text: str) -> str:
    if text and text != safe_name(text):
        raise ValueError(f"cannot name a folder and a git branch; try {safe_name(text)!r}")
    return text


def _inside(path: str) -> str:
    if posixpath.normpath(path).split("/")[0] in ("", "..", "~"):
        raise ValueError(f"{path!r} leaves the workspace; give a path inside it, relative to its top")
    return path


def _regex(text: str) -> str:
    try:
        re.compile(text)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"is not a regular expression: {error}") from None
    return text


def _subject(text: str) -> str:
    try:
        parts = list(string.Formatter().parse(text))
    except ValueError:
        raise ValueError("has a stray brace; write {{ or }} for the brace itself") from None
    for _, field, layout, conversion in parts:
        if field not in (None, "id", "title") or layout or conversion:
            raise ValueError(f"has an unknown placeholder {field!r}; it takes plain {{id}} and {{title}}")
    return text


def _variable(name: str) -> str:
    if "=" in name:
        raise ValueError("cannot be the name of a variable; take the = out")
    return name


def _seconds(value: object) -> object:
    if value == "never":
        return math.inf
    if not isinstance(value, str):
        return value
    if match := re.fullmatch(r"(\d+(?:\.\d*)?|\.\d+) ?(ms|s|m|h|)", value):
        return float(match[1]) * _UNITS[match[2]]
    raise ValueError("must be seconds, or a time such as 500ms, 30s, 9m, 2h or never")


def _share(value: object) -> object:
    if not isinstance(value, str | int | float):
        return value
    match = re.fullmatch(r"(\d+(?:\.\d*)?(?:e-\d+)?|\.\d+) ?(%?)", str(value))
    if not match or (share := float(match[1]) / (100 if match[2] else 1)) > 1:
        raise ValueError("must be a share from 0% to 100%, such as 20%")
    return share


def _no_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _chain(names: tuple[str, ...]) -> tuple[str, ...]:
    return () if names == ("none",) else names


OneOrMore = BeforeValidator(_listed)
_Numeric = BeforeValidator(_no_flag)
_Never = PlainSerializer(lambda seconds: "never" if math.isinf(seconds) else seconds)

Text = Annotated[str, BeforeValidator(_text)]
Filled = Annotated[Text, AfterValidator(_filled)]
Texts = Annotated[tuple[Filled, ...], OneOrMore]
Command = Annotated[Filled, AfterValidator(_command)]
Commands = Annotated[tuple[Command, ...], OneOrMore]
Glob = Annotated[Filled, AfterValidator(_glob)]
Globs = Annotated[tuple[Glob, ...], OneOrMore]
Id = Annotated[Filled, AfterValidator(_id)]
Ids = Annotated[Texts, AfterValidator(lambda ids: tuple(dict.fromkeys(ids)))]
Chain = Annotated[Texts, AfterValidator(_chain)]
Name = Annotated[Text, AfterValidator(_name)]
InsidePath = Annotated[Filled, AfterValidator(_inside)]
InsidePaths = Annotated[tuple[Annotated[Glob, AfterValidator(_inside)], ...], OneOrMore]
Regex = Annotated[Filled, AfterValidator(_regex)]
Subject = Annotated[Filled, AfterValidator(_subject)]
Variable = Annotated[Filled, AfterValidator(_variable)]

Number = Annotated[float, Field(allow_inf_nan=False), _Numeric]
Amount = Annotated[float, Field(gt=0, allow_inf_nan=False), _Numeric]
Count = Annotated[int, Field(ge=0, lt=2**53), _Numeric]
PositiveCount = Annotated[int, Field(ge=1, lt=2**53), _Numeric]
Share = Annotated[float, BeforeValidator(_share)]
Duration = Annotated[float, Field(ge=0), _Numeric, BeforeValidator(_seconds), _Never]
PositiveDuration = Annotated[float, Field(gt=0), _Numeric, BeforeValidator(_seconds), _Never]
