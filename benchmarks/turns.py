"""Measures several installed copies of Conductor in turns, so that a machine's drifting speed affects them alike.

Each copy runs the whole workload on a thread of its own. Only one thread runs at a time: it hands over to the next
after each measurement.
"""

import threading
from collections import deque
from concurrent.futures import ThreadPoolExecutor

_queue = deque()  # the folder of each copy's commands; the first one has the turn
_changed = threading.Condition()
_mine = threading.local()


def in_turns(measure, copies):
    """What `measure` returns for each copy."""

    def take_part(copy):
        _mine.copy = copy
        with _changed:
            _changed.wait_for(lambda: _queue[0] == copy)
            try:
                return measure()
            finally:
                _queue.popleft()
                _changed.notify_all()

    _queue.extend(copies)
    with ThreadPoolExecutor(len(copies)) as threads:
        return list(threads.map(take_part, copies))


def hand_over():
    if copy := current_copy():
        _queue.rotate(-1)
        _changed.notify_all()
        _changed.wait_for(lambda: _queue[0] == copy)


def current_copy():
    return getattr(_mine, "copy", None)
