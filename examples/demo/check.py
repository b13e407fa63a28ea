"""The demo's test suite: whatever has been made so far must be sound."""

from pathlib import Path

if Path("tempo.csv").exists():
    names = [line.split(",")[0] for line in Path("tempo.csv").read_text().splitlines()]
    assert len(names) == len(set(names)), "a tempo was written twice"
if Path("REPORT.md").exists():
    assert Path("REPORT.md").read_text().startswith("# Report")
