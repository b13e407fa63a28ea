"""Whether a task costs more in a larger plan. The tasks are no-ops, in chains of ten."""

from benchmarks.timing import commands, median, run_seconds


def chains(count):
    tasks = commands(count, "true")
    return [{**task, "needs": [f"t{number - 1}"] if number % 10 else []} for number, task in enumerate(tasks)]


def measure():
    start_up = median(lambda: run_seconds(chains(1)))
    small = (median(lambda: run_seconds(chains(1000))) - start_up) / 1000
    large = (run_seconds(chains(10_000)) - start_up) / 10_000
    return {
        "a run of one no-op task, s": start_up,
        "a task among 1,000, ms": small * 1000,
        "a task among 10,000, ms": large * 1000,
        "10,000 against 1,000": large / small,
    }
