import subprocess

import pytest

from conductor.agents.adapter import Call, Usage
from conductor.agents.registry import adapter_for, adapter_of
from conductor.plan.model import Agent


@pytest.fixture
def read(tmp_path):
    def read(output, after=0):
        with open(tmp_path / "output", "wb") as file:
            file.seek(after)
            file.write(output)
        return adapter_of("command").read(tmp_path / "output", tmp_path / "errors", Usage(), now=1000)

    return read


def test_args_reach_the_command_as_they_were_typed(tmp_path):
    agent = Agent(command="printf '%s|'\n", args=("a b", "$HOME; exit 1"))
    argv = adapter_for(agent).invocation(agent, Call(tmp_path)).argv
    assert subprocess.run(argv, capture_output=True, text=True).stdout == "a b|$HOME; exit 1|"


@pytest.mark.parametrize("before", [b"", b"\xef\xbb\xbf", b'{"summary": "earlier"}\n\xff\xfe\n'])
def test_the_last_line_is_the_answer(read, before):
    reading = read(before + b'{"summary": "Added it.", "cost_usd": 0.4}\r\n\r\n')
    assert (reading.words, reading.usage.cost_usd, reading.finished) == ("Added it.", 0.4, None)


def test_with_no_answer_its_last_words_are_the_end_of_its_output(read):
    reading = read(b'{"error": "RateLimitExceeded", "retry_after": 5}\nWhich database?\n')
    assert reading.words.endswith("Which database?")
    assert (reading.answer, reading.error, reading.trouble) == (None, None, None)


def test_a_rate_limit_with_a_time_is_a_usage_limit(read):
    reading = read(b'{"error": "RateLimitExceeded: slow down", "retry_after": 60}')
    assert (reading.trouble.kind, reading.trouble.until, reading.error) == ("usage_limit", 1060, None)


def test_any_other_error_is_the_tasks_own(read):
    assert read(b'{"error": "RateLimitExceeded"}').error == "RateLimitExceeded"
    reading = read(b'{"error": "ResourceLocked", "retry_after": 3}')
    assert (reading.error, reading.retry_after, reading.trouble) == ("ResourceLocked", 3, None)


@pytest.mark.parametrize("cost", [b"NaN", b"Infinity", b"-1", b"true", b"[]"])
def test_a_cost_that_is_no_sum_of_money_cannot_upset_the_budget(read, cost):
    assert read(b'{"cost_usd": %s}' % cost).usage.cost_usd is None


def test_only_the_end_of_a_huge_output_is_read(read):
    assert read(b'\n{"summary": "Done."}', after=64 * 1024**3).words == "Done."  # a sparse file


def test_only_what_reads_as_a_summary_is_one(read):
    for summary in (b"Added it.\n", b"Add it\n\nOne.\nTwo.\nThree.\n", b'a\nb\nc\n{"summary": "Added it."}'):
        assert not read(summary).is_log
    for log in (b"Model: x\nReading a.py\nApplied edit\n", b"Banner text\n\n" + b"step\n" * 30, b'{"cost_usd": 1}'):
        assert read(log).is_log
