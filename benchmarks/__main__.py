"""Runs the workloads that are named, or all, and prints their figures. docs/benchmarks.md says what they mean."""

import argparse
import importlib
import os
import platform
import sqlite3
from pathlib import Path

from benchmarks.turns import in_turns
from tests.harness import BIN

WORKLOADS = (
    "throughput",
    "reactions",
    "fence",
    "landing",
    "inspection",
    "blame",
    "crowd",
    "scale",
    "reading",
    "status",
    "page",
    "tools",
    "runs",
    "cluster",
)
# These only run commands that every release has.
COMPARABLE = ("throughput", "reactions", "landing", "crowd", "scale", "status")

parser = argparse.ArgumentParser(prog="scripts/bench")
parser.add_argument("--beside", type=Path, help="the bin folder of another installed copy, to measure in turns")
parser.add_argument("workloads", nargs="*")
arguments = parser.parse_args()
possible = COMPARABLE if arguments.beside else WORKLOADS
if unknown := set(arguments.workloads) - set(possible):
    parser.error(f"cannot measure {', '.join(sorted(unknown))}. Choose from: {', '.join(possible)}")

print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}, {platform.system()} {platform.machine()}, ", end="")
print(f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}", flush=True)
for name in arguments.workloads or possible:
    measure = importlib.import_module(f"benchmarks.{name}").measure
    if not arguments.beside:
        print(f"\n{name}", flush=True)
        for label, figure in measure().items():
            print(f"  {label:<64} {figure:10.2f}", flush=True)
        continue
    print(f"\n{name:<66} {'this tree':>10} {'the other':>10} {'ratio':>7}", flush=True)
    ours, theirs = in_turns(measure, [BIN, arguments.beside.resolve()])
    for label, figure in ours.items():
        ratio = f"{figure / theirs[label]:.2f}" if theirs[label] else ""
        print(f"  {label:<64} {figure:10.2f} {theirs[label]:10.2f} {ratio:>7}", flush=True)
