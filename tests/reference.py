"""The parts of the docs that are drawn from the code. Each stands between two comments that name it."""

import re
from pathlib import Path

import click

from conductor.cli.main import COMMANDS, conductor
from musician.states import ANY, OWNED, TRANSITIONS, State

DOCS = Path(__file__).parents[1] / "docs"


def diagram():
    """Moves that can start almost anywhere would hide the rest, so they are drawn from their usual start, or listed."""
    arrows, anywhere = ["[*] --> pending"], []
    for move in TRANSITIONS:
        if move.sources == ANY:
            anywhere.append(f"`{move.target}` ({move.reason})")
            continue
        usual = move.sources - {State.ERROR, State.NEEDS_REVIEW, State.EXIT_REQUESTED}
        sources = move.sources if move.sources != OWNED else usual if move.target is State.WORKING else {State.WORKING}
        arrows += [f"{source} --> {move.target}: {move.reason}" for source in sorted(sources - {move.target})]
    lines = "".join(f"    {arrow}\n" for arrow in arrows)
    return (
        f"```mermaid\nstateDiagram-v2\n{lines}```\n\n"
        f"A musician may make its reports from any of {', '.join(f'`{state}`' for state in sorted(OWNED))}.\n\n"
        "From any state, Conductor may move a task to:\n\n" + "\n".join(f"- {move}" for move in anywhere)
    )


def help_of(name):
    command = conductor.get_command(click.Context(conductor), name)
    return command.get_help(click.Context(command, info_name=f"conductor {name}", terminal_width=110))


def without_common_options(text):
    """The page explains these once, at its top."""
    common = r"--help .*|--json +Print JSON\.|--run NAME +The run, where .*|--db FILE +The run's database\."
    return re.sub(rf"(?m)\n +({common})$", "", text).strip().removesuffix("Options:").strip()


def commands():
    pages = {name: without_common_options(help_of(name)) for name in COMMANDS}
    return "\n\n".join(f"## {name}\n\n```text\n{page}\n```" for name, page in pages.items())


def up_to_date(page):
    def fill(match):
        return f"<!-- {match[1]} -->\n{globals()[match[1]]()}\n<!-- /{match[1]} -->"

    return re.sub(r"(?s)<!-- (\w+) -->.*?<!-- /\1 -->", fill, page.read_text())


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(up_to_date(page))
