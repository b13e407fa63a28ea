import pickle
import subprocess
import sys
from dataclasses import field, replace

from conductor.plan.added import Added
from conductor.value import Value


def test_a_value_has_the_fields_of_a_base_that_was_never_used():
    class Base(Value):
        name: str
        marks: list[int] = field(default_factory=list)

    class Derived(Base):
        size: int = 0

    assert repr(replace(Derived("a"), size=2)) == "Derived(name='a', marks=[], size=2)"
    assert Base("a") == Base("a", []) != Derived("a")


def test_a_value_works_in_a_process_that_has_only_unpickled_it():
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer))"
    added = Added("followup", "a")
    assert subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(added)).decode() == f"{added}\n"
