"""Stands in for an agent, so that the demo needs no key. It understands one kind of wish: a title for the report."""

import re
import sys
from pathlib import Path

wish = re.search(r"Call it '(.+?)'", sys.stdin.read())
if not wish:
    sys.exit("This stand-in can only change the report's title. Ask it so: Call it 'Report on ...'")
report = Path("REPORT.md")
_, *body = report.read_text().splitlines()
report.write_text("\n".join([f"# {wish[1]}", *body, ""]))
