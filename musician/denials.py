"""A write that the fence refuses looks like any other lack of permission, so failures say what the cure would be."""

import re

CONFINED = "CONDUCTOR_CONFINED"  # a variable that is set inside the fence
DENIED = "If Conductor's fence refused a write, add that path to `writable` in the plan"
_DENIAL = r"(?i)permission denied|operation not permitted|read-?only (file system|database)|\b(EACCES|EPERM|EROFS)\b"


def looks_denied(output: str) -> bool:
    return bool(re.search(_DENIAL, output))
