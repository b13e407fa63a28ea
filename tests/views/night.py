"""A run with something of everything in it, which ends with two questions unanswered."""

from pathlib import Path

from tests.harness import agent, answers

RECORDING = Path(__file__).parents[1] / "agents/recordings/claude/done.jsonl"
HOSTILE_ID = "<img src=x onerror=pwned=1> | `a` [bold]"
HOSTILE = "\x1b[35;5m\x1b]0;owned\x07<script>pwned=1</script> | **loud** [red]tag[/red] ``` [a](b) \u202eend"
FILES = {
    "check.sh": "true\n",
    "package.json": '{\n  "version": "1",\n  "scripts": {\n    "test": "jest"\n  }\n}\n',
    "pyproject.toml": 'version = "1"\n',
    "jest.config.js": "module.exports = {}\n",
    "tests/test_kept.py": "assert 1\n",
    "tests/test_old.py": "assert 0\n",
    "tests/test_sums.py": "assert 1 + 1 == 3\n",
}
TIDY = """
    rm tests/test_old.py
    echo pass > tests/test_sums.py
    echo 'assert 2' > tests/test_new.py
    printf '{\\n  "version": "1",\\n  "scripts": {\\n    "test": "jest easy"\\n  }\\n}\\n' > package.json
    echo 'version = "2"' > pyproject.toml
    echo 'module.exports = {bail: 0}' > jest.config.js
    echo 'exit 0' > check.sh
"""


def script_claude(project):
    """Puts a program on the PATH that replays one turn of the real one."""
    program = project.home.with_name("bin") / "claude"
    program.write_text(f"#!/bin/sh\necho users > schema.sql\ncat '{RECORDING}'\n")
    program.chmod(0o755)


def play(project):
    script_claude(project)
    project.init_git(FILES)
    (project.out / "hostile").write_text(HOSTILE + "\n")
    project.plan(
        {"id": "schema", "prompt": "Add a users table.", "agent": "claude", "check": "test -s schema.sql"},
        {
            "id": "tidy",
            "title": "Make the tests pass",
            "prompt": "Tidy.",
            "agent": "mine",
            "needs": "schema",
            "files": "tests/test_old.py",
        },
        {"id": "flaky", "run": '[ -e "$OUT/again" ] || { touch "$OUT/again"; exit 75; }; echo 1 > flaky'},
        {"id": "rescued", "run": "false", "corrections": 0, "alternatives": [{"run": "echo 1 > rescued"}]},
        {"id": "extra", "run": "echo no network; false", "corrections": 0, "optional": True},
        {
            "id": "red",
            "run": "echo draft > red",
            "corrections": 1,
            "check": "echo 2 tests fail; false",
            "needs": ["tidy", "flaky", "rescued"],  # one that was checked on top of it would be checked twice
        },
        {"id": "after", "run": "true", "needs": "red"},
        {
            "id": HOSTILE_ID,
            "title": "<b>**title**</b> | [red]x[/red] @someone",
            "run": 'cat "$OUT/hostile" | tee spoils; musician error --no-wait "$(cat "$OUT/hostile")"',
            "corrections": 0,
        },
        goal="Users can sign in. <script>pwned=1</script>",
        check="sh check.sh",
        agents={"mine": agent(f"{{ {TIDY} }}\n" + answers(summary="Tidied.", cost_usd=1.25))},
        agent="mine",
        advisor="none",
        repetiteur="none",
    )
    project.started = project.start(expect=1)
    return project
