"""The entry point. It imports nothing heavy, so that it is in charge from the first moment."""

import atexit
import gc
import os
import sys


def run() -> None:
    # Collecting garbage while modules load, and again as they are torn down, would take a fifth of a short command.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # it was closed, and the next file to be opened would take its number
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    try:
        from conductor.cli.main import main

        main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    run()
