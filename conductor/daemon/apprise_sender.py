"""Sends the notice on standard input to the Apprise URL in CONDUCTOR_URL. The daemon runs this as a notifier."""

import json
import os
import sys
from collections.abc import Mapping
from typing import Any

import apprise


def send(url: str, notice: Mapping[str, Any]) -> bool:
    service = apprise.Apprise.instantiate(url)
    if not service:
        return False
    # By default Apprise sends a message whole, and a service refuses one that is past its limit.
    if service.overflow_mode == apprise.OverflowMode.UPSTREAM:
        service.overflow_mode = apprise.OverflowMode.SPLIT
    title = f"Conductor, {notice['run']}: {notice['event'].replace('_', ' ')}"
    # Unless it is declared as text, a service that takes HTML reads `<module>` as a tag, and refuses the message.
    return bool(apprise.Apprise(service).notify(notice["message"], title, body_format=apprise.NotifyFormat.TEXT))


if __name__ == "__main__":
    sys.exit(0 if send(os.environ["CONDUCTOR_URL"], json.load(sys.stdin)) else 1)
