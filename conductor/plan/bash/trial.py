"""Has bash parse a plan's commands, without running them."""

import os
import re
import subprocess
from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate, islice

from conductor.plan.bash.guards import guarded
from conductor.plan.bash.outline import Unclear

NO_BASH = "checks and `setup` run under bash, which is not on the PATH; install it (3.2 or newer)"
_MAX_FAULTS = 20  # each costs a process or two
_COMPLAINT = re.compile(r"line (\d+): (.*(?:syntax error|unexpected|expected).*)")


def faults_of(scripts: Iterable[str]) -> dict[str, str]:
    """What is wrong with each script that cannot be run. If all are sound, bash is started only once."""
    faults, clear = {}, {}
    for script in dict.fromkeys(scripts):
        try:
            clear[script] = guarded(script)
        except Unclear as error:
            faults[script] = str(error)
    try:
        while clear and len(faults) < _MAX_FAULTS and (culprit := _first_unparsed(clear)):
            faults[culprit] = "Conductor cannot follow it; put it in a script file, and call that"
            del clear[culprit]
        return {script: _explained(script, fault) for script, fault in islice(faults.items(), _MAX_FAULTS)}
    except FileNotFoundError:  # a plan can be read without bash; `start` asks for it
        return {}


def _first_unparsed(clear: dict[str, str]) -> str | None:
    """Their quotes and brackets are known to be closed, so none can run on into the next."""
    groups = [f"{{ :\n{text}\n\n}}\n" for text in clear.values()]
    complaint = _complaint("".join(groups))
    if not complaint:
        return None
    last_lines = list(accumulate(group.count("\n") for group in groups))
    return list(clear)[bisect_left(last_lines, int(complaint[1]), hi=len(groups) - 1)]


def _explained(script: str, fault: str) -> str:
    complaint = _complaint(script)
    if not complaint:
        return fault
    line = min(int(complaint[1]), script.rstrip().count("\n") + 1)
    return f"bash cannot parse line {line} of this command: {complaint[2]}; mend its quotes, brackets or keywords"


def _complaint(text: str) -> re.Match[str] | None:
    """The status is not asked, since bash exits with 0 after some faults in `[[ ]]`."""
    command = ["bash", "-n"]
    env = {"PATH": os.environ.get("PATH", os.defpath)}  # so it speaks English, and reads no start-up file
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", errors="replace", env=env)
    return _COMPLAINT.search(done.stderr)
