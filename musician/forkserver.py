"""Starts sessions by forking, which takes a sixth of the time of a new interpreter and shares its memory.

It reads one `Spec` a line and answers with the new process's identity. It ends with its input; the sessions live on.
It never opens the database, since a connection must not cross a fork.
"""

import gc
import json
import os
import signal
import sys

from musician import processes
from musician.session import SIGNALS, supervise
from musician.spec import Spec, marker


def serve() -> None:
    processes.boot()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the kernel reaps
    # A session inherits the block, and so misses no signal that comes before it is ready.
    signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
    os.environ.pop("CONDUCTOR_FIX", None)  # that of a session which started this run
    gc.freeze()  # a collection would touch, and so copy, every shared page
    for line in sys.stdin.buffer:
        if (pid := os.fork()) == 0:
            _become_session(line)
        os.write(1, json.dumps(processes.identify(pid)).encode() + b"\n")


def _become_session(line: bytes) -> None:
    try:
        os.setsid()
        nothing = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nothing, descriptor)
        spec = Spec(**json.loads(line))
        processes.mark_descendants(marker(spec.session_id))
        supervise(spec)
    except Exception as error:
        print(f"musician: the session failed: {error!r}", file=sys.stderr, flush=True)
    finally:
        os._exit(0)
