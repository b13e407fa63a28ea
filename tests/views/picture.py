"""What `scripts/picture` runs."""

import html
import os
import re
import sys
import tempfile
from pathlib import Path

from tests.views.screen import PAINT, Screen

ROOT = Path(__file__).parents[2]
COLUMNS, CELL, ROW, MARGIN = 100, 8.4, 19, 22
INK = "#dfe2e7"
STYLES = {
    "1": 'fill="#fff" font-weight="bold"',
    "2": 'fill="#8d95a1"',
    "31": 'fill="#fa7b73"',
    "32": 'fill="#56c781"',
    "33": 'fill="#e2b04d"',
    "35": 'fill="#c399f7"',
    "36": 'fill="#6db0fa"',
}


def svg_of(painted, columns=COLUMNS):
    """Each run of words is pinned to its cells, so that columns line up in whatever font the reader has."""
    lines, texts = painted.strip("\n").split("\n"), []
    for row, line in enumerate(lines):
        column, pieces = 0, ["0", *re.split(r"\x1b\[(\d+)m", line)]
        for code, text in zip(pieces[::2], pieces[1::2], strict=True):
            for run in re.finditer(r"\S+( \S+)*", text):
                x, y = MARGIN + (column + run.start()) * CELL, MARGIN + 14 + row * ROW
                place = f'x="{x:.1f}" y="{y}" textLength="{len(run[0]) * CELL:.1f}"'
                texts.append(f"<text {place} {STYLES.get(code, '')}>{html.escape(run[0], quote=False)}</text>\n")
            column += len(text)
    width, height = round(columns * CELL) + 2 * MARGIN, len(lines) * ROW + 2 * MARGIN
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'role="img" fill="{INK}" font-size="14" font-family="Menlo, Consolas, DejaVu Sans Mono, monospace">\n'
        "<title>conductor start, running the demo</title>\n"
        f'<rect width="100%" height="100%" rx="10" fill="#16181d"/>\n{"".join(texts)}</svg>\n'
    )


def main(target):
    with tempfile.TemporaryDirectory() as scratch:
        env = {key: value for key, value in os.environ.items() if key != "NO_COLOR"} | {"DEMO_DIR": scratch}
        screen = Screen([ROOT / "scripts/demo"], ROOT, env, COLUMNS, 50).wait(600)
    found = re.search(r"^\$ conductor start .*?(?=^\$ )", screen.painted, re.S | re.M)
    if screen.process.returncode or not found:
        sys.exit(f"The demo failed, so {target} is as it was:\n{screen.text}")
    if path := re.search(r"(?<!\w)/\w\S*", PAINT.sub("", found[0])):
        sys.exit(f"The picture would show the path {path[0]}, so {target} is as it was.")
    Path(target).write_text(svg_of(found[0]), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
