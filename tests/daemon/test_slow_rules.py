"""No pattern under `fixes` can hold up the daemon."""

import pytest

LONG_LINE = "python -c \"print('x y z ' * 25_000)\""


@pytest.mark.parametrize("pattern", [".*Cannot find module", "(.*)[Cc]annot find", r"\S+.*module"])
def test_a_rule_matches_beside_150_kb_in_one_line(project, pattern):
    run = f"test -e mended || {{ {LONG_LINE}; echo Cannot f''ind m''odule; exit 1; }}"
    project.plan({"id": "a", "run": run}, fixes=[{"match": pattern, "run": "touch mended"}], corrections=1)
    project.start()
    assert project.failures("a", "rule") == [0]


def test_a_rule_that_would_never_finish_is_passed_over_and_named(project):
    rules = [{"match": r"^(a|aa)+\1(a|aa)+\2[bc]", "fix": "Never."}, {"match": "aaa", "run": "touch mended"}]
    project.plan({"id": "a", "run": "test -e mended || { python -c \"print('a' * 500)\"; exit 1; }"}, fixes=rules)
    project.start()
    assert project.failures("a", "rule") == [1]
    assert any("(a|aa)+" in warning and "too slow" in warning for warning in project.events("warning"))
