"""The entry point. It imports nothing heavy, so that it is in charge from the first moment."""

import atexit
import gc
import sys


def run() -> None:
    # Collecting garbage while modules load, and again as they are torn down, would take a fifth of a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        from conductor.cli.main import main

        main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    run()
