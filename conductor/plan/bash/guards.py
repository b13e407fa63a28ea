"""Puts a guard after each pipeline whose failure must end a script.

`set -eo pipefail` would not do. It lets `! a` and a failing `a && b` pass, and takes SIGPIPE for a failure.
"""

import re
from collections.abc import Sequence
from enum import Enum, auto

from conductor.plan.bash.outline import Command, Pipeline, Statement, Unclear, outline

# A guard is given its line, the pipeline's status, the statuses of its writers and of its last part, and then `$_`,
# which it thereby keeps for the next command. 141 is a writer that SIGPIPE ended, and 127 is a missing program.
# `_c_plain` is set while a function is called from a condition.
_FUNCTIONS = r"""
_c_plain= _c_jobs=;
_c_say() { printf '\nconductor: line %s failed\n' "$1" >&2; };
_c_must() {
  [ -z "$_c_plain" ] || return "$2";
  local IFS=' ' status=$2 part;
  for part in $3; do
    case $status:$part in *:141) ;; 0:*|*:127) status=$part;; esac;
  done;
  [ "$4" != 127 ] || status=127;
  [ "$status" != 0 ] || return 0;
  [ "$status" = 141 ] || _c_say "$1";
  exit "$status";
};
_c_found() {
  case "$_c_plain: $3 $4 " in :*' 127 '*) _c_say "$1"; kill -USR2 $$;; esac;
  return "$2";
};
trap 'exit 127' USR2;
_c_wait() {
  local IFS=' ' job status jobs=$_c_jobs;
  _c_jobs=;
  [ -z "$_c_plain" ] || jobs=;
  for job in $jobs; do
    wait "$job" && status=0 || status=$?;
    [ "$status" = 0 ] || [ "$status" -gt 128 ] || return "$status";
  done;
  "$@";
};
"""
# On one line, so that bash's own messages give the user's line numbers.
PRELUDE = " ".join(_FUNCTIONS.split()) + " "
_MAX_BYTES = 128_000  # with the prelude, Linux takes no more in one argument
_ALONE = '"" "$?"'
_ASSIGNMENT = re.compile(r"\w+(\[.*\])?\+?=")


class _Rule(Enum):
    MUST_PASS = auto()
    MUST_EXIST = auto()  # in `test -z "$(grep x y)"` the status is not the point, but a missing program is
    PLAIN = auto()  # as in `sh`


def guarded(script: str) -> str:
    """To be run after `PRELUDE`. It keeps its line numbers. Raises Unclear."""
    found = outline(script)
    guards = _Guards(script, found.functions)
    guards.add(found.statements, _Rule.MUST_PASS)
    pieces, done = [], 0
    for at, text in sorted(guards.insertions, key=lambda insertion: insertion[0]):
        pieces += [script[done:at], text]
        done = at
    text = "".join(pieces) + script[done:]
    if len(text.encode(errors="replace")) > _MAX_BYTES:
        raise Unclear("it has too many lines; put it in a script file, and call that")
    return text


class _Guards:
    def __init__(self, script: str, functions: set[str]) -> None:
        self._script = script
        self._functions = functions
        self.insertions: list[tuple[int, str]] = []

    def add(self, statements: Sequence[Statement], rule: _Rule) -> None:
        for statement in statements:
            self._statement(statement, rule)

    def _statement(self, statement: Statement, rule: _Rule) -> None:
        pipelines, end = statement.pipelines, statement.pipelines[-1].end
        in_background = statement.background_end is not None
        inner_rule = _Rule.PLAIN if statement.has_or else rule
        # A job without a pipe has the right status by itself, and `$!` stays the id of its program.
        has_pipe = any(len(pipeline.commands) > 1 for pipeline in pipelines)
        is_guarded = rule is not _Rule.PLAIN and (has_pipe or not in_background)

        if is_guarded and in_background:
            self.insertions.append((statement.start, "{ "))
        for pipeline in pipelines:
            for command in pipeline.commands:
                is_tested = pipeline.is_negated and command is pipeline.commands[-1]
                self._command(command, _Rule.PLAIN if is_tested else inner_rule)
            if is_guarded and not statement.has_or:
                self._guard(pipeline, rule, _statuses(pipeline))
        if is_guarded and statement.has_or:
            self._guard(pipelines[-1], rule, _ALONE)
        if is_guarded and in_background:
            self.insertions.append((end, "; }"))
        if is_guarded and statement.meets_keyword:
            self.insertions.append((end, ";"))
        if statement.background_end is not None and rule is _Rule.MUST_PASS:
            self.insertions.append((statement.background_end, ' _c_jobs="$_c_jobs $!";'))

    def _guard(self, pipeline: Pipeline, rule: _Rule, statuses: str) -> None:
        name = "_c_must" if rule is _Rule.MUST_PASS else "_c_found"
        line = self._script.count("\n", 0, pipeline.commands[0].start) + 1
        self.insertions.append((pipeline.end, f'; {name} {line} "$?" {statuses} "$_"'))

    def _command(self, command: Command, rule: _Rule) -> None:
        words = [word for word in command.words if not _ASSIGNMENT.match(word)]
        if words and words[0] in self._functions and rule is not _Rule.MUST_PASS:
            self.insertions.append((command.start, "_c_plain=1 "))
        elif command.words == ["wait"] and rule is _Rule.MUST_PASS:
            self.insertions.append((command.start, "_c_wait "))
        only_assigns = bool(command.words) and not words
        self.add(command.substitutions, rule if only_assigns or rule is _Rule.PLAIN else _Rule.MUST_EXIST)
        self.add(command.conditions, _Rule.PLAIN)
        self.add(command.bodies, _Rule.MUST_PASS if command.is_function else rule)


def _statuses(pipeline: Pipeline) -> str:
    """After a lone `if` or loop, PIPESTATUS is left over from its condition."""
    if len(pipeline.commands) == 1 and not (pipeline.is_negated and pipeline.commands[0].words):
        return _ALONE
    *writers, last = (f"${{PIPESTATUS[{index}]}}" for index in range(len(pipeline.commands)))
    return f'"{" ".join(writers)}" "{last}"'
