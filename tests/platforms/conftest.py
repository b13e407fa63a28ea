import os
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.harness import BIN


@pytest.fixture(scope="session")
def python_of_a_mac(tmp_path_factory):
    """An environment with the packages of this one. Each of its Pythons runs macos.py as it starts, even with -I."""
    folder = tmp_path_factory.mktemp("mac")
    venv.create(folder, symlinks=True)
    packages = next(folder.glob("lib/*/site-packages"))
    (packages / "macos.py").write_text(Path(__file__).with_name("macos.py").read_text())
    (packages / "macos.pth").write_text(
        f"import site; site.addsitedir({sysconfig.get_path('purelib')!r}); import macos"
    )
    return folder / "bin/python"


@pytest.fixture
def mac(repo, python_of_a_mac):
    """A project whose `conductor` meets the behaviour of macOS."""
    command = repo.root.parent / "bin/conductor"
    command.unlink()
    command.write_text(f'#!/bin/sh\nexec "{python_of_a_mac}" "{BIN}/conductor" "$@"\n')
    command.chmod(0o755)
    repo.env |= {"CONDUCTOR_PORTABLE": "1", "TEST_PID": str(os.getpid())}
    return repo
