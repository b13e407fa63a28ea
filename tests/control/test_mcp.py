"""`conductor mcp`, through the SDK's client."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from conductor import Run
from conductor.views.bounded import bounded, fits
from tests.harness import agent, until_released, wait_for
from tests.mcp_client import served

AGENT = agent(f"""
    case $CONDUCTOR_TASK_ID in
        long) echo "$CONDUCTOR_SESSION_ID" > "$OUT/session"; {until_released()}; seq 9000 | sed 's/$/ "é"/' > numbers ;;
        stuck) test -e "$OUT/mended" && touch stuck || musician error 'NeedsOperator: Which colour?' ;;
        *) echo "It is $SHOP_TOKEN."; touch "$CONDUCTOR_TASK_ID" ;;
    esac
""")


def wait_for_the_end(project):
    run = Run.open(db=project.db)
    wait_for(lambda: run.status()["state"] != "running", "the run to end")


async def test_an_agent_starts_a_plan_leaves_and_deals_with_it_in_the_morning(repo):
    tasks = [{"id": "long", "prompt": "Count."}, {"id": "stuck", "prompt": "Paint."}]
    repo.env["SHOP_TOKEN"] = "an-invented-token-4711"
    async with served(repo) as call:
        tools = {tool.name: tool for tool in (await call.client.list_tools()).tools}
        assert [tools[name].annotations.read_only_hint for name in ("status", "start")] == [True, False]
        assert "conductor start" in await call.refusal("status")
        repo.plan({"id": "a", "prompt": "Go.", "neds": "b"})
        assert "did you mean 'needs'" in await call.refusal("plan", plan="plan.yaml")
        repo.plan(*tasks, agent="mine", agents={"mine": AGENT}, check="true")
        assert [task["id"] for task in (await call("plan", plan="plan.yaml"))["tasks"]] == ["long", "stuck"]
        assert "fails before any task" in await call.refusal("start", plan="plan.yaml", set=["check=false"])
        assert (await call("start", plan="plan.yaml"))["event"] in ("detached", "starting")
        (session,) = repo.wait_lines("session")
        assert await call("tell", text="Use blue.", all=True)

    async with served(repo, CONDUCTOR_SESSION_ID=session) as call:
        assert (await call("status"))["state"] == "running"
        assert "only its operator" in await call.refusal("stop")
        assert "only its operator" in await call.refusal("start", plan="plan.yaml", fresh=True)
    repo.release()
    wait_for_the_end(repo)

    async with served(repo) as call:
        (question,) = (await call("report"))["questions"]
        assert "Which colour?" in question["question"]
        assert await call("runs") == json.loads(repo.conductor("runs", "--json").stdout)
        assert "no task" in (await call.refusal("show", task="nobody")).lower()
        pages = [await call("diff", task="long")]
        while offset := pages[-1]["next_offset"]:
            assert call.size < 20_000
            pages.append(await call("diff", task="long", offset=offset))
        assert len(pages) > 1
        assert "".join(page["diff"] for page in pages) == Run.open(db=repo.db).diff("long")["diff"]
        repo.release("mended")
        await call("answer", id=question["id"], note="Blue.")
        added = [await call("revise", task="long", text="Shorter."), await call("add", text="More.", needs=["long"])]
        await call("start")
        wait_for_the_end(repo)
        assert (await call("show", task="stuck"))["state"] == "complete"
        assert "It is [secret SHOP_TOKEN]." in json.dumps(await call("logs", task=added[1]["task_id"]))
        assert await call("stop")
    assert set(repo.landings()) == {"long", "stuck", *(each["task_id"] for each in added)}


def test_a_start_that_outlasts_its_patience_goes_on_by_itself(project):
    project.plan({"id": "a", "run": "echo > $OUT/ran"}, check=until_released())
    begin = "from conductor import Run; print(Run.begin('plan.yaml', patience=0))"
    assert "starting" in project.run("python", "-c", begin).stdout
    project.release()
    project.wait_lines("ran")


def test_a_long_record_keeps_its_questions_and_its_newest_steps_and_counts_the_rest():
    tasks = [{"id": f"task-{number}", "title": "x" * 50} for number in range(10_000)]
    questions = [{"id": number, "question": "Why? " * 20} for number in range(30)]
    text = bounded({"questions": questions, "tasks": tasks, "story": tasks, "why": "Ran" + "." * 10**6 + "failed"})
    kept = json.loads(text)
    assert fits(text) and len(text) > 10_000
    assert (kept["questions"], kept["tasks"][0], kept["story"][-1]) == (questions, tasks[0], tasks[-1])
    assert kept["omitted"] == {key: 10_000 - len(kept[key]) for key in ("tasks", "story")}
    assert kept["why"].startswith("Ran") and kept["why"].endswith("failed")
    assert json.loads(bounded({"tasks": tasks[:100]})) == {"tasks": tasks[:100]}


_TEXTS = st.builds(str.__mul__, st.sampled_from(['"', "\x1b", "\U0001f3bb", "\ud800", "a"]), st.integers(0, 30_000))
_LISTS = st.builds(lambda text, count: [{"text": text, "more": [text] * count}] * count, _TEXTS, st.integers(0, 40))


@settings(derandomize=True, database=None, deadline=None, max_examples=25)
@given(st.dictionaries(st.sampled_from(["findings", "story", "tasks", "why", "goal"]), _TEXTS | _LISTS))
def test_any_record_is_cut_to_size(record):
    text = bounded(record)
    assert fits(text) and json.loads(text).keys() >= record.keys()
