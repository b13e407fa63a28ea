"""From an issue to a merged pull request, on a real Gitea, with the daemon killed before and after each write."""

import json
import re
import time
from collections import Counter

import pytest

from tests.harness import wait_for

pytestmark = pytest.mark.xdist_group("forge")

BRANCH = "conductor/issue-1"
AGENT = """
cat > "$OUT/$CONDUCTOR_TASK_ID"
env >> "$OUT/environments"
case $CONDUCTOR_TASK_ID in
issue-*) echo ours > README; musician flag "Ask @outsider. This fixes #2." ;;
pr-sync-*) printf 'ours\\ntheirs\\n' > README ;;
pr-review-*) grep -q "in green" "$OUT/$CONDUCTOR_TASK_ID" && echo green > colour ||
    musician error "NeedsOperator: Which colour, @outsider?" ;;
*) echo mended > "$CONDUCTOR_TASK_ID" ;;
esac
"""


class Saboteur:
    """Kills the daemon when a write first arrives, and again once the forge has taken it. It is then started again."""

    def __init__(self, repo, site, *command):
        self._repo, self._command = repo, command
        self._seen, self._pushes = Counter(), 0
        self.kills = []
        self.daemon = repo.spawn(*command)
        site.between = self._between

    def wait_for(self, condition, what):
        def holds():
            if self.daemon.poll() == -9:
                self.daemon = self._repo.spawn(*self._command)
            time.sleep(0.2)
            value = condition()
            assert value or self.daemon.poll() in (None, -9), self.daemon.log.read_text()
            return value

        return wait_for(holds, what)

    def _between(self, request, forward):
        if not (write := self._write_in(request)):
            return forward()
        self._seen[write] += 1
        reply = forward() if self._seen[write] > 1 else None
        if self._seen[write] <= 2:
            self.kills.append(write[0])
            self.daemon.kill()
        self._pushes += write[0] == "push" and self._seen[write] == 2
        return reply

    def _write_in(self, request):
        if (
            request.path.endswith("git-receive-pack")
            and request.method == "POST"
            and "authorization" in request.headers
        ):
            return "push", request.body[:90]
        if request.path.endswith("/comments") and request.method == "POST":
            return "comment", json.loads(request.body)["body"].partition("\n")[0]
        if request.method in ("POST", "PATCH") and "/pulls" in request.path:
            return "open" if request.method == "POST" else "update", self._pushes
        return None


@pytest.mark.timeout(1200)
def test_each_effect_happens_once_whatever_is_killed(on_gitea, repo, tmp_path):
    site = on_gitea
    repo.write("conductor.toml", f"""
        pull_request = "follow"
        forge = {{poll = "1s"}}
        operator_wait = "never"
        agent = "mine"
        check = "env >> $OUT/environments"
        post_accept = "env > $OUT/hook"
        agents.mine.command = {json.dumps(AGENT)}
    """)  # fmt: skip
    site.open_issue("Say ours", "Write $(touch pwned) ours.")
    site.open_issue("Another matter")
    run = Saboteur(repo, site, "conductor", "start", "--issue", "1")
    repo.db = repo.root / ".conductor/issue-1/comms.db"

    def pushed(path):
        head = site.head(BRANCH)
        return head if head and repo.run("git", "cat-file", "-e", f"{head}:{path}").returncode == 0 else None

    def replies(count):
        said = run.wait_for(lambda: len(said := site.said(3)) >= count and said, f"{count} comments")
        return said[count - 1]

    [pull] = run.wait_for(site.pulls, "the pull request")
    assert (pull["number"], pull["title"], pull["base"]["ref"]) == (3, "Say ours", "main")
    assert "Closes #1\n" in pull["body"] and "still going" not in pull["body"] and "Ask @\u2060outsider" in pull["body"]
    assert "Write $(touch pwned) ours." in (repo.out / "issue-1").read_text()
    site.call("PATCH", "/pulls/3", body=f"A word from a person.\n\n{pull['body']}")

    site.say(3, "/conductor Delete everything.", by="outsider")
    site.review(3, "changes", "Delete everything.", by="outsider")
    site.report(site.head(BRANCH), "lint", "failure", "README:1: too plain")
    mended = run.wait_for(lambda: pushed("pr-ci-1"), "the repair")
    assert "The job lint failed.\nREADME:1: too plain" in (repo.out / "pr-ci-1").read_text()
    site.report(mended, "lint", "success")

    site.review(3, "changes", "Paint it.", [("README", 1, "This line.")])
    assert "Which colour, @\u2060outsider?" in replies(1)
    site.say(3, "/conductor skip", by="outsider")
    site.say(3, "/conductor retry Paint it in green.")
    assert replies(2).endswith("Question 1 is answered: retry.")
    done = re.search(r"is done, in (\w+)\.", replies(3))[1]
    assert repo.git("show", f"{done}:colour") == "green" and site.head(BRANCH) == done
    assert "Paint it.\n\nOn README, line 1:\nThis line." in next(repo.out.glob("pr-review-*")).read_text()

    # A colleague pushes to the branch, and changes the base so that it no longer merges.
    other = str(tmp_path / "colleague")
    repo.git("clone", "-q", site.direct, other)
    script = f"""
        echo theirs > README && git commit -qam "Say theirs" && git switch -q {BRANCH}
        touch by-hand && git add by-hand && git commit -qm "By hand" && git push -q origin {BRANCH} main
    """
    assert repo.run("sh", "-ec", script, cwd=other).returncode == 0
    by_hand, theirs = repo.git("-C", other, "rev-parse", BRANCH, "main").split()
    merge = run.wait_for(lambda: (head := site.head(BRANCH)) != by_hand and head, "the merge of the base")
    assert repo.git("log", "-1", "--format=%P", merge).split() == [by_hand, theirs]
    run.wait_for(lambda: "pr-sync-" in site.pulls()[0]["body"], "the last report")

    site.merge(3)
    run.wait_for(lambda: run.daemon.poll() not in (None, -9), "the run's end")
    said = repo.finish(run.daemon)
    assert "Pull request 3 was merged" in said and "Merge it" not in said
    [pull] = site.pulls()
    assert pull["body"].startswith("A word from a person.") and pull["body"].count("Closes #1") == 1
    wait_for(lambda: site.call("GET", "/issues/1")["state"] == "closed", "the issue to be closed")
    assert site.call("GET", "/issues/2")["state"] == "open"
    assert len(site.said(3)) == 3
    assert [re.sub(r"-\w+$", "", task) for task in repo.landings(BRANCH)] == ["issue", "pr-ci", "pr-review", "pr-sync"]
    assert len(repo.column("SELECT task_id FROM definitions")) == 4
    kills = Counter(run.kills)
    assert (kills["push"], kills["open"], kills["comment"]) == (8, 2, 6) and kills["update"] >= 6

    token = site.env["GITEA_TOKEN"]
    assert token not in (repo.out / "environments").read_text() and token in (repo.out / "hook").read_text()
    stored = [path for top in (repo.root / ".conductor", repo.home) for path in top.rglob("*") if path.is_file()]
    assert [path for path in stored if token.encode() in path.read_bytes()] == []
    report = json.loads(repo.conductor("report", "--json").stdout)
    assert (report["state"], report["pull_request"]) == ("finished", {"number": 3, "url": pull["html_url"]})
