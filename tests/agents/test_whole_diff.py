"""Each real program, as a reviewer, can read the file that holds a diff too long for its prompt."""

import re

import pytest

from tests.agents.model_server import Call, Say

pytestmark = pytest.mark.agents
READ = {
    "claude": lambda request, path: Call("Read", {"file_path": path, "limit": 20}),
    "codex": lambda request, path: request.shell(f"head -n 20 '{path}'"),
    "gemini": lambda request, path: Call("read_file", {"file_path": path, "end_line": 20}),
    "opencode": lambda request, path: Call("read", {"filePath": path, "limit": 20}),
}


@pytest.mark.parametrize("kind", READ)
def test_a_reviewer_reads_the_whole_diff(concert, model, kind):
    def script(request):
        if any(each.results for each in [*model.requests, request]):
            return Say('{"verdict": "approve"}')
        return READ[kind](request, re.search("Read the rest in this file: (.+)", request.prompt)[1])

    model.script = script
    concert.plan({"id": "a", "run": "seq -f 'dependency-%g' 20000 > yarn.lock"}, reviewer=kind, workspace="worktree")
    concert.start()
    assert "+dependency-7" in str([request.results for request in model.requests])
    assert concert.git("diff", "--name-only", "HEAD", "conductor/plan") == "yarn.lock"
