import json

import pytest

from tests.harness import agent

# Does what its prompt says after `DO:`. The first such line is the newest wish, since a revision quotes its task later.
OBEYS = agent(
    """
    cp "$CONDUCTOR_PROMPT" "$OUT/prompt-$CONDUCTOR_TASK_ID"
    echo "$CONDUCTOR_TASK_ID" >> "$OUT/sessions"
    if [ -e "$OUT/mend-$CONDUCTOR_TASK_ID" ]; then sh "$OUT/mend-$CONDUCTOR_TASK_ID"; exit; fi
    sed -n 's/.*DO: //p' "$CONDUCTOR_PROMPT" | head -1 | sh
    """
)


class Morning:
    """A project in git whose agent obeys."""

    def __init__(self, project):
        self.project = project.init_git({"README": "hello\n", "shared.txt": "one\ntwo\nthree\n"})

    def __getattr__(self, name):
        return getattr(self.project, name)

    def plan(self, *tasks, **settings):
        self.project.plan(*tasks, **{"agent": "obeys", "agents": {"obeys": OBEYS}, "check": "true", **settings})

    def night(self, **settings):
        """Two tasks have landed, of which the second needs the first."""
        self.tasks = [
            {"id": "a", "prompt": "DO: echo first > a.txt", "check": "test -s a.txt"},
            {"id": "b", "prompt": "DO: echo second > b.txt", "needs": ["a"]},
        ]
        self.plan(*self.tasks, **settings)
        self.start()

    def json(self, *arguments):
        return json.loads(self.conductor(*arguments, "--json").stdout)

    def commit(self, name, text):
        """As the user, on the branch that is checked out."""
        self.write(name, text)
        self.git("add", name)
        self.git("commit", "-qm", f"Change {name}")

    def lose_database(self):
        """With its backups."""
        records = next((self.home / ".local/state/conductor").glob("*.run"))
        for file in (*self.db.parent.glob("comms.db*"), *records.glob("backups/*")):
            file.unlink()

    def files(self):
        return self.git("ls-tree", "--name-only", "conductor/plan").split()

    def stranded(self):
        return self.column("SELECT task_id FROM findings WHERE kind = 'stranded' AND state = 'stands'")


@pytest.fixture
def morning(project):
    return Morning(project)
