"""`conductor init`: a first plan, from a template or from a goal."""

import json
import os
import shlex
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from conductor.refusal import Refusal, require_storable
from conductor.words import counted, plain

if TYPE_CHECKING:
    from conductor.copyist import Planner
    from conductor.plan.drafts import Draft

_TEMPLATE = """\
# `conductor plan` shows what this would run, and `conductor start` runs it.

# Every agent is told the goal.
{goal}

# What must be true in the end. A critic judges each, and one that is unmet is repaired.
# accept:
#   - A sentence about something that a user can observe.

# Who does the work. With several, the next takes over when one cannot go on.
{agent}

# Prepares each task's workspace.
{setup}

# Must pass before a task's work lands.
{check}

# The report says so if the checks would have passed without a task's work.
prove: true

tasks:
  - id: first
    prompt: {prompt}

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
@click.option("--goal", metavar="TEXT", help="Have an agent study the project and plan the way to this.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def init(path: Path, goal: str | None, as_json: bool) -> None:
    """Write a plan to start from.

    With --goal, the Copyist writes the tasks, the checks and the criteria, for you to read; none of it is run.
    Without, you get a template with the project's set-up and test commands and the installed agents. PATH is
    plan.yaml unless you name another file; one that exists is never overwritten.

    \b
    Examples:
      conductor init auth.yaml
      conductor init --goal "A member can renew a loan twice"
    """
    from conductor.folders import is_work_tree
    from conductor.plan.loading import project_root

    _require_room(path)
    root = project_root(Path.cwd())
    planner = None if goal is None else _planner(goal, path, root)
    if planner and planner.copyist.chain:
        facts, lines = _write_draft(planner, path, may_ask=sys.stdin.isatty() and not as_json)
        if not is_work_tree(root):
            lines.insert(-1, "This is no git repository, so all tasks would share this folder. Run `git init` first.")
    else:
        if planner:
            lack = "The Copyist has no agent to plan with, so this is the template. Install one, or set `copyist`."
            click.echo(lack, err=True)
        facts, lines = _write_template(path, root, goal)
    click.echo(json.dumps({"path": str(path), **facts}) if as_json else plain("\n".join([f"Wrote {path}", *lines])))


def _require_room(path: Path) -> None:
    """Before a model is paid for a plan that could not be saved."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise Refusal(f"The plan is written as YAML, so {path} will not do. Give a name that ends in .yaml.")
    if os.path.lexists(path):
        raise Refusal(f"{path} exists already. Edit it, or give another name: conductor init other.yaml")
    if not (os.path.isdir(path.parent) and os.access(path.parent, os.W_OK)):
        raise Refusal(f"Cannot write {path}. Give a path in a folder that exists and that you can write.")


def _save(path: Path, text: str) -> None:
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}. Save this under another name:\n\n{text}") from None


def _installed_agents() -> list[str]:
    from conductor.plan.model import BUILT_IN_AGENTS

    return [name for name in BUILT_IN_AGENTS if shutil.which(name)]


# The template


def _write_template(path: Path, root: Path, goal: str | None) -> tuple[dict[str, Any], list[str]]:
    """Returns what `--json` prints, and the lines that are printed without it."""
    from conductor.plan.layers import configured_settings
    from conductor.sessions.confinement import cure
    from conductor.workspace.project import suggest_commands
    from musician import fence

    commands, agents, why = suggest_commands(root), _installed_agents(), fence.obstacle()
    example = "Find one important function that has no test, and add a test for it."
    written = {
        "agent": f"agent: [{', '.join(agents)}]" if agents else "# agent: [claude, codex]",
        "setup": _setting("setup", commands.setup) if commands.setup else "# setup: npm ci",
        "check": _setting("check", commands.check) if commands.check else "# check: npm test",
    }
    told = {
        "agent": ", ".join(agents) or "none found: `conductor doctor` says how to install one",
        "setup": commands.setup or "none found",
        "check": commands.check or "none found: add one, or work lands unverified",
    }
    # A plan's keys outrank the config's, so a guess must not stand where the user has chosen.
    configured = configured_settings(root)
    for key in written:
        if chosen := getattr(configured, key):
            written[key], told[key] = f"# Your config sets `{key}`.", f"{', '.join(chosen)} (from your config)"
    text = _TEMPLATE.format(
        goal=_setting("goal", goal or "The project is better tested."),
        prompt="Do all that the goal asks for, with tests." if goal else example,
        **written,
    )
    _save(path, text + (_UNCONFINED.format(why=why) if why else ""))
    lines = [
        *(f"  {key}  {words}" for key, words in told.items()),
        *([f"Agents cannot be confined here: {why}. {cure()}"] if why else []),
        f"Put in your {'tasks' if goal else 'goal and tasks'}, then run: conductor start {shlex.quote(str(path))}",
    ]
    return {"agents": agents, "setup": commands.setup, "check": commands.check, "planned": False}, lines


def _setting(key: str, value: str) -> str:
    from conductor.plan.writing import as_yaml

    return as_yaml({key: value}).rstrip("\n")


# The Copyist's plan


def _planner(goal: str, path: Path, root: Path) -> "Planner":
    from conductor.copyist import Planner
    from conductor.plan.options import Options

    require_storable(goal)
    if not goal.strip():
        raise Refusal("--goal is empty. Say in a sentence or two what should be true in the end.")
    return Planner(goal.strip(), path, root, Options(), with_commands=True)


def _write_draft(planner: "Planner", path: Path, *, may_ask: bool) -> tuple[dict[str, Any], list[str]]:
    from conductor.views.text import spending

    try:
        draft = planner.draft()
    except Refusal as refusal:
        raise Refusal(f"{refusal}\nNothing was written. Try again, or leave out --goal for a template.") from None
    if may_ask:
        draft = _talked_over(draft, planner)
    _save(path, draft.text)
    keys, copyist = draft.keys, planner.copyist
    tasks, criteria = keys["tasks"], keys.get("accept", [])
    lines = [
        *_listed(counted(len(tasks), "task"), [f"{task['id']}: {task.get('title', '')}" for task in tasks]),
        *_listed("Criteria", [each if isinstance(each, str) else each["text"] for each in criteria]),
        *_listed("For a person, so given to no agent", keys.get("for_a_person", [])),
        *_listed("Assumed", draft.assumed),
        *_listed("Mended in the Copyist's answer", list(draft.notes)),
        *_listed("Commands that the Copyist wrote, none of which has been run", draft.commands),
        "",
        *([f"Planning took {spent}."] if (spent := spending(copyist.cost_usd, copyist.tokens)) else []),
        f"Read the plan, then run: conductor start {shlex.quote(str(path))}",
    ]
    facts = {
        "agents": _installed_agents(),
        "setup": keys.get("setup"),
        "check": keys.get("check"),
        "planned": True,
        "tasks": [task["id"] for task in tasks],
        "accept": criteria,
        "assumptions": draft.assumed,
        "commands": draft.commands,
        "cost_usd": copyist.cost_usd,
        "tokens": copyist.tokens,
    }
    return facts, lines


def _listed(heading: str, items: list[str]) -> list[str]:
    return ["", f"{heading}:", *("  " + item.replace("\n", "\n    ") for item in items)] if items else []


def _talked_over(draft: "Draft", planner: "Planner") -> "Draft":
    """The Copyist is asked again only if an answer differs from what it assumed."""
    from conductor.agents.prompts.planning import MOST_QUESTIONS

    choices = list(draft.choices)
    for index, choice in enumerate(choices[:MOST_QUESTIONS]):
        click.echo(f"\n{choice.question}\nEnter alone takes: {choice.assumption or 'what it has planned'}", err=True)
        try:
            words = click.prompt("", default="", show_default=False, prompt_suffix="> ", err=True)
        except click.Abort:  # the plan is paid for, so it is kept
            break
        choices[index] = replace(choice, answer=plain(words).strip())
    answered = replace(draft, choices=tuple(choices))
    if not any(choice.changes_the_plan for choice in choices):
        return answered
    try:
        return planner.redraft(answered)
    except Refusal as refusal:
        click.echo(plain(f"{refusal}\nIts first plan is kept, and does not follow your answers."), err=True)
        changes = [each for each in choices if each.changes_the_plan]
        left = [f'TO DO BY HAND: to "{each.question}" you answered: {each.answer}' for each in changes]
        return replace(draft, assumptions=(*left, *draft.assumptions))
