"""What each agent program needs of the machine, and whether it brings a sandbox of its own."""

import os
import re
import shutil
import sys
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from conductor.agents.events import Event
from conductor.plan.model import Agent
from conductor.value import Value
from musician.places import Place

Env = Mapping[str, str]

_CLAUDE = Place("CLAUDE_CONFIG_DIR", ".claude")
_CODEX = Place("CODEX_HOME", ".codex")
_GEMINI = Place("GEMINI_CLI_HOME", ".", ".gemini")
_COPILOT = Place("COPILOT_HOME", ".copilot")
_QWEN = (Place("QWEN_HOME", ".qwen"), Place("QWEN_RUNTIME_DIR", ".qwen"))
_OPENCODE = (
    Place("XDG_DATA_HOME", ".local/share", "opencode"),
    Place("XDG_STATE_HOME", ".local/state", "opencode"),
    Place("XDG_CONFIG_HOME", ".config", "opencode"),
)
_CLAUDE_MANAGED = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")
_CODEX_UNBOUND = re.compile(r"(-s=?|--sandbox=)?danger-full-access|--yolo|--dangerously-bypass-approvals-and-sandbox")


class Footprint(Value):
    state: tuple[Place, ...] = ()  # where it keeps its conversations and its login
    credentials: tuple[str, ...] = ()  # patterns for the variables that it logs in with
    own_sandbox: bool = False  # which takes the place of Conductor's fence, since fences do not nest


def footprint_of(agent: Agent, workspace: Path, *, read_only: bool) -> Footprint:
    env = os.environ | agent.env
    known: dict[str | None, Callable[[], Footprint]] = {
        "claude": lambda: _claude(agent, env, workspace),
        "codex": lambda: _codex(agent, env, read_only),
        "gemini": lambda: _gemini(agent, env, workspace),
        "opencode": lambda: _opencode(agent),
        "copilot": lambda: _copilot(agent, env),
        "qwen": lambda: _qwen(agent, env, workspace),
    }
    if agent.type == "acp":  # a program that is known by name, as in `opencode acp`, keeps its state in the same place
        program = Path((agent.command or "").split()[0]).name
        return replace(known.get(program, Footprint)(), own_sandbox=False)
    return known.get(agent.type, Footprint)()


def _claude(agent: Agent, env: Env, workspace: Path) -> Footprint:
    credentials = ["ANTHROPIC_*", "CLAUDE_*"]
    for switch, pattern in (("BEDROCK", "AWS_*"), ("VERTEX", "GOOGLE_*"), ("FOUNDRY", "AZURE_*")):
        if env.get(f"CLAUDE_CODE_USE_{switch}"):
            credentials.append(pattern)
    weakest_first = [
        _settings(Path(_CLAUDE.path(env), "settings.json")),
        _settings(workspace / ".claude/settings.json"),
        _settings(workspace / ".claude/settings.local.json"),
        *(Event.parse(value) if value.startswith("{") else _settings(workspace / value) for value in _given(agent)),
        *(_settings(Path(folder, "managed-settings.json")) for folder in _CLAUDE_MANAGED),
    ]
    enabled = _strongest([settings["sandbox"]["enabled"] for settings in weakest_first]) is True
    # On Linux, Claude Code goes on with no sandbox where it lacks these two programs.
    can = sys.platform != "linux" or all(shutil.which(name, path=env.get("PATH")) for name in ("bwrap", "socat"))
    return Footprint((_CLAUDE,), tuple(credentials), enabled and can)


def _given(agent: Agent) -> Iterator[str]:
    """The values of Claude Code's `--settings`."""
    for before, word in zip(("", *agent.args), agent.args, strict=False):
        if before == "--settings" or word.startswith("--settings="):
            yield word.removeprefix("--settings=")


def _codex(agent: Agent, env: Env, read_only: bool) -> Footprint:
    credentials = ["OPENAI_*", "CODEX_*"]
    with suppress(OSError, ValueError, AttributeError):
        providers = tomllib.loads(Path(_CODEX.path(env), "config.toml").read_text()).get("model_providers", {})
        credentials += [str(provider["env_key"]) for provider in providers.values() if "env_key" in provider]
    unbound = not read_only and any(_CODEX_UNBOUND.fullmatch(word) for word in agent.args)
    return Footprint((_CODEX,), tuple(credentials), own_sandbox=not unbound)


def _gemini(agent: Agent, env: Env, workspace: Path) -> Footprint:
    files = (Path(_GEMINI.path(env), "settings.json"), workspace / ".gemini/settings.json")
    return Footprint((_GEMINI,), ("GEMINI_*", "GOOGLE_*"), _is_sandboxed(agent, files, env.get("GEMINI_SANDBOX", "")))


def _qwen(agent: Agent, env: Env, workspace: Path) -> Footprint:
    files = (Path(_QWEN[0].path(env), "settings.json"), workspace / ".qwen/settings.json")
    providers = ("QWEN", "DASHSCOPE", "BAILIAN", "OPENAI", "ANTHROPIC", "GEMINI")
    credentials = tuple(f"{name}_*" for name in providers)
    return Footprint(_QWEN, credentials, _is_sandboxed(agent, files, env.get("QWEN_SANDBOX", "")))


def _is_sandboxed(agent: Agent, files: tuple[Path, ...], variable: str) -> bool:
    """For Gemini CLI, and for Qwen Code, which descends from it."""
    enabled = _strongest([_settings(file)["tools"]["sandbox"] for file in files])
    if isinstance(enabled, dict):
        enabled = enabled.get("enabled")
    if {"-s", "--sandbox"} & set(agent.args):
        enabled = True
    if chosen := variable.strip().lower():
        enabled = chosen not in ("0", "false")
    return bool(enabled)


def _copilot(agent: Agent, env: Env) -> Footprint:
    """GH_TOKEN would log it in too, but would also open the forge to its commands."""
    enabled = _settings(Path(_COPILOT.path(env), "settings.json"))["sandbox"]["enabled"].value is True
    return Footprint((_COPILOT,), ("COPILOT_*",), enabled or "--sandbox" in agent.args)


def _opencode(agent: Agent) -> Footprint:
    """It serves many providers. With no `model`, it picks one by the keys that it finds."""
    provider = re.sub(r"\W", "_", (agent.model or "").partition("/")[0].upper())
    others = {"GOOGLE": ("GEMINI",), "GOOGLE_VERTEX": ("GOOGLE",), "AMAZON_BEDROCK": ("AWS",)}
    usual = ("ANTHROPIC", "OPENAI", "OPENROUTER", "GEMINI", "GOOGLE_GENERATIVE_AI")
    providers = (provider, *others.get(provider, ())) if provider else usual
    return Footprint(_OPENCODE, tuple(f"{name}_*" for name in ("OPENCODE", *providers)))


def _settings(path: Path) -> Event:
    try:
        return Event.parse(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        return Event()


def _strongest(weakest_first: list[Event]) -> object:
    return next((setting.value for setting in reversed(weakest_first) if setting.value is not None), None)
