"""The telling part of a command's output."""

import re

from conductor.words import clip, plain

_TELLING = re.compile(r"error|fail|exception|traceback|panic|fatal|assert|denied|not found|no such|not ok", re.I)
_NOISE = re.compile(r"0x[0-9a-f]+|\b[0-9a-f]{7,}\b|/tmp/\S+|\d+")
_LINE, _LAST_LINES, _EARLIER_LINES = 300, 40, 20


def excerpt(output: str) -> str:
    """The last lines, and the first earlier ones that look like errors: the cause often comes long before the end."""
    lines = [clip(line.rstrip(), _LINE) for line in "\n".join(map(plain, output.splitlines())).strip().splitlines()]
    earlier, last = lines[:-_LAST_LINES], lines[-_LAST_LINES:]
    if not earlier:
        return "\n".join(last)
    telling = list(dict.fromkeys(line for line in earlier if _TELLING.search(line)))
    return "\n".join([*telling[:_EARLIER_LINES], "[...]", *last])


def gist(text: str) -> str:
    """Without the times, counts and addresses that differ between two runs of one mistake."""
    return _NOISE.sub("#", text)
