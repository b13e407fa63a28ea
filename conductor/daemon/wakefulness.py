"""`keep_awake`: holds off the machine's idle sleep while the run has work."""

import shutil
import subprocess
from collections.abc import Callable

import anyio

from conductor.log import log

# Each holds sleep off for as long as `cat` runs. That ends with its input, so also when the daemon is killed.
_INHIBITORS = (
    ("caffeinate", "-i", "cat"),
    ("systemd-inhibit", "--what=idle", "--who=Conductor", "--why=A run is at work", "cat"),
)
_LOOK = 10  # seconds; a machine may fall asleep in any gap, so it takes two looks with no work to let go


async def keep_awake(is_wanted: Callable[[], bool]) -> None:
    command = next((words for words in _INHIBITORS if shutil.which(words[0])), None)
    while command:
        while not is_wanted():
            await anyio.sleep(_LOOK)
        try:
            await _hold(command, is_wanted)
        except OSError as error:
            log.warning("the machine cannot be kept awake", error=str(error))
            return


async def _hold(command: tuple[str, ...], is_wanted: Callable[[], bool]) -> None:
    quiet = subprocess.DEVNULL
    async with await anyio.open_process(command, stdout=quiet, stderr=quiet, start_new_session=True) as process:
        idle_looks = 0
        while idle_looks < 2:
            await anyio.sleep(_LOOK)
            if process.returncode is not None:
                raise OSError(f"{command[0]} exited with status {process.returncode}")
            idle_looks = 0 if is_wanted() else idle_looks + 1
