"""The `repetiteur` command: a blocker report goes in, and an answer comes out on standard output.

It takes the task's next alternative, or else asks its agent, or else escalates. It applies nothing: the daemon
validates whatever comes out against the plan as it then stands.
"""

import argparse
import json
import os
import sys


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="repetiteur",
        description="Re-plan around one blocked task. Conductor starts this by itself.",
        epilog="Example: repetiteur .conductor/plan/blockers/42.md -- ./my-agent.sh < prompt.md",
    )
    parser.add_argument("report", help="the blocker report")
    parser.add_argument("--alternative", type=json.loads, help="the task's next alternative, as a JSON object")
    parser.add_argument("--reason", default="it has no alternative left to try, and no agent to ask")
    parser.add_argument("agent", nargs="*", help="after --, the agent to ask; its prompt is on standard input")
    own, agent = _split(sys.argv[1:])
    args = parser.parse_args(own)
    if not os.path.isfile(args.report):
        parser.error(f"there is no blocker report at {args.report}")
    if args.alternative is not None:
        print(json.dumps(_take(args.alternative)))
    elif agent:
        return _become(agent)
    else:
        print(json.dumps({"verdict": "escalate", "summary": args.reason}))
    return 0


def _split(words: list[str]) -> tuple[list[str], list[str]]:
    """The agent's own words are passed on untouched, a second `--` too."""
    return (words[: words.index("--")], words[words.index("--") + 1 :]) if "--" in words else (words, [])


def _take(alternative: dict[str, str]) -> dict[str, object]:
    work = " ".join((alternative.get("run") or alternative.get("prompt") or "the same work, by another agent").split())
    return {"verdict": "revise", "summary": f"try the task's next alternative: {work[:200]}", "revise": [alternative]}


def _become(agent: list[str]) -> int:
    """The agent takes this process's place, so that its log and its exit status are read like any other agent's."""
    try:
        os.execvp(agent[0], agent)
    except OSError as error:
        print(f"repetiteur: cannot start {agent[0]}: {error.strerror}", file=sys.stderr)
        return 127
