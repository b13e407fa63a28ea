"""`conductor mcp` and `conductor skill`: Conductor inside the agent that the user talks to."""

import hashlib
import json
import os
from pathlib import Path

import click

from conductor.cli.options import db_option, json_option
from conductor.installation import command_to_add
from conductor.project import current_project
from conductor.refusal import Refusal
from conductor.words import plain

_SKILL = Path(__file__).parents[1] / "SKILL.md"


@click.command(short_help="Serve this project's runs to an agent, over MCP.")
@click.option("--run", "name", metavar="NAME", help="The run that is meant where a call names none.")
@db_option
@click.option("--json", is_flag=True, expose_value=False, help="Changes nothing: the protocol is JSON.")
def mcp(name: str | None, db: Path | None) -> None:
    """Serve this project's runs to an agent, by the Model Context Protocol on standard input and output.

    The agent starts this command. To tell Claude Code of it: claude mcp add conductor -- conductor mcp

    Example: conductor mcp
    """
    import gc
    from importlib.util import find_spec

    if not find_spec("mcp"):
        raise Refusal(f"`conductor mcp` needs the extra `mcp`: {command_to_add('mcp>=2.4')}")
    from conductor.mcp import serve

    gc.freeze()  # the modules are here to stay, and a server's garbage must not pile up
    gc.set_threshold(5000)
    serve(name, db)


@click.command(short_help="Teach your agent to write a plan, start it and read the report.")
@click.option("--user", is_flag=True, help="Install it for all of your projects, in your home folder.")
@click.option("--force", is_flag=True, help="Replace a skill of that name that was edited, or is another's.")
@json_option
def skill(user: bool, force: bool, as_json: bool) -> None:
    """Install the Agent Skill that teaches an agent to write a plan, start it and read the report.

    It goes into .claude/skills and .agents/skills, where Claude Code, Codex and others look. Run it again after
    an upgrade.

    Example: conductor skill --user
    """
    top = Path.home() if user else current_project()
    claude = Path((user and os.environ.get("CLAUDE_CONFIG_DIR")) or top / ".claude")
    paths = [folder / "skills" / "conductor" / "SKILL.md" for folder in (claude, top / ".agents")]
    for path in paths:
        if path.exists() and not force and not _is_as_installed(path):
            raise Refusal(f"{path} was edited, or is another skill. Nothing was written. To replace it, add --force.")
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(_sealed(_SKILL.read_text(encoding="utf-8")), encoding="utf-8")
    if as_json:
        click.echo(json.dumps({"paths": [str(path) for path in paths]}))
    else:
        click.echo("\n".join(plain(f"Wrote {path}") for path in paths))


def _sealed(text: str) -> str:
    """The last line tells an earlier version's copy, which may be replaced, from one that a person has edited."""
    return f"{text}<!-- From `conductor skill`: {hashlib.sha256(text.encode()).hexdigest()[:12]} -->\n"


def _is_as_installed(path: Path) -> bool:
    text = path.read_text(encoding="utf-8", errors="replace")
    return text == _sealed("".join(text.splitlines(keepends=True)[:-1]))
