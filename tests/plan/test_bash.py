import os
import subprocess

import pytest

from conductor.plan.loading import load_plan
from conductor.plan.problems import PlanError
from conductor.sessions.scripts import failed_line, strict_shell, without_marks

# Each script, with the status that it must end with.
CASES = {
    # Lines
    "false\ntrue": 1,
    "false; true": 1,
    "true && false\ntrue": 1,
    "false && true\ntrue": 1,
    "true &&\n  true # a comment; false\ntrue": 0,
    "! true\ntrue": 1,
    "! false\ntrue": 0,
    "! { false; }": 0,
    "! { false; true; }": 1,
    "test 1 = \\\n  2\ntrue": 1,
    "[[ a == b || ( a < b && c =~ ^(c|d)$ ) ]]\n(( 1 < 2 ))": 0,
    "[[ a == b ]]\ntrue": 1,
    "# only a comment": 0,
    # Pipes
    "(exit 3) | cat": 3,
    "true | false | cat\ntrue": 1,
    "false | cat && true": 1,
    "time false 2>&1 |\n  cat >/dev/null": 1,
    "yes | head -n 1": 0,
    "seq 1000000 | grep -q 1": 0,
    "{ echo a; seq 1000000; } | head -n 1": 0,
    "! { echo bug; seq 1000000; } | grep -q bug": 1,
    "! echo fine | grep -q bug": 0,
    "! (exit 3) | grep -q bug": 3,
    "{ false; true; } | cat": 1,
    "echo a | while read -r x; do false; true; done": 1,
    "sh -c 'kill -PIPE $$'": 141,
    # `||` and conditions
    "false || true": 0,
    "false || false\ntrue": 1,
    "false | cat || exit 4": 0,
    "false && exit 4 || true": 0,
    "{ false; true; } || exit 4": 0,
    "false || { echo why; exit 4; }": 4,
    "if false; then exit 4; fi": 0,
    "if true | false; then exit 4; elif false; true; then :; else exit 5; fi": 0,
    "if false | cat; then exit 4; fi": 4,
    "if true; then false; true; fi": 1,
    "while false; do :; done; until true; do :; done": 0,
    "for x in 1 2; do test $x = 2; done": 1,
    "for ((i = 0; i < 2; i++)); do continue; done": 0,
    "case a in (b|c) exit 4;; a) false | cat;; esac": 1,
    "case a in\n  b) ;;\n  *) true\nesac": 0,
    # Subshells and functions
    "(false; true)": 1,
    "(true; false | cat)": 1,
    "{ (true) }; { if true; then :; fi }": 0,
    "((false); true)": 1,
    "f() { false; true; }; f": 1,
    "function f { false | cat; }\nf": 1,
    "f() { false; true; }; if f; then :; else exit 4; fi; f || exit 5": 0,
    "f() { false && exit 4; true; }; g() { f; }; g || exit 5": 0,
    "f() { false; true; }; f || exit 5; f": 1,
    "f() { return 3; }; ! f; f": 3,
    # Substitutions
    "x=$(false)\ntrue": 1,
    'x="$(false | cat)"': 1,
    "x=$(false; echo a)": 1,
    'test -z "$(echo a | grep b)"': 0,
    'test "$(echo "a)"; echo `echo b`)" = "a)\nb"': 0,
    'a=(1 "2 3"); test "${a[1]}$((1 + (2)))${x:-a;b}" = "2 33a;b"': 0,
    "diff <(echo a) <(echo a)": 0,
    # Here-documents and quotes
    "grep -qx 'false; x' <<'E'\nfalse; x\nit's\nE\ntrue": 0,
    "cat <<E | grep -q b\na\nE\ntrue": 1,
    "cat <<-A <<B && true\n\ta\n\tA\nb\nB\nfalse": 1,
    'x=$(cat <<E\na\nE\n)\ntest "$x" = a': 0,
    "test 'a\nb' = $'a\\nb' && test \"it's $\" = it\\'s\\ $": 0,
    # Background jobs
    "false &\ntrue": 0,
    "sleep 100 & kill -9 $!; wait": 0,
    "(exit 3) & wait $!": 3,
    "(exit 3) & true & wait": 3,
    "false | cat & wait $!": 1,
    # `exit`, traps and options
    "exit 0\nfalse": 0,
    "exit 5": 5,
    "exec true": 0,
    "trap 'echo bye' EXIT; false | cat": 1,
    "trap : DEBUG ERR; false; true": 1,
    "set -eu; IFS=:; true | true; true | false | cat": 1,
    "set +e; false; true": 1,
    'echo a; test "$_" = a': 0,
    # A missing program
    "no-such-program\ntrue": 127,
    "no-such-program | cat": 127,
    "no-such-program | grep -q a": 127,
    "yes | no-such-program": 127,
    "! no-such-program": 127,
    "! no-such-program | grep -q a": 127,
    'test -z "$(no-such-program)"': 127,
    "x=$(no-such-program | cat)": 127,
    "no-such-program || true": 0,
}


PATH = os.environ["PATH"]


@pytest.fixture(autouse=True)
def with_programs(monkeypatch):
    monkeypatch.setenv("PATH", PATH)


def run(*commands):
    return subprocess.run(strict_shell(commands), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def load(folder, text):
    (folder / "plan.yaml").write_text(text)
    return load_plan(folder / "plan.yaml", folder)


def test_a_failure_anywhere_in_a_check_fails_it():
    assert {script: run(script).returncode for script in CASES} == CASES


@pytest.mark.parametrize(
    ("commands", "named"),
    [
        (["true", "echo a\ntest a = b | cat\necho never"], "test a = b | cat"),
        (["trap 'echo bye' EXIT\nf() {\n  false\n}\nf"], "  false"),
        (["true\nexit 3", "echo never"], "true\nexit 3"),
    ],
)
def test_the_line_that_failed_is_named_and_nothing_runs_after_it(commands, named):
    output = run(*commands).stdout
    assert failed_line(commands, output) == named
    assert "never" not in output


@pytest.mark.parametrize("written", ["", "one\n\ntwo\n", "no end of line"])
def test_the_evidence_is_what_the_commands_wrote_and_no_more(written):
    assert without_marks(run(f"printf '{written}'\nfalse").stdout) == written


def test_a_command_that_bash_cannot_parse_is_refused_at_its_place(tmp_path):
    with pytest.raises(PlanError) as refused:
        load(
            tmp_path,
            f"""setup: if true; then
tasks:
  - {{id: a, run: 'true', check: 'touch {tmp_path}/ran'}}
  - id: b
    run: 'true'
    check:
      - 'true'
      - echo "a
      - echo b"
      - if true; then fi
      - "cat <<E\\n  E"
""",
        )
    assert [problem.split(":")[1] for problem in refused.value.problems] == ["1", "8", "9", "10", "11"]
    assert all("bash cannot parse line 1" in problem for problem in refused.value.problems[:4])
    assert "a here-document never ends" in refused.value.problems[4]
    assert not (tmp_path / "ran").exists()


def test_all_tasks_checks_are_parsed_by_one_process_and_a_plan_without_checks_starts_none(tmp_path, monkeypatch):
    (tmp_path / "bash").write_text(f"#!/bin/sh\necho >> {tmp_path}/started\n")
    (tmp_path / "bash").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    load(tmp_path, "tasks: [{id: a, run: 'true'}]")
    assert not (tmp_path / "started").exists()
    load(tmp_path, "tasks:\n" + "".join(f"  - {{id: t{n}, run: 'true', check: test {n}}}\n" for n in range(200)))
    assert (tmp_path / "started").read_text() == "\n"


def test_a_machine_without_bash_is_named_where_the_check_runs(tmp_path, monkeypatch):
    (tmp_path / "sh").symlink_to("/bin/sh")
    monkeypatch.setenv("PATH", str(tmp_path))
    done = run("true")
    assert done.returncode == 127
    assert "bash, which is not on the PATH" in done.stdout
