"""Finds secrets in a file's bytes: known values, private keys, and tokens whose issuer gives them a fixed form."""

import re
from collections.abc import Iterable, Iterator, Mapping

from conductor.value import Value

# Each begins with plain letters, which lets `re` skip through a file. Forms that code has by chance are not here.
_FORMS = {
    "a private key": rb"PRIVATE KEY(?: BLOCK)?-----(?:[^-]|-(?!----)){0,200}?(?<![A-Za-z0-9+/\\])(?:\\n)?"
    rb"((?:[A-Za-z0-9+/]{60,})(?:(?:[\s\"',+]|\\[rn]){1,40}[A-Za-z0-9+/]{20,}){0,2})",
    "a GitHub token": rb"gh[pousr]_[A-Za-z0-9]{36,255}",
    "a fine-grained GitHub token": rb"github_pat_\w{82}",
    "a GitLab token": rb"glpat-[\w-]{20,}",
    "an AWS access key": rb"A[KS]IA[A-Z0-9]{16}\b",
    "an Anthropic key": rb"sk-ant-[a-z]+\d\d-[\w-]{80,}",
    "an OpenAI key": rb"sk-(?:(?:proj|svcacct|admin)-[\w-]{80,}|[A-Za-z0-9]{20}T3BlbkFJ[A-Za-z0-9]{20})",
    "a Google API key": rb"AIza[\w-]{35}(?![\w-])",
    "a Slack token": rb"xox[abprs]-\d{8,}-[A-Za-z0-9-]{20,}",
    "a Slack webhook": rb"hooks\.slack\.com/services/T\w{8,}/B\w{8,}/\w{24}",
    "a Stripe key": rb"k_live_(?<=[sr]k_live_)[A-Za-z0-9]{24,}",
    "an npm token": rb"npm_[A-Za-z0-9]{36}\b",
    "a PyPI token": rb"pypi-AgEIcHlwaS5vcmc[\w-]{50,}",
    "a Hugging Face token": rb"hf_[A-Za-z]{34}\b",
    "a SendGrid key": rb"SG\.[\w-]{22}\.[\w-]{43}\b",
}
_PATTERNS = {what: re.compile(form) for what, form in _FORMS.items()}
_MADE_UP = re.compile(rb"(?i)example|x{6}|0{8}|your|dummy|placeholder|redacted")
_BASE64 = re.compile(rb"[A-Za-z0-9+/]{20,}")
_IN_A_WORD = re.compile(rb"[A-Za-z0-9+]{2}")
_OVERLAP = 8192  # bytes; more than any secret's length, so that none is lost between two chunks
_MOST_IN_A_FILE = 1000


class Hit(Value):
    line: int
    what: str
    is_known: bool


def search(chunks: Iterable[bytes], known: Mapping[bytes, str]) -> dict[bytes, Hit]:
    """Where each secret first stands. `known` has the name of each value."""
    hits: dict[bytes, Hit] = {}
    window, lines_before = b"", 0
    for chunk in chunks:
        lines_before += window.count(b"\n", 0, max(len(window) - _OVERLAP, 0))
        window = window[-_OVERLAP:] + chunk
        for value, position, what in _in_window(window, known):
            if value not in hits and (value in known or len(hits) < _MOST_IN_A_FILE):
                hits[value] = Hit(lines_before + window.count(b"\n", 0, position) + 1, what, value in known)
    return hits


def _in_window(window: bytes, known: Mapping[bytes, str]) -> Iterator[tuple[bytes, int, str]]:
    for value, name in known.items():
        if (position := window.find(value)) >= 0:
            yield value, position, f"the value of {name}"
    for what, pattern in _PATTERNS.items():
        for match in pattern.finditer(window):
            start = match.start()
            if pattern.groups:
                # Keys of one type begin alike, so a later line tells them apart.
                yield _BASE64.findall(re.sub(rb"\\[rn]", b" ", match[1]))[-1], start, what
            elif not _MADE_UP.search(match[0]) and not _IN_A_WORD.fullmatch(window, max(start - 2, 0), start):
                yield match[0], start, what
