"""Sends the notice on standard input to the Apprise URL in CONDUCTOR_URL. The daemon runs this as a notifier."""

import json
import os
import sys


def main() -> int:
    import apprise

    notice = json.load(sys.stdin)
    title = f"Conductor, {notice['run']}: {notice['event'].replace('_', ' ')}"
    sender = apprise.Apprise()
    return 0 if sender.add(os.environ["CONDUCTOR_URL"]) and sender.notify(notice["message"], title) else 1


if __name__ == "__main__":
    sys.exit(main())
