"""Text from plans and agents, made safe to show."""

import time

from conductor.store.schema import seconds_of
from conductor.words import counted, plain
from musician.states import CONDUCTOR


def headline(text: str, most: int = 300) -> str:
    """The first line that says something."""
    line = " ".join(plain(text[: 20 * most]).strip().partition("\n")[0].split())
    return line if len(line) <= most else line[: most - 1] + "…"


def without_gaps(text: str) -> str:
    return "\n".join(filter(str.strip, text.split("\n")))


def sentence(text: str) -> str:
    text = text.strip()
    first = text.partition(" ")[0]
    opened = text[:1].upper() + text[1:] if first.isalpha() else text
    return opened + ("." if text[-1:].isalnum() and "\n" not in text else "")


def whose(task_id: str) -> str:
    return "the run" if task_id == CONDUCTOR else task_id


def clock(timestamp: str) -> str:
    """In local time, and with the day unless that is today."""
    try:
        then = time.localtime(seconds_of(timestamp))
    except ValueError:
        return headline(timestamp, 20)
    return time.strftime("%H:%M:%S" if then[:3] == time.localtime()[:3] else "%b %d %H:%M", then)


def duration(seconds: float) -> str:
    minutes, rest = divmod(max(0, round(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= 48:
        return f"{hours // 24}d {hours % 24}h"
    return f"{hours}h {minutes:02}m" if hours else f"{minutes}m {rest:02}s" if minutes else f"{rest}s"


def spending(cost_usd: float | None, tokens: int | None) -> str:
    """Some agents report tokens and no price."""
    return ", ".join([*([f"${cost_usd:,.2f}"] if cost_usd else []), *([counted(tokens, "token")] if tokens else [])])


def last_drawn(line: str) -> str:
    """A progress bar draws many lines over each other, and a terminal shows only the last."""
    return line.rstrip("\r\n").rpartition("\r")[2]
