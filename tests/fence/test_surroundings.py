"""What every session gets, confined or not, and what keeps the user's Python environment theirs."""

import sys
from pathlib import Path

import pytest

from conductor.workspace.installs import shared_install
from tests.harness import agent, until_released, wait_for

# A package that pip can install with no index: its build backend is its own.
PACKAGE = {
    "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
    "backend.py": """
        import os, zipfile
        def build_editable(folder, *_, **__):
            with zipfile.ZipFile(f"{folder}/tune-1-py3-none-any.whl", "w") as wheel:
                wheel.writestr("tune.pth", os.getcwd())
                wheel.writestr("tune-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: tune\\nVersion: 1\\n")
                wheel.writestr("tune-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
                wheel.writestr("tune-1.dist-info/RECORD", "")
            return "tune-1-py3-none-any.whl"
    """,
    "tune.py": "NOTE = 'A'\n",
    ".gitignore": ".venv\n__pycache__\n",
}


def test_each_session_has_a_temp_folder_of_its_own_that_goes_with_it(repo):
    both = 'echo "$TMPDIR" >> "$OUT/folders"; until [ $(wc -l < "$OUT/folders") = 2 ]; do sleep 0.02; done'
    locked = 'mkdir -p "$TMPDIR/a/b"; chmod 500 "$TMPDIR/a"'
    script = f'echo $CONDUCTOR_TASK_ID > "$TMPDIR/draft"; {locked}; {both}; cp "$TMPDIR/draft" $CONDUCTOR_TASK_ID'
    repo.plan({"id": "a", "prompt": "Go."}, {"id": "b", "prompt": "Go."}, agent="w", agents={"w": agent(script)})
    repo.start()
    assert (repo.landed("a"), repo.landed("b")) == ("a", "b")
    assert not any(Path(folder).exists() for folder in repo.lines("folders"))


def test_the_temp_folder_of_a_killed_session_is_removed_too(project):
    project.plan({"id": "a", "run": f'touch "$TMPDIR/x"; echo "$TMPDIR $PPID" >> "$OUT/seen"; {until_released()}'})
    daemon = project.launch()
    folder, supervisor = project.wait_lines("seen")[0].split()
    project.run("kill", "-KILL", supervisor)
    wait_for(lambda: not Path(folder).exists(), "the folder to go")
    project.release()
    project.finish(daemon)


def test_git_opens_no_editor_and_asks_for_no_password(repo):
    opens = repo.write("../out/opens", '#!/bin/sh\necho "$@" >> "$OUT/opened"\n', executable=True)
    repo.env |= dict.fromkeys(("EDITOR", "VISUAL", "GIT_EDITOR", "GIT_ASKPASS", "SSH_ASKPASS"), str(opens))
    repo.git("config", "--global", "sequence.editor", str(opens))
    script = """
        touch work; git add work; git commit -qm Work && git commit -q --amend && git rebase -q -i HEAD~ &&
        ! printf 'protocol=https\\nhost=example.invalid\\n' | git credential fill
    """
    repo.plan({"id": "a", "prompt": "Go."}, agent="w", agents={"w": agent(script)}, corrections=0)
    repo.start()
    assert (repo.lines("opened"), repo.landings()) == ([], ["a"])


def test_the_users_active_environment_stays_theirs_and_a_workspaces_own_works(outside):
    active = outside.home / "env"
    assert outside.run(sys.executable, "-m", "venv", active).returncode == 0
    outside.env |= {"VIRTUAL_ENV": str(active), "PATH": f"{active}/bin:{outside.env['PATH']}", "PIP_NO_INDEX": "1"}
    outside.init_git(PACKAGE)

    outside.plan({"id": "a", "prompt": "Go."}, agent="claude", setup="pip install -e .")
    refusal = outside.start(expect=2).stderr
    assert str(active) in refusal and ".venv/bin/pip install -e ." in refusal

    outside.agent_does("""
        pip install -e . 2> refused
        python -m venv --without-pip .venv && pip --python .venv/bin/python install -e . &&
        .venv/bin/python -I -c 'import tune; print(tune.NOTE)' > imported
    """)
    outside.plan({"id": "a", "prompt": "Go."}, agent="claude")
    outside.start()
    assert "denied" in outside.landed("refused") or "not permitted" in outside.landed("refused")
    assert outside.landed("imported") == "A" and not list(active.rglob("tune*"))

    outside.plan({"id": "a", "prompt": "Go."}, agent="claude", setup="pip install -e .")
    assert ".venv/bin/pip install -e ." in outside.conductor("amend", expect=2).stderr

    (packages,) = active.glob("lib/*/site-packages")
    outside.plan({"id": "a", "prompt": "Go."}, agent="claude", setup=f"pwd > {packages}/tune.pth")
    assert f"-m pip install -e {outside.root}" in outside.start("--fresh", expect=2).stderr


@pytest.mark.parametrize(
    ("setup", "refused"),
    [
        ("pip install -e '.[test]'", True),
        ("npm ci && python3 -m pip install --editable packages/core", True),
        ("PIP_QUIET=1 /opt/env/bin/pip3 install .", True),
        ("python -m venv .venv && pip install -e .", True),
        ("uv pip install -e.", True),
        ("python setup.py develop", True),
        ("poetry install", True),
        ("python3 -m venv .venv && .venv/bin/pip install -e .", False),
        ("python3 -m venv .venv\n. .venv/bin/activate\npip install -e .", False),
        ("uv venv && uv pip install --python .venv -e .", False),
        ("pip install -r requirements.txt -f .", False),
        ("pip install --target vendor .", False),
        ("echo 'pip install -e .'", False),
        ("uv sync", False),
        ("./install", True),
        ("npm ci; bash -e install", True),
        ("make dev", True),
        ("make docs", False),
        ("sh own", False),
        (". own; pip install -e .", False),
    ],
)
def test_only_a_setup_that_installs_the_project_outside_its_workspace_is_refused(setup, refused, tmp_path):
    (tmp_path / "install").write_text("#!/usr/bin/env bash\n./install\n# the project\npip install -e .\n")
    (tmp_path / "own").write_text("python3 -m venv .venv\n. .venv/bin/activate\npip install -e .\n")
    (tmp_path / "Makefile").write_text("dev: deps\n\techo ready\ndeps:\n\t@pip install -e .\ndocs:\n\tmkdocs build\n")
    assert bool(shared_install([setup], {"VIRTUAL_ENV": "/opt/env"}, tmp_path)) == refused
