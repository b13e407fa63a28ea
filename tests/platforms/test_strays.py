import os
import signal
import sys

import pytest

from tests.harness import is_alive


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a mark that survives")
def test_a_process_with_no_environment_and_no_parent_ends_though_its_session_was_killed(project):
    detach = """(setsid env -i /bin/sh -c "echo \\$\\$ > '$OUT/stray'; exec /bin/sleep 600" &)"""
    project.plan({"id": "a", "run": f'test -e "$OUT/stray" && exit; {detach}; sleep 600'})
    daemon = project.launch()
    stray = int(project.wait_lines("stray")[0])
    try:
        project.kill(daemon)
        os.kill(project.sessions("a", column="pid")[0], signal.SIGKILL)
        project.start()
        assert not is_alive(stray)
    finally:
        if is_alive(stray):
            os.kill(stray, signal.SIGKILL)
