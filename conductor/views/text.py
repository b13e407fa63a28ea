"""Text from plans and agents, made safe to show."""

import re

_ESCAPE_SEQUENCE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)?)")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """Without anything that a terminal would act on, apart from tabs and line ends."""
    return _CONTROL.sub("", _ESCAPE_SEQUENCE.sub("", text))
