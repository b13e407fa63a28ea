"""How this copy of Conductor is installed."""

import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

DISTRIBUTION = "conductor-daemon"  # on PyPI, `conductor` is another project's name


def command_to_add(requirement: str) -> str:
    """Installs a package beside Conductor. The environments that pipx and uv make have no pip of their own."""
    if Path(sys.prefix, "pipx_metadata.json").exists():
        return shlex.join(["pipx", "inject", Path(sys.prefix).name, requirement])
    if find_spec("pip"):
        return shlex.join([sys.executable, "-m", "pip", "install", requirement])
    return shlex.join(["uv", "pip", "install", "--python", sys.executable, requirement])
