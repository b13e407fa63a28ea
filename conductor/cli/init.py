"""`conductor init`: a first plan, with what can be learnt from the project."""

import json
import shlex
import shutil
from pathlib import Path

import click

from conductor.refusal import Refusal

_TEMPLATE = """\
# `conductor plan` shows what this would run, and `conductor start` runs it.

# Every agent is told the goal.
goal: The project is better tested.

# Who does the work. With several, the next takes over when one cannot go on.
{agent}

# Prepares each task's workspace.
{setup}

# Must pass before a task's work lands.
{check}
{confine}
tasks:
  - id: first
    prompt: Find one important function that has no test, and add a test for it.

  # - id: second
  #   needs: [first]
  #   prompt: What to do, in as many words as it takes.
  #   check: a command that passes only once this task is done
"""
_UNCONFINED = """
# Agents cannot be confined here: {why}.
# If this machine is a sandbox already, as a container is, turn the fence off.
# confine: false
"""


@click.command()
@click.argument("path", default="plan.yaml", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def init(path: Path, as_json: bool) -> None:
    """Write a short plan to start from.

    Fills in the project's set-up and test commands and the installed agents. PATH is plan.yaml unless you name
    another file; one that exists is never overwritten.

    Example: conductor init auth.yaml
    """
    from conductor.plan.loading import project_root
    from conductor.plan.model import BUILT_IN_AGENTS
    from conductor.sessions.confinement import cure
    from conductor.workspace.project import suggest_commands
    from musician import fence

    if path.suffix.lower() not in (".yaml", ".yml"):
        raise Refusal(f"The plan is written as YAML, so {path} will not do. Give a name that ends in .yaml.")
    commands = suggest_commands(project_root(Path.cwd()))
    agents = [name for name in BUILT_IN_AGENTS if shutil.which(name)]
    why = fence.obstacle()
    text = _TEMPLATE.format(
        agent=f"agent: [{', '.join(agents)}]" if agents else "# agent: [claude, codex]",
        setup=_setting("setup", commands.setup, example="npm ci"),
        check=_setting("check", commands.check, example="npm test"),
        confine=_UNCONFINED.format(why=why) if why else "",
    )
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise Refusal(f"{path} exists already. Edit it, or give another name: conductor init other.yaml") from None
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}. Give a path in a folder that you can write.") from None
    if as_json:
        click.echo(json.dumps({"path": str(path), "agents": agents, "setup": commands.setup, "check": commands.check}))
        return
    click.echo(f"Wrote {path}")
    click.echo(f"  agent  {', '.join(agents) or 'none found: `conductor doctor` says how to install one'}")
    click.echo(f"  setup  {commands.setup or 'none found'}")
    click.echo(f"  check  {commands.check or 'none found: add one, or work lands unverified'}")
    if why:
        click.echo(f"Agents cannot be confined here: {why}. {cure()}")
    click.echo(f"Put in your goal and tasks, then run: conductor start {shlex.quote(str(path))}")


def _setting(key: str, command: str | None, example: str) -> str:
    import yaml

    return yaml.safe_dump({key: command}, width=1000).strip() if command else f"# {key}: {example}"
