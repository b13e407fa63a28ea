import os
import textwrap
from contextlib import closing
from pathlib import Path

import pytest

from musician import fence
from tests.agents.programs import scratch_folder
from tests.harness import Project

# Stands in for a built-in agent. It does what $OUT/work says, and ends its turn as Claude Code does.
CLAUDE = r"""#!/bin/sh
case "$1" in --version) echo 2.1.358; exit;; auth) echo '{"loggedIn": true}'; exit;; esac
cat > "$TMPDIR/prompt"
echo '{"type":"system","subtype":"init","session_id":"one"}'
sh "$OUT/work" >&2
echo '{"type":"result","subtype":"success","is_error":false,"num_turns":1,"result":"{\"verdict\": \"approve\"}"}'
"""


class Outside(Project):
    def agent_does(self, script):
        (self.out / "work").write_text(textwrap.dedent(script))

    def said(self, task_id, role="musician"):
        """All that the task's newest session printed."""
        folder = Path(self.sessions(task_id, role, "log_path")[-1]).parent
        return "".join(log.read_text() for log in folder.glob("*.log"))


@pytest.fixture
def outside():
    """A repository and a home that are not under /tmp, which the fence leaves open."""
    if why := fence.obstacle():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(why)
    with scratch_folder() as folder, closing(Outside(Path(folder))) as project:
        (program := Path(folder, "bin/claude")).write_text(CLAUDE)
        program.chmod(0o755)
        yield project.init_git()
