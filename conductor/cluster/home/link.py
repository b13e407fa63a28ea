"""Calls to the gateway, which is started when it is needed and again when it has died."""

import itertools
import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from conductor.cluster.letters import Unreachable


class Link:
    def __init__(self, address: str, namespace: str) -> None:
        self._arguments = (address, namespace)
        self._line: _Line | None = None
        self._sender = ThreadPoolExecutor(1, "cluster-link")

    def ask(self, method: str, *arguments: object) -> Future[Any]:
        """Of `Gateway`. The answer may be `Unreachable`, `Gone` or `Fault`."""
        answer: Future[Any] = Future()
        self._sender.submit(self._send, answer, method, arguments)
        return answer

    def close(self) -> None:
        if self._line:
            self._line.process.kill()  # so that no send is left waiting
        self._sender.shutdown(cancel_futures=True)
        if self._line:
            self._line.close()

    def _send(self, answer: Future[Any], method: str, arguments: tuple[object, ...]) -> None:
        try:
            if self._line and self._line.is_cut:
                self._line.close()
                self._line = None
            self._line = self._line or _Line(*self._arguments)
            self._line.send(answer, method, arguments)
        except OSError as error:
            _settle(answer, Unreachable(str(error)))


class _Line:
    def __init__(self, address: str, namespace: str) -> None:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self.process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "conductor.cluster.home.gateway",
                    str(theirs.fileno()),
                    address,
                    namespace,
                ],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",  # Ray puts a driver's folder on the import path of every node
                env={**os.environ, "RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"},
                start_new_session=True,
            )
            self._connection = Connection(ours.detach())
        self.is_cut = False
        self._numbers = itertools.count()
        self._open: dict[int, Future[Any]] = {}
        self._lock = threading.Lock()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def send(self, answer: Future[Any], method: str, arguments: tuple[object, ...]) -> None:
        with self._lock:
            if self.is_cut:
                raise ConnectionError("the connection to Ray was lost")
            self._open[number := next(self._numbers)] = answer
        self._connection.send((number, method, arguments))

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self._reader.join()
        self._connection.close()

    def _read(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                number, result = self._connection.recv()
                _settle(self._open.pop(number), result)
        with self._lock:
            self.is_cut = True
        for answer in self._open.values():
            _settle(answer, Unreachable("the connection to Ray was lost"))


def _settle(answer: Future[Any], result: object) -> None:
    with suppress(InvalidStateError):  # whoever asked has given up
        if isinstance(result, Exception):
            answer.set_exception(result)
        else:
            answer.set_result(result)
