"""Runs the workloads that are named, or all, and prints their figures. docs/benchmarks.md says what they mean."""

import importlib
import os
import platform
import sqlite3
import sys

WORKLOADS = ("throughput", "reactions", "landing", "crowd", "scale", "reading", "status", "cluster")

if unknown := set(sys.argv[1:]) - set(WORKLOADS):
    sys.exit(f"There is no workload {', '.join(sorted(unknown))}. Choose from: {', '.join(WORKLOADS)}")
print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}, {platform.system()} {platform.machine()}, ", end="")
print(f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}", flush=True)
for name in sys.argv[1:] or WORKLOADS:
    print(f"\n{name}", flush=True)
    for label, figure in importlib.import_module(f"benchmarks.{name}").measure().items():
        print(f"  {label:<64} {figure:10.2f}", flush=True)
