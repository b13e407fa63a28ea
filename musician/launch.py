"""Starts a session's command: with its environment, behind its `wrap`, and inside its fence."""

import os
import signal
from collections.abc import Sequence
from typing import Any

from musician import fence, scratch
from musician.credentials import without_credentials
from musician.denials import CONFINED
from musician.spec import Spec, marker


def launch(spec: Spec, file_actions: Sequence[tuple[Any, ...]]) -> int:
    """Returns the command's pid. Raises OSError or ValueError if it cannot be started."""
    folder = os.path.normpath(os.path.join(spec.workspace, spec.workdir))
    env = _environment(spec, folder)
    os.environ["PATH"] = env.get("PATH", os.defpath)  # where the program is looked for
    os.chdir(folder)
    os.mkdir(env["TMPDIR"], 0o700)

    def start(argv: list[str]) -> int:
        return os.posix_spawnp(
            argv[0],
            argv,
            env,
            file_actions=file_actions,
            setpgroup=0,  # so that its `kill 0` spares this process
            setsigdef=(signal.SIGPIPE, signal.SIGXFSZ, signal.SIGQUIT),
        )

    argv = ["sh", "-c", f'{spec.wrap.rstrip()} "$@"', "wrap", *spec.argv] if spec.wrap else spec.argv
    return fence.spawn(start, argv, fence.writable(spec, env)) if spec.confined else start(argv)


def _environment(spec: Spec, folder: str) -> dict[str, str]:
    inherited = dict(os.environ) if spec.credentials is None else without_credentials(os.environ, spec.credentials)
    inherited = {name: value for name, value in inherited.items() if name not in spec.withheld}
    own = {"PWD": folder, "TMPDIR": scratch.path_for(spec.folder), "CONDUCTOR_WORKSPACE": spec.workspace}
    if spec.confined:
        # Even when headless, Chromium and Chrome write beside the user's own profile unless they are sent elsewhere.
        own |= {CONFINED: "1", "CHROME_CONFIG_HOME": own["TMPDIR"]}
    return inherited | spec.env | own | {marker(spec.session_id): "1"}
