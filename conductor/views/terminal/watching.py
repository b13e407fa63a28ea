"""`conductor watch`."""

import json
import time
from collections.abc import Iterator

from conductor.store.files import RunFiles
from conductor.views.read.commands import Commands
from conductor.views.read.database import reading, rows, value
from conductor.views.read.overview import overview
from conductor.views.terminal import accounts, drawing, screens

_REFRESH = 0.3  # seconds


def follow(files: RunFiles, *, as_json: bool) -> Iterator[str]:
    """What to write, until no daemon is up: the live table on a terminal, else each new event."""
    board = drawing.Board() if drawing.is_terminal() and not as_json else None
    cursor = None
    while True:
        width, height = drawing.size()
        with reading(files) as db:
            commands = Commands.of(db, files)
            run = overview(db, files, commands, most=max(height - 10, 4))
            first = cursor is None
            events = rows(db, "SELECT id, timestamp, task_id, event, detail FROM events WHERE id > ?", cursor)
            cursor = value(db, "SELECT coalesce(max(id), 0) FROM events")
        over = run.state != "running"
        if as_json:
            yield "".join(json.dumps(event) + "\n" for event in events)
        elif board:
            yield board.redraw([] if over else screens.board(run, width, height))
        else:
            lines = [*screens.status(run, commands, width), ""] if first and not over else []
            for event in events:
                if event["event"] not in accounts.QUIET:
                    lines += accounts.event_lines(event, None)
            yield drawing.for_output(lines)
        if over:
            yield "" if as_json else drawing.for_output(screens.status(run, commands, width))
            return
        time.sleep(_REFRESH)
