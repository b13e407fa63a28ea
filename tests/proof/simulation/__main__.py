"""Simulates many runs and lists the seeds that break an invariant, or tells the story of one seed."""

import argparse
import gc
import sys
import time

from tests.proof.simulation.night import simulate

parser = argparse.ArgumentParser(prog="scripts/simulate", description=__doc__)
parser.add_argument("--seeds", type=int, default=100_000, help="how many (default: %(default)s)")
parser.add_argument("--first", type=int, default=0, help="the seed to begin with")
parser.add_argument("--minutes", type=float, default=float("inf"), help="stop after this long")
parser.add_argument("--replay", type=int, metavar="SEED", help="print all that happens with this seed")
args = parser.parse_args()

if args.replay is not None:
    sys.exit("\n".join(simulate(args.replay, narrate=print)) or 0)
gc.freeze()
began, tried, failed = time.monotonic(), 0, 0
while tried < args.seeds and time.monotonic() - began < 60 * args.minutes:
    if found := simulate(args.first + tried):
        failed += 1
        print(f"seed {args.first + tried}: {found[0]}", flush=True)
    tried += 1
print(f"{tried} seeds, {failed} failed, {time.process_time():.0f} s of CPU")
sys.exit(bool(failed))
