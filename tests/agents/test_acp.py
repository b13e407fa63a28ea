"""`type: acp`, with a scripted agent. Single turns run the real client in this process, since it is slow to load."""

import argparse
import json
import shlex
import sys
import textwrap
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from conductor.agents.acp import client
from conductor.agents.acp.pipes import Pipes
from conductor.agents.adapter import Usage
from conductor.agents.registry import adapter_for
from conductor.plan.model import Agent
from tests.harness import until_released, wait_for

AGENT = Path(__file__).with_name("scripted_acp.py")
ADAPTER = adapter_for(Agent(type="acp", command="mine"))
TASK = {"id": "greet", "prompt": "Write the greeting.", "check": "grep -x hello greeting"}
NO_COUNTS = {"retries": 0, "relaunches": 0, "corrections": 0}


def scripted(folder, turn, more=""):
    """An entry for `agents`."""
    script = folder / "script.py"
    body = textwrap.indent(textwrap.dedent(turn), "    ")
    script.write_text(f"import os, time\n{more}\ndef turn(agent, prompt):\n{body}\n")
    return {"type": "acp", "command": f"exec {shlex.join([sys.executable, str(AGENT), str(script)])}"}


@pytest.fixture
async def play(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("OUT", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    started, start = [], Pipes.start

    async def remember(argv):
        started.append(await start(argv))
        return started[-1]

    async def play(turn="pass", more="", *, command=None, before=None, **options):
        usual = {"greet": False, "read_only": False, "resume": None, "model": None, "notices": "Info: "}
        argv = ["sh", "-c", command or scripted(tmp_path, turn, more)["command"]]
        await client.play(argparse.Namespace(**usual | options, command=argv), "Do it.")
        for name, text in zip(("output", "errors"), capfd.readouterr(), strict=True):
            (tmp_path / name).write_text(text)
        return ADAPTER.read(tmp_path / "output", tmp_path / "errors", before or Usage(), 0)

    monkeypatch.setattr(Pipes, "start", remember)
    yield play
    for pipes in started:  # in a run, the session does this
        if pipes._process.returncode is None:
            with suppress(psutil.NoSuchProcess):  # asyncio hears of its end a moment after it is reaped
                psutil.Process(pipes._process.pid).kill()
        await pipes._process.communicate()


HALF = "agent.say('Beginning.'); agent.shell('true'); "


@pytest.mark.parametrize(
    ("turn", "kind", "words"),
    [
        (HALF + "os._exit(3)", "breakdown", "exited with status 3 in the middle of its turn"),
        (HALF + "os._exit(0)", "breakdown", "exited with status 0 in the middle"),
        (HALF + "os.system('sleep 1 &'); os.kill(os.getpid(), 9)", "breakdown", "signal 9"),
        (HALF + "print('Segfault?'); agent.say('Done.')", "breakdown", "not the protocol"),
        (HALF + "print('[1, 2]'); agent.say('Done.')", "breakdown", "not the protocol"),
        (HALF + "agent.say('So far', 'Error: Failed to get response (429)')", "provider", "Failed to get response"),
        (HALF + "agent.say('API ', 'Error: 529', ' Overloaded')", "provider", "529 Overloaded"),
        ("agent.say('Error: Authentication failed (HTTP 401).')", "logged_out", "Authentication failed"),
        ("agent.say('Info: Retrying...')", "provider", "no reply"),
        ("raise agent.Refused(-32000, 'Authentication required')", "logged_out", "Log in"),
        ("raise agent.Refused(-32003, 'Quota exceeded')", "usage_limit", "Quota"),
        ("raise agent.Refused(-32603, 'Internal error', {'details': '402 Pay up'})", "no_credit", "Pay up"),
    ],
)
async def test_a_turn_that_goes_wrong_is_the_agents_trouble_by_name(play, turn, kind, words):
    reading = await play(turn)
    assert (reading.finished, reading.error, reading.trouble.kind) == (False, None, kind)
    assert words in reading.trouble.message


@pytest.mark.parametrize(
    ("command", "kind", "words"),
    [
        ("no-such-agent --acp", "not_installed", "no-such-agent"),
        ("echo 'Unknown argument: acp' >&2; exit 1", "set_up", "Unknown argument: acp"),
        ("echo Welcome; cat >/dev/null", "set_up", "Welcome"),
        ("echo 'mkdir: Permission denied' >&2; exit 1", "breakdown", "`writable`"),
        ("""read _; echo '{"id": 0, "result": {"protocolVersion": 9}}'""", "set_up", "version 9"),
    ],
)
async def test_a_program_that_does_not_greet_is_told_what_is_wrong(play, command, kind, words):
    trouble = (await play(command=command)).trouble
    assert (trouble.kind, words in trouble.message) == (kind, True)


async def test_the_wait_for_initialize_has_an_end(play, monkeypatch):
    monkeypatch.setattr(client, "_PATIENCE", 0.05)
    assert "never answered `initialize`" in (await play(command="exec sleep 600")).trouble.message


async def test_only_a_last_reply_finishes_a_turn(play):
    assert (await play(HALF)).finished is None
    assert (await play(HALF + "return 'cancelled'")).finished is None
    assert (await play(HALF + "return 'max_tokens'")).context_full
    assert (await play(HALF + "return 'refusal'")).error.startswith("ContentRefused")
    assert (await play(HALF + "agent.say('Hm.'); return 'max_turn_requests'")).error.startswith("AgentFailed")
    assert (await play("raise agent.Refused(-32603, '400 prompt is too long')")).context_full


async def test_an_error_that_a_command_prints_or_the_model_tells_of_is_no_trouble(play):
    reading = await play("agent.shell('echo Error: 401 Unauthorized'); agent.say('I fixed', ' the error: 429.')")
    assert (reading.finished, reading.trouble, reading.words) == (True, None, "I fixed the error: 429.")


async def test_a_resumed_turn_has_its_own_words_and_cost(play, tmp_path):
    turn = """
        cost = {'amount': 0.25 * len(agent.prompts), 'currency': 'USD'}
        agent.update('usage_update', used=30, size=120, cost=cost)
        agent.say(f'Turn {len(agent.prompts)} with {agent.model}.')
    """
    first = await play(turn)
    second = await play(turn, resume=first.conversation, before=first.running_total, model="large")
    assert (second.words, second.usage.cost_usd, second.context_used) == ("Turn 2 with large.", 0.25, 0.25)
    assert "earlier turn" not in (tmp_path / "output").read_text()
    assert (await play(turn, resume="unknown")).conversation_lost
    assert (await play(turn, "CAPABILITIES = {}")).conversation is None


async def test_a_helper_role_may_read_and_is_told_to_answer_after_a_refusal(play, tmp_path):
    turn = """
        if len(agent.prompts) > 1:
            return agent.say(prompt)
        agent.shell('touch read', kind='read')
        agent.shell('touch written', kind='edit')
    """
    assert "you may only read" in (await play(turn, read_only=True)).words
    assert [(tmp_path / name).exists() for name in ("read", "written")] == [True, False]
    assert (await play("agent.shell('touch written')", read_only=True)).finished is None


async def test_an_agent_hears_that_its_background_work_ends_with_its_turn(play):
    turn = "len(agent.prompts) == 1 and agent.shell('true', is_background=True); agent.say(prompt)"
    assert "in the background" in (await play(turn)).words


def test_it_plays_every_role_outlives_the_daemon_and_is_corrected_in_its_conversation(project):
    turn = f"""
        if agent.role == 'reviewer':
            if len(agent.prompts) == 1:
                return agent.shell('touch $OUT/meddled') and None
            return agent.say('{{"verdict":', ' "approve"}}')
        agent.shell('echo >> $OUT/began; {until_released()}')
        agent.shell('echo %s > greeting' % ('helo' if len(agent.prompts) == 1 else 'hello'))
        agent.say('Writ', 'ten.')
    """
    project.init_git().plan(TASK, agent="mine", reviewer="mine", agents={"mine": scripted(project.out, turn)})
    assert "scripted 1.0" in project.conductor("doctor", "plan.yaml").stdout
    daemon = project.launch()
    project.wait_lines("began")
    project.kill(daemon)
    project.release()
    said = project.start()

    assert "confined: mine" in said.stdout + said.stderr
    assert project.landed("greeting") == "hello"
    assert (len(project.sessions("greet")), len(project.sessions("greet", "reviewer"))) == (2, 1)
    conversations = [json.loads(path.read_text()) for path in project.out.glob("conversation-*")]
    assert [len(prompts) for prompts in conversations] == [2, 2]
    assert not (project.out / "meddled").exists()
    log = project.conductor("logs", "greet").stdout
    assert "execute echo hello > greeting" in log and "Written." in log and "jsonrpc" not in log


def test_it_plans_from_a_goal_advises_plans_again_and_judges(project):
    turn = """
        answers = {
            'copyist': {'tasks': [{'id': 'greet', 'prompt': 'Greet.', 'check': 'grep -x hello greeting'}],
                        'accept': ['It greets.']},
            'advisor': {'verdict': 'escalate', 'root_cause': 'It cannot spell.'},
            'repetiteur': {'verdict': 'revise', 'summary': 'Do.', 'revise': [{'id': 'greet', 'prompt': 'h-e-l-l-o'}]},
            'critic': {'criteria': [{'number': 1, 'verdict': 'met', 'evidence': 'It ran.'}]},
        }
        allowed = agent.shell('echo %s > greeting' % ('hello' if 'h-e-l-l-o' in prompt else 'helo'))
        print(agent.role, allowed, file=open(os.environ['OUT'] + '/roles', 'a'), flush=True)
        agent.say(__import__('json').dumps(answers.get(agent.role, 'Written.')))
    """
    command = json.dumps(scripted(project.out, turn)["command"])
    project.init_git().write("conductor.toml", f'agent = "mine"\nagents.mine = {{type = "acp", command = {command}}}')
    project.conductor("init", "--goal", "Greet")
    project.start()
    assert project.landed("greeting") == "hello"
    refused, allowed = ("copyist", "advisor", "repetiteur"), ("musician", "critic")
    assert set(project.lines("roles")) == {*(f"{r} False" for r in refused), *(f"{r} True" for r in allowed)}


def test_an_agent_that_keeps_dying_lands_nothing_spends_no_count_and_is_one_question(project):
    mine = scripted(project.out, "agent.shell('echo hello > greeting'); os._exit(0)")
    project.init_git().plan(TASK, agent="mine", agents={"mine": mine}, **NO_COUNTS)
    project.start(expect=1)
    (question,) = project.column("SELECT question FROM interventions")
    assert "mine" in question and "in the middle of its turn" in question
    assert (project.failures("greet"), project.landings()) == (["Breakdown"] * 3, [])


def test_a_silent_agent_is_ended_as_a_stall_and_heartbeats_do_not_hide_it(project):
    greet = """
def greet(agent):
    if not os.path.exists(mark := os.environ['OUT'] + '/greeted'):
        open(mark, 'w').close()
        time.sleep(600)
    """
    turn = """
        agent.shell('echo hello > greeting')
        while len(agent.prompts) == 1:
            agent.update('tool_call_update', toolCallId='hung', status='in_progress')
            time.sleep(0.5)
        agent.say('Done.')
    """
    agents = {"mine": scripted(project.out, turn, greet)}
    project.init_git().plan(TASK, agent="mine", agents=agents, stall_after="4s")
    project.start()
    assert project.failures("greet") == ["Breakdown", "SessionCrashed"]
    assert "never answered `initialize`" in project.failures("greet", "message")[0]
    wait_for(lambda: not project.processes(), "the agents to be gone")


def test_a_plan_needs_a_command_for_it_which_may_come_from_another_layer(project):
    project.plan(TASK, agent="mine", agents={"mine": {"type": "acp"}})
    assert "add the command" in project.conductor("plan", "plan.yaml", expect=2).stderr
    project.write("conductor.toml", 'agents.mine.command = "no-such-agent"')
    assert "could not be started" in project.conductor("doctor", "plan.yaml", expect=2).stdout
