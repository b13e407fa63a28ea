"""The real agent programs, each set up to talk to a scripted model and to nothing else."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import psutil

from conductor.agents.adapter import Call, Usage
from conductor.agents.registry import adapter_for
from conductor.plan.model import Agent

TOOLS = Path(__file__).parents[2] / ".tools"
PROGRAMS = TOOLS / "agents" / "node_modules" / ".bin"
MODELS = {
    "claude": "claude-sonnet-4-5",
    "codex": "gpt-5.5",
    "gemini": "gemini-2.5-pro",
    "opencode": "anthropic/claude-sonnet-4-5",
}
ACP_PROGRAMS = TOOLS / "acp-agents" / "node_modules" / ".bin"
ACP_MODELS = {"copilot": "claude-sonnet-4-5", "qwen": "claude-sonnet-4-5"}


def scratch_folder():
    """Not in /tmp, which Codex's sandbox leaves open to every command, and not in any git repository."""
    return TemporaryDirectory(dir=os.path.realpath("/var/tmp"), prefix="conductor-", ignore_cleanup_errors=True)


def furnish(home, url):
    """Fills a scratch home with each program's settings, and returns the environment that goes with it."""
    files = {
        ".codex/config.toml": f"""
            model_provider = "scripted"
            check_for_update_on_startup = false
            analytics.enabled = false
            feedback.enabled = false
            [model_providers.scripted]
            name = "scripted"
            base_url = "{url}/v1"
            env_key = "SCRIPTED_API_KEY"
            request_max_retries = 0
            stream_max_retries = 0
        """,
        ".gemini/settings.json": json.dumps(
            {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "privacy": {"usageStatisticsEnabled": False},
                "general": {"enableAutoUpdate": False, "maxAttempts": 1},
            }
        ),
        ".config/opencode/opencode.json": json.dumps(
            {"provider": {"anthropic": {"options": {"baseURL": f"{url}/v1"}}}}
        ),
        ".qwen/settings.json": json.dumps(
            {
                "security": {"auth": {"selectedType": "anthropic"}},
                "privacy": {"usageStatisticsEnabled": False},
                "general": {"enableAutoUpdate": False},
                # These two make model calls of their own.
                "memory": {"enableManagedAutoMemory": False},
                "ui": {"enableFollowupSuggestions": False},
            }
        ),
        ".gitconfig": "[user]\nname = Test\nemail = test@example.invalid\n",
        "tmp/.keep": "",
    }
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    switches = [
        *("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER"),
        *(f"OPENCODE_DISABLE_{what}" for what in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")),
    ]
    return {
        "HOME": str(home),
        "TMPDIR": str(home / "tmp"),
        "PATH": os.pathsep.join([str(PROGRAMS), str(Path(shutil.which("node")).parent), os.defpath]),
        "ANTHROPIC_BASE_URL": url,
        "GOOGLE_GEMINI_BASE_URL": url,
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_BASE_URL": url,
        "COPILOT_PROVIDER_API_KEY": "invented-key",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "METADATA_SERVER_DETECTION": "none",
        "AWS_EC2_METADATA_DISABLED": "true",
        "npm_config_offline": "true",
        **dict.fromkeys(switches, "1"),
        **dict.fromkeys(["ANTHROPIC_API_KEY", "GEMINI_API_KEY", "SCRIPTED_API_KEY"], "invented-key"),
        **dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"], url),
        **dict.fromkeys(["NO_PROXY", "no_proxy"], "127.0.0.1,localhost"),
    }


@dataclass
class Stage:
    """Runs single turns as a session would, with no daemon."""

    folder: Path
    env: dict

    def __post_init__(self):
        self.workspace = self.folder / "workspace"
        self.workspace.mkdir(parents=True)

    def agent(self, kind, **keys):
        return Agent(type=kind, model=(MODELS | ACP_MODELS)[kind], env=self.env, **keys)

    def play(self, kind, prompt="Do the task.", *, args=(), kill_when=None, **turn):
        """Returns the folder that holds the turn's `output` and `errors`."""
        folder = Path(mkdtemp(dir=self.folder, prefix="turn-"))
        agent = self.agent(kind, args=args)
        invocation = adapter_for(agent).invocation(agent, Call(folder, **turn))
        (folder / "prompt").write_text(prompt)
        with open(folder / "prompt") as stdin, open(folder / "output", "w") as out, open(folder / "errors", "w") as err:
            env = dict(invocation.env) | self.env
            process = subprocess.Popen(
                invocation.argv, cwd=self.workspace, env=env, stdin=stdin, stdout=out, stderr=err
            )
        deadline = time.monotonic() + 120
        try:
            while process.poll() is None and not (kill_when and kill_when(folder)):
                assert time.monotonic() < deadline, f"{kind} did not end: {(folder / 'errors').read_text()}"
                time.sleep(0.02)
        finally:
            _end(process)
        return folder

    def turn(self, kind, prompt="Do the task.", *, before=None, **options):
        return self.read(kind, self.play(kind, prompt, **options), before)

    def read(self, kind, folder, before=None):
        return adapter_for(self.agent(kind)).read(folder / "output", folder / "errors", before or Usage(), time.time())


def _end(process):
    if process.poll() is None:
        for member in [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.send_signal(signal.SIGKILL)
    process.wait()
