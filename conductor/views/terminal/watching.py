"""`conductor watch`."""

from collections.abc import Iterator

from conductor.run import Run
from conductor.views.read.news import Feed
from conductor.views.terminal import accounts, drawing, screens


def follow(run: Run) -> Iterator[str]:
    """What to write, until no daemon is up: the live table on a terminal, else each new event."""
    board = drawing.Board() if drawing.is_terminal() else None
    with run.moment() as now:
        commands = now.commands
    for number, (shown, events) in enumerate(Feed(run.files).updates(most=max(drawing.size().lines - 10, 4))):
        width, height = drawing.size()
        over = shown["state"] != "running"
        if board:
            yield board.redraw([] if over else screens.board(shown, width, height))
        else:
            lines = [*screens.status(shown, commands, width), ""] if number == 0 and not over else []
            for event in events:
                if event["event"] not in accounts.QUIET:
                    lines += accounts.event_lines(event, None)
            yield drawing.for_output(lines)
        if over:
            yield drawing.for_output(screens.status(shown, commands, width))
