"""Feeds the readers of plans, agents' events and answers with text that is damaged and blown up, under a cap.

Other tests see that small damage gets a sound result. This looks for what only size brings out: a pattern that
backtracks, a loop within a loop, a recursion. Each case has a process of its own, which the kernel holds to the cap.
"""

import argparse
import json
import os
import random
import re
import resource
import shutil
import signal
import sys
import tempfile
import traceback
from contextlib import suppress
from pathlib import Path

import conductor.plan.importing  # noqa: F401 (once, and not in each case)
from conductor.agents.adapter import Reading, Usage
from conductor.agents.answers import Advice, Copy, Replan, Review, WrongAnswer, parse_answer
from conductor.agents.registry import adapter_of
from conductor.plan.copyist import plan_from_copy
from conductor.plan.model import Settings, Task
from conductor.plan.options import Options
from conductor.plan.problems import PlanError
from conductor.plan.revision import proposed_revision
from conductor.policy.facts import Outcome, Session
from conductor.policy.failures import classify
from musician.spec import Exit
from tests.agents.record import RECORDINGS
from tests.plan.samples import FIXTURES, PATHS, reload, write
from tests.plan.test_any_text import NATIVE, PIECES, mutated

CPU_SECONDS, MEMORY = 5, 1 << 30
SIZE = 100_000  # characters, at which work that grows with the square no longer fits the cap
TASK = {"id": "a", "title": "A", "prompt": "Do it.", "needs": ["b"], "files": ["src/**"]}
ANSWERS = [
    (Advice, {"verdict": "fix", "root_cause": "A slip.", "fix": "Mend it."}),
    (Review, {"verdict": "reject", "feedback": "Not so."}),
    (Replan, {"verdict": "revise", "summary": "Anew", "revise": [TASK], "add": [{"id": "b", "prompt": "First."}]}),
    (Copy, {"tasks": [TASK, {"id": "b", "prompt": "First."}]}),
]


def blown_up(text, rng):
    """With one part, of the text or from elsewhere, repeated in place."""
    text = mutated(text, rng) if rng.random() < 0.3 else text
    parts = re.findall(rng.choice([r"\w+|\W", r"\w+\W*|\W", r".*\n?"]), text) or [""]
    at = rng.randrange(len(parts))
    own = "".join(parts[at : at + rng.randint(1, 3)])
    piece = rng.choice([own, own, " ", rng.choice(PIECES), rng.choice(PIECES) + own]) or "x"
    return "".join([*parts[:at], piece * (SIZE // len(piece)), *parts[at:]])


def plans(rng):
    kind = rng.choice([*PATHS, *NATIVE])
    if kind in PATHS:
        shutil.copytree(FIXTURES / kind, ".", dirs_exist_ok=True)
    path = PATHS.get(kind) or write(kind, NATIVE[kind])
    name = rng.choice(reload(path).sources) if kind in PATHS else kind
    write(name, blown_up(Path(name).read_text(), rng))
    with suppress(PlanError):
        reload(path)


def events(rng):
    kind = rng.choice([*sorted(folder.name for folder in RECORDINGS.iterdir()), "command"])
    if kind == "command":
        texts = ['Done.\n{"summary": "Done.", "cost_usd": 1, "error": "RateLimitExceeded", "retry_after": 5}\n', ""]
    else:
        log = rng.choice(sorted((RECORDINGS / kind).iterdir()))
        files = [log.with_suffix(suffix) for suffix in (".jsonl", ".err")]
        texts = [file.read_text() if file.exists() else "" for file in files]
    chosen = rng.choice([number for number, text in enumerate(texts) if text] or [0])
    texts[chosen] = blown_up(texts[chosen], rng)
    adapter = adapter_of(kind)
    reading = adapter.read(write("output", texts[0]), write("errors", texts[1]), Usage(), 1_700_000_000)
    classify.of_outcome(Outcome(Session("s", "a", "musician", kind, kind), Exit("exited", 1), texts[chosen], reading))
    for line in texts[chosen].split("\n"):
        adapter.narrate(line)
        for pattern in filter(None, (adapter.final_line, adapter.idle_line)):
            re.search(pattern, line)


def answers(rng):
    model, sound = rng.choice(ANSWERS)
    words = blown_up(f"Here it is:\n```json\n{json.dumps(sound, indent=rng.choice([None, 1]))}\n```\n", rng)
    with suppress(WrongAnswer, PlanError):
        answer = parse_answer(model, Reading(words=words)).model_dump()
        if model is Replan:
            proposed_revision(answer, "a", {"a": Task(id="a", prompt="Do it.")}, {"a"}, Settings(agent=("claude",)))
        elif model is Copy:
            plan_from_copy(write("plan.md", "Prose."), Path.cwd(), Options(("agent=claude",)), answer)


TARGETS = {target.__name__: target for target in (plans, events, answers)}


def under_cap(case, folder):
    """What went wrong, or None."""
    if (pid := os.fork()) == 0:
        try:
            os.chdir(folder)
            os.environ |= dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "CODEX_HOME", "PATH"), str(folder))
            signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
            if sys.platform == "linux":  # macOS has no such limit
                resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
            case()
            os._exit(0)
        except BaseException:
            print(traceback.format_exc(limit=-4)[:2000], flush=True)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    return {0: None, -signal.SIGPROF: f"over {CPU_SECONDS} s of CPU"}.get(status, f"ended with status {status}")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.proof.fuzz", description=__doc__)
    parser.add_argument("--target", choices=TARGETS, help="default: all")
    parser.add_argument("--seeds", type=int, default=1000, help="how many for each (default: %(default)s)")
    parser.add_argument("--first", type=int, default=0, help="the seed to begin with")
    args = parser.parse_args()

    cases = failed = 0
    for name in [args.target] if args.target else TARGETS:
        for seed in range(args.first, args.first + args.seeds):
            folder = tempfile.mkdtemp(prefix="fuzz-")
            if fault := under_cap(lambda name=name, seed=seed: TARGETS[name](random.Random(seed)), folder):
                print(f"{name}, seed {seed}: {fault}; the input is kept in {folder}", flush=True)
            else:
                shutil.rmtree(folder)
            cases, failed = cases + 1, failed + bool(fault)
    print(f"{cases} cases, {failed} failed")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
