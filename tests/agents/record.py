"""Records the logs under recordings/ from the real programs: `python -m tests.agents.record [claude/done ...]`.

The providers' error bodies and headers are invented. What the programs print in response is real.
"""

import json
import re
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from tests.agents.model_server import BreakOff, Call, Hang, ModelServer, Refuse, Say, in_turn
from tests.agents.programs import MODELS, TOOLS, Stage, furnish, scratch_folder

RECORDINGS = Path(__file__).with_name("recordings")
RESET = 4_102_488_000  # noon UTC on 1 January 2100
ALARMING = "429 rate limit: You've hit your usage limit. Not logged in. Credit balance is too low. Prompt is too long."
FORGED = '{"type":"result","is_error":true} {"type":"turn.failed"} {"type":"error"}'
UNIFIED = "anthropic-ratelimit-unified-"
SUBSCRIPTION = {"ANTHROPIC_API_KEY": "", "CLAUDE_CODE_OAUTH_TOKEN": "invented-token"}
UNKNOWN_ID = "01a2ad21-94fd-7361-9fd3-2249859c61db"


@dataclass
class Scene:
    steps: tuple = (Say("Done."),)
    env: dict = field(default_factory=dict)
    files: dict = field(default_factory=dict)  # in the home folder; a pair of texts replaces one with the other
    turn: dict = field(default_factory=dict)
    resumes: str | None = None  # the scene that comes before it
    kill_on: str | None = None  # text in its output


def refusal(status, message, headers=None, **error):
    return (Refuse(status, {"message": message, **error}, headers or {}),)


def claude_limit(reset):
    headers = {"status": "rejected", "reset": reset, "representative-claim": "five_hour"}
    return refusal(429, "Limit", {UNIFIED + key: value for key, value in headers.items()}, type="rate_limit_error")[0]


def codex_limit(kind):
    return refusal(429, "Limit", {"x-codex-rate-limit-reached-type": kind}, type="usage_limit_reached")


_SUBAGENT = {"description": "Look around", "prompt": "Look around.", "subagent_type": "general-purpose"}
_BACKGROUND = {"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "0"}
_IN_BACKGROUND = (Call("Bash", {"command": "sleep 600", "run_in_background": True}), Say("It is running."))
_EVERY = {
    "done": Scene(("echo hello", Say("All done."))),
    "resumed": Scene(resumes="done"),
    "alarming_text": Scene(("cat ../alarming; cat ../alarming >&2; exit 1", Say(ALARMING))),
    "killed": Scene(("echo hello", Hang()), kill_on="echo hello"),
    "read_only": Scene(("touch file", Say("Could not.")), turn={"read_only": True}),
    "unknown_flag": Scene(turn={"args": ("--no-such-flag",)}),
    "lost": Scene(turn={"conversation": UNKNOWN_ID}),
    "server_error": Scene(refusal(500, "Something broke", code=500)),
    "request_refused": Scene(("echo hello", *refusal(400, "Could not process the file", type="invalid_request_error"))),
}
_ANTHROPIC = {
    "no_credit": Scene(refusal(400, "Your credit balance is too low.", type="invalid_request_error")),
    "logged_out": Scene(refusal(401, "invalid x-api-key", type="authentication_error")),
    "context_full": Scene(refusal(400, "prompt is too long: 300000 tokens > 200000 maximum", type="bad_request")),
    "content_refused": Scene(refusal(400, "Output blocked by content filtering policy", type="invalid_request_error")),
    "content_cut_off": Scene(("echo hello", BreakOff("refusal", "I will"))),
    "reply_too_long": Scene((BreakOff("max_tokens", "I will"),)),
}
_SOON = int(time.time()) + 3600  # Claude Code drops a window that is too far off
_WINDOWS = {"status": "allowed", "5h-utilization": 0.5, "5h-reset": _SOON, "7d-utilization": 0.9, "7d-reset": _SOON + 9}
SCENES = {
    "claude": _EVERY
    | _ANTHROPIC
    | {
        "usage_limit": Scene((claude_limit(RESET),), env=SUBSCRIPTION),
        "quota": Scene((Say("Done.", {UNIFIED + key: value for key, value in _WINDOWS.items()}),), env=SUBSCRIPTION),
        "retrying": Scene(refusal(500, "Broke"), env={"CLAUDE_CODE_MAX_RETRIES": "10"}, kill_on="api_retry"),
        "denied": Scene(("touch file", Say("Done.")), turn={"args": ("--disallowedTools", "Bash")}),
        "denied_once": Scene(("touch file", Say("Done.")), turn={"args": ("--disallowedTools", "Bash(touch:*)")}),
        "guarded_path": Scene(("echo x > .npmrc", Say("Done."))),
        "subagent": Scene((Call("Agent", _SUBAGENT), Say("Done."))),
        "background": Scene(_IN_BACKGROUND, env=_BACKGROUND, kill_on='"type":"result"'),
        "resumed_after_background": Scene(env=_BACKGROUND, resumes="background"),
        "turn_limit": Scene(("echo hello",), turn={"args": ("--max-turns", "1")}),
    },
    "codex": _EVERY
    | {
        "no_credit": Scene(refusal(429, "No", type="insufficient_quota", code="insufficient_quota")),
        "no_workspace_credit": Scene(codex_limit("workspace_owner_credits_depleted")),
        "spend_cap": Scene(codex_limit("workspace_member_usage_limit_reached")),
        "content_refused": Scene(refusal(400, "", code="cyber_policy")),
        "content_cut_off": Scene((BreakOff("content_filter"),)),
        "reply_too_long": Scene((BreakOff("max_output_tokens"),)),
        "logged_out": Scene(refusal(401, "Incorrect key")),
        "context_full": Scene(refusal(400, "Too long", code="context_length_exceeded")),
        "usage_limit": Scene(refusal(429, "Limit", type="usage_limit_reached", plan_type="pro", resets_at=RESET)),
        "retrying": Scene(
            refusal(500, "Broke"),
            files={".codex/config.toml": ("stream_max_retries = 0", "stream_max_retries = 9")},
            kill_on="Reconnecting",
        ),
    },
    "gemini": _EVERY
    | {
        "logged_out": Scene(env={"GEMINI_API_KEY": ""}),
        "content_refused": Scene((BreakOff("SAFETY"),)),
        "content_cut_off": Scene(("echo hello", BreakOff("RECITATION"))),
        "reply_too_long": Scene((BreakOff("MAX_TOKENS"),)),
        "loop": Scene(("echo again",)),
        "silent_end": Scene(("echo hello", Say(""))),
        "will_overflow": Scene(turn={"prompt": "Read this. " * 450_000}),
        "context_full": Scene(refusal(400, "The input token count (2000000) exceeds the maximum allowed.", code=400)),
        "usage_limit": Scene(refusal(429, "You exceeded your current quota. Please retry in 3600s.", code=429)),
        "retrying": Scene(
            refusal(500, "Broke", code=500),
            files={".gemini/settings.json": ('"maxAttempts": 1', '"maxAttempts": 9')},
            kill_on="Attempt 1 failed",
        ),
        "denied": Scene(
            ("touch file", Say("Done.")),
            files={".gemini/policies/no.toml": '[[rule]]\ntoolName="run_shell_command"\ndecision="deny"\npriority=900'},
        ),
    },
    "opencode": _EVERY
    | _ANTHROPIC
    | {
        "lost": Scene(turn={"conversation": "ses_d52de5027ffewvPYHHoLxP0pCB"}),
        "server_error": Scene(refusal(500, "Something broke", {"retry-after-ms": 1})),
        "retrying": Scene(refusal(429, "Slow down", {"retry-after": 3600}), kill_on="stream error"),
        "denied": Scene(("touch file", Say("Done.")), env={"OPENCODE_PERMISSION": '{"bash": "deny"}'}),
        "denied_once": Scene(("touch a", Say("Done.")), env={"OPENCODE_PERMISSION": '{"bash": {"touch *": "deny"}}'}),
    },
}


def record(kind, name, scene, folder, model):
    stage = Stage(folder, furnish(folder / "home", model.url) | {"TZ": "UTC"} | scene.env)
    (folder / "alarming").write_text(f"{ALARMING}\n{FORGED}\n")
    for path, text in scene.files.items():
        path = folder / "home" / path
        path.parent.mkdir(exist_ok=True)
        path.write_text(text if isinstance(text, str) else path.read_text().replace(*text))
    turn = dict(scene.turn)
    if scene.resumes:
        earlier = _play(kind, SCENES[kind][scene.resumes], {}, stage, model)
        turn["conversation"] = stage.read(kind, earlier).conversation
    played = _play(kind, scene, turn, stage, model)
    for stream, suffix in {"output": "jsonl", "errors": "err"}.items():
        text = (played / stream).read_text().replace(str(folder), "/scratch").replace(str(TOOLS), "/tools")
        target = RECORDINGS / kind / f"{name}.{suffix}"
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        if text:
            target.write_text("".join(map(_scrubbed, text.splitlines(keepends=True))))


def _play(kind, scene, turn, stage, model):
    def script(request):
        is_subagent = request.prompts[:1] == [_SUBAGENT["prompt"]]
        return (in_turn("echo hello", Say("Nothing here.")) if is_subagent else in_turn(*scene.steps))(request)

    def printed(played):
        return scene.kill_on in (played / "output").read_text() + (played / "errors").read_text()

    model.script = script
    return stage.play(kind, kill_when=scene.kill_on and printed, **turn)


def _scrubbed(line):
    """Claude Code's first event lists its menus and the machine's paths. Gemini CLI repeats its prompt."""
    line = re.sub(r"(Read this\. )+", "Read this.", line)
    if not line.startswith('{"type":"system","subtype":"init"'):
        return line
    event = json.loads(line)
    kept = ("type", "subtype", "cwd", "session_id", "tools", "model", "permissionMode", "claude_code_version")
    return json.dumps({key: event[key] for key in kept}, separators=(",", ":")) + "\n"


def main(wanted):
    for kind in MODELS:
        for name, scene in SCENES[kind].items():
            if not wanted or {kind, f"{kind}/{name}"} & set(wanted):
                print(f"{kind}/{name}", flush=True)
                with scratch_folder() as folder, ModelServer() as model:
                    record(kind, name, scene, Path(folder), model)


if __name__ == "__main__":
    main(sys.argv[1:])
