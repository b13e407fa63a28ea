"""The fence on Linux: Landlock, through its three system calls."""

import ctypes
import errno
import os
import stat
import struct
from collections.abc import Iterable

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on every processor that Python supports
_ASK_VERSION, _PATH_BENEATH, _NO_NEW_PRIVILEGES = 1, 1, 38

_WRITE = 1 << 1
_REMOVE_AND_MAKE = sum(1 << bit for bit in range(4, 13))  # two rights to remove, and seven to make
_MOVE, _MOVE_SINCE = 1 << 13, 2  # without this right, no file can be renamed into another folder
_TRUNCATE, _TRUNCATE_SINCE = 1 << 14, 3
_SIGNALS, _SIGNALS_SINCE = 1 << 1, 6

_libc = ctypes.CDLL(None, use_errno=True)
_syscall, _prctl = _libc.syscall, _libc.prctl
# A pointer's width, which holds a number as well.
_syscall.argtypes = [ctypes.c_void_p] * 5
_prctl.argtypes = [ctypes.c_void_p] * 5


def obstacle() -> str | None:
    """Why this kernel cannot confine a session, if it cannot."""
    try:
        version = _version()
    except OSError as error:
        if error.errno == errno.EOPNOTSUPP:
            return "Landlock is turned off in this kernel"
        return "this kernel, or the container, offers no Landlock"
    return None if version >= _MOVE_SINCE else "this kernel's Landlock is too old (Linux 5.19 or newer is needed)"


def restrict_this_thread(writable: Iterable[str]) -> None:
    """Cannot be undone, and binds all that the thread starts. Paths that do not exist are passed over."""
    version = _version()
    on_files = _WRITE | (_TRUNCATE if version >= _TRUNCATE_SINCE else 0)
    on_folders = on_files | _REMOVE_AND_MAKE | _MOVE
    handled = struct.pack("=QQQ", on_folders, 0, _SIGNALS if version >= _SIGNALS_SINCE else 0)
    ruleset = _call(_CREATE_RULESET, handled, len(handled))
    try:
        for path in writable:
            try:
                target = os.open(path, os.O_PATH)
            except OSError:
                continue
            rights = on_folders if stat.S_ISDIR(os.fstat(target).st_mode) else on_files
            _call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, target))
            os.close(target)
        _prctl(_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
        _call(_RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)


def _version() -> int:
    return _call(_CREATE_RULESET, 0, 0, _ASK_VERSION)


def _call(number: int, first: int | bytes, second: int, third: int | bytes = 0) -> int:
    result: int = _syscall(number, first, second, third, 0)
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"Landlock: {os.strerror(code)}")
    return result
