"""Virtual time. An actor is a generator that yields what it waits for: seconds, a condition, or both."""

import heapq
import itertools


class Actor:
    def __init__(self, script):
        self.script, self.alive, self.ticket = script, True, None


class Scheduler:
    def __init__(self):
        self.now = 0.0
        self._alarms, self._waiting, self._tickets = [], {}, itertools.count()

    def start(self, script):
        actor = Actor(script)
        self._set_alarm(actor, 0)
        return actor

    def kill(self, actor):
        actor.alive = False
        self._waiting.pop(actor, None)

    def run_while(self, leader):
        while leader.alive:
            when, ticket, actor = heapq.heappop(self._alarms)
            if actor.alive and actor.ticket == ticket:
                self.now = when
                self._resume(actor)
                for waiter in [waiter for waiter, condition in self._waiting.items() if condition()]:
                    del self._waiting[waiter]
                    self._set_alarm(waiter, 0)

    def _resume(self, actor):
        self._waiting.pop(actor, None)
        actor.ticket = None
        try:
            wanted = next(actor.script)
        except StopIteration:
            actor.alive = False
            return
        for each in (wanted if isinstance(wanted, tuple) else [wanted]) if actor.alive else []:
            if callable(each):
                self._waiting[actor] = each
            else:
                self._set_alarm(actor, each)

    def _set_alarm(self, actor, seconds):
        actor.ticket = next(self._tickets)
        heapq.heappush(self._alarms, (self.now + max(seconds, 0), actor.ticket, actor))
