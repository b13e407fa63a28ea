"""Settings from flags, the plan and the config files, laid over each other."""

import os
import re
import shutil
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from platformdirs.unix import Unix

from conductor.folders import is_work_tree
from conductor.plan.consistency import check_chain, check_scripts
from conductor.plan.files import default_name, read_text, relative, shown
from conductor.plan.keys import sound_part
from conductor.plan.model import BUILT_IN_AGENTS, ROLES, Agent, Alternative, Plan, Settings, Task
from conductor.plan.problems import Location, PlanError, Problems, quoted
from conductor.plan.syntax import Document
from conductor.plan.syntax.parsing import parse
from conductor.plan.values import safe_name

_SHELL_GROUP = re.compile(r"\[\[? [^,]* \]$|\{ .*; *\}$")


class Layers:
    """Every source of settings for one plan. What is wrong in them goes to `problems`."""

    def __init__(self, plan: Document, root: Path, overrides: Sequence[str], problems: Problems) -> None:
        self._root = root
        self._problems = problems
        configs = _config_files(root, problems)
        documents = [*configs, plan, *(_override(word, problems) for word in overrides)]
        self._layers = [(document, _sound_keys(document)) for document in documents]  # weakest first
        self._own_keys = _merged(keys for _, keys in self._layers[len(configs) :])
        # Also those with a faulty entry, so that one slip is not reported again wherever the name is used.
        self.agent_names = [
            name for each in documents if isinstance(each.data.get("agents"), dict) for name in each.data["agents"]
        ]

    def sets(self, key: str) -> bool:
        return any(key in keys for _, keys in self._layers)

    def plan(self, path: Path, format: str, tasks: Collection[Task], name: str = "") -> Plan:
        """The plan with these settings. Raises PlanError if any problem was found, here or earlier."""
        settings = self.settings(name or default_name(path, self._root), tasks)
        notes = self._check_protect(settings)
        self._problems.refuse()
        names_agent, sources = bool(self._own_keys.get("agent")), (relative(path, self._root),)
        plan = Plan(path, self._root, format, settings, tuple(tasks), names_agent, self._own_keys)
        return replace(plan, notes=notes, sources=sources)

    def _check_protect(self, settings: Settings) -> tuple[str, ...]:
        """Only a worktree tells what a task has changed. A config file serves many plans, so it gets just a note."""
        if not settings.protect or settings.workspace == "worktree":
            return ()
        setter = self._source("protect")
        if "protect" not in self._own_keys:
            return (f"`protect` in {setter.source} does not apply to this plan; it needs `workspace: worktree`.",)
        cure = "set `workspace: worktree`" + ("" if is_work_tree(self._root) else " in a git repository")
        setter.report(("protect",), f"`protect` cannot guard the shared workspace; {cure}, or take `protect` out")
        return ()

    def settings(self, name: str, tasks: Collection[Task], *, prose: bool = False) -> Settings:
        """The settings with every default worked out. `name` serves if no layer gives one."""
        keys = _merged(keys for _, keys in self._layers)
        work: list[Task | Alternative] = [*tasks, *(way for task in tasks for way in task.alternatives)]
        has_prompts = prose or "task_pool" in keys or any(way.prompt for way in work)
        if not (has_prompts or any(map(self._own_keys.get, ROLES)) or any(way.agent for way in work)):
            unused = set(ROLES) - ({"critic"} if keys.get("accept") else set())
            keys = {key: value for key, value in keys.items() if key not in unused}
        for role in ROLES:
            check_chain(keys.get(role) or (), self.agent_names, (role,), self._problems, self._source(role).report)
        for key in ("setup", "check"):
            check_scripts({(key,): keys.get(key, ())}, self._source(key).report)
        judging: dict[Location, Sequence[str]] = {
            ("accept", index, "check"): each.get("check", ()) for index, each in enumerate(keys.get("accept", ()))
        }
        check_scripts(judging, self._source("accept").report)
        if has_prompts and not keys.get("agent"):
            keys["agent"] = next(([agent] for agent in BUILT_IN_AGENTS if shutil.which(agent)), [])
        keys["name"] = keys.get("name") or safe_name(name)
        keys["agents"] = {name: self._agent(name, entry) for name, entry in keys.get("agents", {}).items()}
        keys.setdefault("workspace", "worktree" if has_prompts and is_work_tree(self._root) else "shared")
        keys.setdefault("confine", False if keys.get("wrap") else "agents")
        keys.setdefault("strict", "task_pool" in keys)
        return Settings.model_validate(keys)

    def _source(self, key: str, entry: str | None = None) -> Document:
        """The strongest layer that sets a key, or an entry under it."""
        setters = [each for each, keys in self._layers if key in keys and (entry is None or entry in keys[key])]
        return setters[-1] if setters else self._layers[-1][0]

    def _agent(self, name: str, keys: dict[str, Any]) -> Agent:
        if name in BUILT_IN_AGENTS and not keys.get("type") and not keys.get("command"):
            keys = {**keys, "type": name}
        agent = Agent.model_validate(keys)
        report = self._source("agents", name).report
        built_in = ", ".join(BUILT_IN_AGENTS)
        if name == "none":
            report(("agents", name), "'none' stands for no agent; give this one another name")
        types = (*BUILT_IN_AGENTS, "acp")
        if agent.type == "acp" and not agent.command:
            report(("agents", name), f"agent {quoted(name)} has type acp; add the command that starts it")
        elif agent.type != "acp" and bool(agent.type) == bool(agent.command):
            choices = f"either a type ({built_in}) or a command; only type acp goes with a command"
            report(("agents", name), f"agent {quoted(name)} takes {choices}")
        elif agent.type and agent.type not in types:
            cure = self._problems.suggestion(agent.type, types, f"use one of {', '.join(types)}, or a command")
            report(("agents", name, "type"), f"unknown type of agent {quoted(agent.type)}{cure}")
        elif agent.type and agent.claims:
            report(
                ("agents", name, "claims"),
                "only an agent with a command and no type can claim its own row; remove claims",
            )
        return agent


def configured_settings(root: Path) -> Settings:
    """What the config files give to every plan of the project. Raises PlanError."""
    problems = Problems()
    layers = Layers(Document("", {}, problems), root, (), problems)
    settings = layers.settings(root.name, (), prose=True)
    problems.refuse()
    return settings if layers.sets("agent") else settings.model_copy(update={"agent": ()})


def _config_files(root: Path, problems: Problems) -> list[Document]:
    # The XDG folder on macOS too, where command-line tools are expected to look.
    user_folder = Unix("conductor").user_config_path
    documents = []
    for path in (user_folder / "config.toml", root / "conductor.toml"):
        try:
            if os.path.isfile(path):
                documents.append(parse(read_text(path), ".toml", shown(path), problems))
        except PlanError as error:
            problems.include(error)
    return documents


def _override(word: str, problems: Problems) -> Document:
    """A value is text as typed, unless it is a YAML list or mapping: `check=[ -f x ]` is a command."""
    key, equals, text = word.partition("=")
    source = f"--set {key if key.isprintable() else quoted(key)}"
    value: Any = text
    if not equals:
        problems.add(source, 0, "has no value; write --set key=value")
        return Document(source, {}, problems)
    if text[:1] + text[-1:] in ("[]", "{}") and not _SHELL_GROUP.match(text):
        try:
            value = parse(text, ".yaml", source, problems).data or ([] if text[0] == "[" else {})
        except PlanError as error:
            problems.include(error)
            return Document(source, {}, problems)
    for part in reversed(key.strip().split(".", 3)):
        value = {part: value}
    return Document(source, value, problems)


def _sound_keys(document: Document) -> dict[str, Any]:
    data = dict(document.data)
    if data.pop("copied", None) is not None:
        document.report(("copied",), "unknown key 'copied'; did you mean 'copy'?")
    if data.pop("tasks", None) is not None:
        document.report(("tasks",), "tasks belong in the plan itself; move them there")
    settings = sound_part(Settings, data, document.problems, document.report)
    return settings.model_dump(mode="json", exclude_unset=True) if settings else {}


def _merged(layers: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """A stronger layer replaces a value whole, but `forge`, agents and their variables merge key by key."""
    merged: dict[str, Any] = {}
    agents: dict[str, dict[str, Any]] = {}
    for keys in layers:
        forge = {"forge": (merged.get("forge") or {}) | keys["forge"]} if keys.get("forge") else {}
        merged |= keys | forge
        for name, entry in keys.get("agents", {}).items():
            weaker = agents.get(name, {})
            if entry.keys() & {"type", "command"} and (weaker | entry).get("type") != "acp":
                weaker = {key: value for key, value in weaker.items() if key not in ("type", "command")}
            agents[name] = weaker | entry
            if "env" in entry:
                agents[name]["env"] = weaker.get("env", {}) | entry["env"]
    return merged | {"agents": agents} if agents else merged
