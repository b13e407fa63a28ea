"""Keeps track of a session's processes where the kernel does not, as on macOS.

Linux hands a session its orphans, and adds the CPU time of a process that has ended to its parent's. macOS does
neither, and it hides the environment of its own programs, such as `sh`, so that the session's marker cannot be seen.
"""

import os

from musician import processes
from musician.processes import Process

_INIT = 1  # the parent of every orphan
_START_COST = 0.01  # seconds of CPU that a process counts for, if it was too short-lived to be measured


class Lineage:
    def __init__(self, own_folder: str | None) -> None:
        """Make it before the command starts. `own_folder` is the workspace, unless other people work there too."""
        self._own_folder = own_folder
        self._seen = set(processes.pids())
        self._older = set(self._seen)
        self._members: list[Process] = []
        self.cpu_of_ended = 0.0

    def look(self) -> None:
        """Notes the processes that have come and gone. It is cheap, as it examines only members and new pids."""
        present = set(processes.pids()) or self._seen
        new = [process for pid in present - self._seen if (process := processes.look_up(pid))]
        self._seen = present
        self._older &= present
        sessions = {os.getpid(), *(member.session for member in self._members)}
        roots = [process for process in new if process.session in sessions]
        for member in self._members:
            now = processes.look_up(member.pid)
            if now and now.started == member.started:
                roots.append(now)
            else:
                self.cpu_of_ended += max(member.cpu, _START_COST)
        self._members = processes.with_descendants(roots, new)

    def includes(self, process: Process) -> bool:
        if any(process[:2] == member[:2] for member in self._members):
            return True
        # A process may detach between two looks. Then it is a new orphan that works in the session's own folder.
        if not self._own_folder or process.parent != _INIT or process.pid in self._older:
            return False
        return processes.works_unseen_in(process.pid, self._own_folder)
