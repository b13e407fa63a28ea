"""SQL lives in store/, and the protocol's in musician/."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
STATEMENT = re.compile(r"\b(SELECT\s|INSERT (OR \w+ )?INTO\s|UPDATE \w+\s+SET\s|DELETE FROM\s|PRAGMA\s|CREATE TABLE\s)")
RUNS_SQL = {"execute", "executemany", "executescript"}
OF_ANOTHER_PROGRAM = {"conductor/agents/opencode.py"}  # it reads that agent's own database


def holds_sql(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and STATEMENT.search(node.value):
            return True
        if isinstance(node, ast.Attribute) and node.attr in RUNS_SQL:
            return True
    return False


def test_no_sql_stands_outside_the_store():
    files = [*(ROOT / "conductor").rglob("*.py"), *(ROOT / "repetiteur").rglob("*.py")]
    found = {file.relative_to(ROOT).as_posix() for file in files if holds_sql(file)}
    assert "conductor/store/tasks.py" in found
    assert {name for name in found if not name.startswith("conductor/store/")} <= OF_ANOTHER_PROGRAM
