"""Replays what the real programs printed. record.py says how each log came about."""

import json
import os
import re
import time
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conductor.agents import events
from conductor.agents.adapter import Remark, Usage
from conductor.agents.registry import adapter_for, adapter_of
from conductor.plan.model import Agent
from tests.agents.record import ALARMING, RECORDINGS, RESET, SCENES

NOW = 1_700_000_000
NOWHERE = {"PATH": os.devnull, "HOME": os.devnull, "CODEX_HOME": os.devnull}
every_program = pytest.mark.parametrize("kind", SCENES)


def lines(kind, name, suffix="jsonl"):
    path = RECORDINGS / kind / f"{name}.{suffix}"
    return path.read_text().splitlines() if path.exists() else []


def read(kind, output, errors, before=None, env=None):
    adapter = adapter_for(Agent(type=kind, env=NOWHERE | (env or {})))
    return adapter.read(output, errors, before or Usage(), NOW)


def replay(kind, name, **options):
    return read(kind, RECORDINGS / kind / f"{name}.jsonl", RECORDINGS / kind / f"{name}.err", **options)


def read_lines(kind, folder, output, errors=()):
    for age, (name, content) in enumerate({"errors": errors, "output": output}.items()):
        (folder / name).write_text("".join(f"{line}\n" for line in content))
        os.utime(folder / name, (NOW - age, NOW - age))
    return read(kind, folder / "output", folder / "errors")


@every_program
def test_a_turn_that_went_well_gives_its_words_its_id_and_what_it_cost(kind):
    reading = replay(kind, "done")
    assert (reading.finished, reading.words, reading.trouble, reading.error) == (True, "All done.", None, None)
    assert json.dumps(reading.conversation.partition("@")[0]) in "".join(lines(kind, "done"))
    assert reading.usage == Usage(pytest.approx(0.0075) if adapter_of(kind).prices else None, 2100)


@every_program
def test_a_resumed_turn_is_charged_only_its_own_call(kind):
    reading = replay(kind, "resumed", before=replay(kind, "done").running_total)
    assert reading.usage == Usage(pytest.approx(0.00375) if adapter_of(kind).prices else None, 1050)


def test_a_count_that_starts_again_is_never_negative():
    assert replay("codex", "done", before=Usage(None, 9000)).usage.tokens == 2100
    assert replay("claude", "done", before=Usage(5.0)).usage.cost_usd == 0.0075


@pytest.mark.parametrize("kind", ["claude", "codex"])
@pytest.mark.parametrize("name", ["killed", "server_error", "unknown_flag"])
def test_a_turn_that_reports_no_total_keeps_the_earlier_one(kind, name):
    before = replay(kind, "done").running_total
    assert replay(kind, name, before=before).running_total == before


@every_program
def test_a_killed_turn_is_unfinished_and_can_be_resumed(kind):
    reading = replay(kind, "killed")
    assert (reading.finished, reading.trouble) == (None, None)
    assert reading.conversation


@every_program
def test_errors_that_the_agent_only_read_or_talked_about_are_no_trouble(kind):
    reading = replay(kind, "alarming_text")
    assert (reading.finished, reading.words, reading.trouble, reading.context_full) == (True, ALARMING, None, False)


@every_program
def test_nor_are_they_when_the_turn_is_then_killed(kind, tmp_path):
    reading = read_lines(kind, tmp_path, lines(kind, "alarming_text")[:-1], lines(kind, "alarming_text", "err"))
    assert (reading.finished, reading.trouble, reading.context_full) == (None, None, False)


@pytest.mark.parametrize("kind", ["claude", "codex", "gemini"])
@pytest.mark.parametrize("name", ["done", "alarming_text", "server_error"])
def test_only_the_last_event_ends_a_turn(kind, name):
    printed = lines(kind, name, "err") + lines(kind, name)
    assert [line for line in printed if re.search(adapter_of(kind).final_line, line)] == printed[-1:]


@every_program
def test_tool_calls_and_replies_are_signs_of_work(kind):
    work = [line for line in lines(kind, "alarming_text") if adapter_of(kind).narrate(line)]
    assert len(work) >= 2
    assert not any(re.search(adapter_of(kind).idle_line, line) for line in work)


@every_program
def test_retrying_is_no_sign_of_work_and_is_the_providers_fault(kind, tmp_path):
    output, errors = lines(kind, "retrying"), lines(kind, "retrying", "err")
    retries = errors if kind in ("gemini", "opencode") else output[-1:]
    assert retries
    assert all(re.search(adapter_of(kind).idle_line, line) for line in retries)
    work = lines(kind, "killed")
    for printed in (output, work if retries is errors else work + retries):
        reading = read_lines(kind, tmp_path, printed, errors)
        assert (reading.finished, reading.trouble.kind) == (None, "provider")
        assert reading.conversation


@pytest.mark.parametrize("kind", ["gemini", "opencode"])
def test_a_retry_that_work_has_followed_is_forgotten(kind, tmp_path):
    read_lines(kind, tmp_path, lines(kind, "killed"), lines(kind, "retrying", "err"))
    os.utime(tmp_path / "output")
    assert read(kind, tmp_path / "output", tmp_path / "errors").trouble is None


@pytest.mark.parametrize(("kind", "opening"), [("claude", 1), ("codex", 2), ("gemini", 2), ("opencode", 1)])
def test_an_agent_that_never_got_a_first_reply_is_the_providers_fault(kind, opening, tmp_path):
    reading = read_lines(kind, tmp_path, lines(kind, "done")[:opening])
    assert (reading.finished, reading.trouble.kind) == (None, "provider")


@pytest.mark.parametrize(
    ("kind", "name", "trouble"),
    [
        (kind, name, trouble)
        for name, trouble in {
            "server_error": "provider",
            "logged_out": "logged_out",
            "no_credit": "no_credit",
            "usage_limit": "usage_limit",
            "denied": "tool_denied",
        }.items()
        for kind in SCENES
        if name in SCENES[kind]
    ],
)
def test_an_agents_trouble_is_told_apart_and_is_no_error_of_the_task(kind, name, trouble):
    reading = replay(kind, name)
    assert (reading.trouble.kind, reading.error) == (trouble, None)
    assert not reading.finished
    assert reading.trouble.message.startswith(kind)


def test_claude_calls_a_providers_error_a_success_and_is_not_believed():
    assert json.loads(lines("claude", "server_error")[-1])["subtype"] == "success"
    assert replay("claude", "server_error").finished is False


def test_a_usage_limit_says_when_it_ends():
    assert replay("claude", "usage_limit").trouble.until == RESET
    assert replay("gemini", "usage_limit").trouble.until == NOW + 3600
    assert replay("codex", "usage_limit").trouble.until == datetime(2100, 1, 1, 12, 1).timestamp()


@pytest.mark.parametrize(("said", "hour"), [("12:05 AM", 0), ("12:05 PM", 12), ("11:05 PM", 23)])
def test_codexs_time_of_day_is_of_the_day_when_it_was_said(said, hour, tmp_path):
    printed = [line.replace("Jan 1st, 2100 12:00 PM", said) for line in lines("codex", "usage_limit")]
    read_lines("codex", tmp_path, printed)
    adapter = adapter_for(Agent(type="codex", env=NOWHERE))
    days_later = adapter.read(tmp_path / "output", tmp_path / "errors", Usage(), time.time())
    assert days_later.trouble.until == datetime.fromtimestamp(NOW).replace(hour=hour, minute=6, second=0).timestamp()


def test_claudes_quota_is_that_of_its_fullest_window():
    quota = next(event for line in lines("claude", "quota") if (event := json.loads(line).get("rate_limit_info")))
    reading = replay("claude", "quota")
    assert (reading.quota_used, reading.quota_resets) == (0.9, quota["unifiedWindows"]["seven_day"]["resetsAt"])


@pytest.mark.parametrize(("kind", "tool"), [("claude", "Bash"), ("gemini", "run_shell_command"), ("opencode", "bash")])
def test_a_denied_tool_is_named(kind, tool):
    assert tool in replay(kind, "denied").trouble.message


@pytest.mark.parametrize(
    ("kind", "name"), [("claude", "denied_once"), ("claude", "guarded_path"), ("opencode", "denied_once")]
)
def test_a_refusal_of_one_command_or_path_is_not_the_agents_trouble(kind, name):
    reading = replay(kind, name)
    assert (reading.finished, reading.trouble) == (True, None)


def trouble_when_codexs_sandbox_says(words, folder):
    fault = f'"aggregated_output":{json.dumps(words)},"exit_code":1'
    printed = [line.replace('"aggregated_output":"hello\\n","exit_code":0', fault) for line in lines("codex", "done")]
    return read_lines("codex", folder, printed).trouble


@pytest.mark.parametrize(
    "words",
    [
        "bwrap: No permissions to create a new namespace",
        "bwrap: Can't find source path /home/user/.cache/pip: No such file or directory",
    ],
)
def test_a_sandbox_that_does_not_start_is_a_denied_tool(tmp_path, words):
    trouble = trouble_when_codexs_sandbox_says(words, tmp_path)
    assert trouble.kind == "tool_denied"
    assert "danger-full-access" in trouble.message


@pytest.mark.parametrize(
    "words",
    [
        "bwrap: Can't mount tmpfs on /home/user/.cache/.aws: No such file or directory",
        "bwrap: Can't remount readonly on /project/.aws: Unable to remount destination "
        '"/newroot/project/.aws" with correct flags: No such file or directory',
    ],
)
def test_a_sandbox_that_lost_a_race_with_another_is_only_a_breakdown(tmp_path, words):
    assert trouble_when_codexs_sandbox_says(words, tmp_path).kind == "breakdown"


@every_program
def test_what_a_helper_role_is_refused_is_no_trouble(kind):
    reading = replay(kind, "read_only")
    assert (reading.finished, reading.trouble) == (True, None)


@every_program
def test_a_full_context_is_neither_a_trouble_nor_an_error(kind):
    reading = replay(kind, "context_full")
    assert (reading.context_full, reading.finished, reading.trouble, reading.error) == (True, False, None, None)


@every_program
def test_a_conversation_that_the_program_does_not_know_is_lost(kind):
    reading = replay(kind, "lost")
    assert (reading.conversation_lost, reading.conversation, reading.trouble) == (True, None, None)


def test_a_limit_that_the_user_set_is_the_tasks_own_error():
    reading = replay("claude", "turn_limit")
    assert (reading.error, reading.trouble) == ("AgentFailed: Reached maximum number of turns (1)", None)


@every_program
def test_a_flag_that_the_program_lacks_names_the_installed_version(kind, tmp_path):
    (tmp_path / kind).write_text("#!/bin/sh\necho 0.0.7\n")
    (tmp_path / kind).chmod(0o755)
    trouble = replay(kind, "unknown_flag", env={"PATH": str(tmp_path)}).trouble
    assert trouble.kind == "set_up"
    assert f"{kind} 0.0.7" in trouble.message


@every_program
def test_a_conversation_is_told_in_plain_remarks(kind):
    does, result, says = (remark for line in lines(kind, "done") for remark in adapter_of(kind).narrate(line))
    assert (does.kind, result.kind, result.text.strip()) == ("does", "result", "hello")
    assert "echo hello" in does.text
    assert says == Remark("says", "All done.")


@every_program
def test_unknown_events_and_stray_lines_are_passed_over(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(events, "LONGEST_LINE", 10_000)
    too_long = " " * 10_000 + lines(kind, "server_error")[-1]
    strays = ['{"type":"new_in_a_later_version"}', "a warning", "[1]", "", '{"type":"cut sho', '{"a":' * 1900, too_long]
    printed = [each for line in lines(kind, "done") for each in (line + "\r", *strays)]
    assert read_lines(kind, tmp_path, printed) == replay(kind, "done")


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8) | st.just(10**400),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text", "id"]), inner),
    max_leaves=4,
)


def _bent(value, data):
    """The same JSON, with one part of it replaced by anything."""
    if not isinstance(value, dict | list) or not value or data.draw(st.integers(0, 3)) == 3:
        return data.draw(_JSON)
    key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    value[key] = _bent(value[key], data)
    return value


@every_program
def test_no_log_however_bent_makes_a_reader_raise_or_return_what_cannot_be_stored(kind, tmp_path):
    @settings(max_examples=150)
    @given(st.sampled_from(sorted(SCENES[kind])), st.data(), st.binary(max_size=20))
    def check(name, data, noise):
        printed = [json.dumps(_bent(json.loads(line), data)) for line in lines(kind, name)]
        printed = [data.draw(st.sampled_from(pair)) for pair in zip(lines(kind, name), printed, strict=True)]
        (tmp_path / "output").write_bytes("\n".join([*printed, ""]).encode() + noise)
        (tmp_path / "errors").write_bytes("\n".join(lines(kind, name, "err")).encode() + noise)
        reading = read(kind, tmp_path / "output", tmp_path / "errors")
        remarks = [remark.text for line in printed for remark in adapter_of(kind).narrate(line)]
        "".join(
            [reading.words, reading.error or "", reading.trouble.message if reading.trouble else "", *remarks]
        ).encode()
        assert 0 <= reading.usage.tokens < 2**63
        assert 0 <= (reading.usage.cost_usd or 0) < float("inf")
        assert not (reading.finished and (reading.trouble or reading.error))

    check()
