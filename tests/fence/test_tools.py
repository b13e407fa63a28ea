"""Ordinary work succeeds inside the fence, with no setting."""

import pytest

FILES = {
    "library/package.json": '{"name": "library", "version": "1.0.0"}',
    "library/index.js": "",
    "package.json": "{}",
    "page.html": "<p id=sum></p><script>sum.textContent = 6 * 7</script>",
    "test_it.py": """
        import multiprocessing, pty
        def test_it(tmp_path):
            (tmp_path / "file").touch()
            pty.openpty()
            multiprocessing.Lock()
    """,
}
OFFLINE = '--disable-background-networking "--host-resolver-rules=MAP * ~NOTFOUND"'
COMMANDS = {
    "npm": "npm pack ./library && npm install --offline library-1.0.0.tgz && node -e 'require(\"library\")'",
    "python3": "python -m pytest -q test_it.py",
    "chromium": f'chromium --headless --no-sandbox {OFFLINE} --dump-dom "file://$PWD/page.html" | grep ">42<"',
}


@pytest.mark.parametrize("program", COMMANDS)
def test_it_works_inside_the_fence(outside, needs, program):
    needs(program)
    outside.env["npm_config_update_notifier"] = "false"
    for name, text in FILES.items():
        outside.write(name, text)
    outside.plan({"id": "a", "run": f"! touch ~/outside && {COMMANDS[program]}"}, confine=True, corrections=0)
    outside.start()
