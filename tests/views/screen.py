"""A command on a real terminal, and what that terminal shows."""

import fcntl
import os
import re
import struct
import subprocess
import termios
import threading
from contextlib import suppress

PAINT = re.compile(r"\x1b\[\d+m")
_ERASE = re.compile(r"\r\x1b\[(\d+)A\x1b\[J")
_WRAPPING = re.compile(r"\x1b\[\?7[hl]")


class Screen:
    def __init__(self, command, cwd, env, columns=80, lines=40):
        master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", lines, columns, 0, 0))
        self._written = b""
        self.process = subprocess.Popen(
            command, cwd=cwd, env={**env, "TERM": "xterm"}, stdin=slave, stdout=slave, stderr=slave
        )
        os.close(slave)
        self._reader = threading.Thread(target=self._read, args=(master,), daemon=True)
        self._reader.start()

    def _read(self, master):
        with suppress(OSError):  # how Linux says that the other end has closed
            while more := os.read(master, 65536):
                self._written += more
        os.close(master)

    def wait(self, patience=60):
        self.process.wait(patience)
        self._reader.join(patience)
        return self

    @property
    def written(self):
        return self._written.decode(errors="replace").replace("\r\n", "\n")

    @property
    def painted(self):
        """What is left once all that was redrawn is gone, with its colours."""
        shown, *rest = _ERASE.split(_WRAPPING.sub("", self.written))
        for count, text in zip(rest[::2], rest[1::2], strict=True):
            shown = "".join(line + "\n" for line in shown.split("\n")[: -int(count) - 1]) + text
        return shown

    @property
    def text(self):
        return PAINT.sub("", self.painted)


def on_terminal(project, *arguments, **env):
    return Screen(("conductor", *arguments), project.root, project.env | env)
