"""Writes one line a second, and carries on from the lines that are already there."""

import time
from pathlib import Path

TEMPI = {"grave": 35, "largo": 50, "adagio": 70, "andante": 90, "moderato": 110, "allegro": 135, "vivace": 165}
TEMPI["presto"] = 185

table = Path("tempo.csv")
done = len(table.read_text().splitlines()) if table.exists() else 0
for name, beats in list(TEMPI.items())[done:]:
    time.sleep(1)
    with table.open("a") as file:
        print(f"{name},{beats},{60 / beats:.2f}", file=file)
    print(name, flush=True)
