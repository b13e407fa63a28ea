"""The fence on macOS: a Seatbelt profile, which `sandbox-exec` applies."""

import os
from collections.abc import Iterable

PROGRAM = "/usr/bin/sandbox-exec"
# Of the rules that match, the last one holds.
_PROFILE = """\
(version 1)
(allow default)
(deny signal)
(allow signal (target same-sandbox))
(deny file-write*)
(allow file-write* (regex #"^/dev/(null|zero|tty|ttys[0-9]+|ptmx|dtracehelper|stdout|stderr|fd/[0-9]+)$"))
"""


def in_front(writable: Iterable[str]) -> list[str]:
    """The words to put before a command. Paths are parameters, so that no path can be read as a rule."""
    # Seatbelt matches the real path, and /tmp and /var are links.
    paths = dict.fromkeys(os.path.realpath(path) for path in writable)
    profile, parameters = _PROFILE, []
    for number, path in enumerate(paths):
        profile += f'(allow file-write* (subpath (param "PATH_{number}")))\n'
        parameters += ["-D", f"PATH_{number}={path}"]
    return [PROGRAM, "-p", profile, *parameters, "--"]
