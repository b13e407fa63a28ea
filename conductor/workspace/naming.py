"""Turns any line of text into part of a ref, or a trailer's value and back."""

import hashlib
import json
import re


def ref_part(text: str) -> str:
    """Short, legal, and distinct even where the file system ignores letter case."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", text):
        return text
    hint = re.sub(r"[^a-z0-9]+", "-", text.lower())[:40].strip("-") or "x"
    return f"{hint}+{hashlib.sha256(text.encode(errors='backslashreplace')).hexdigest()[:12]}"


def trailer(key: str, value: str) -> str:
    plain = value.isprintable() and value == value.strip() and not value.startswith('"')
    return f"Conductor-{key}: {value if plain else json.dumps(value)}\n"


def trailers(message: str) -> dict[str, str]:
    """Conductor's trailers. Only the last paragraph counts, so that a title cannot pose as one."""
    found = dict(re.findall(r"(?m)^Conductor-(\w+): (.*)$", message.rstrip("\n").rpartition("\n\n")[2]))
    return {key: _unquoted(value) for key, value in found.items()}


def _unquoted(value: str) -> str:
    try:
        return str(json.loads(value)) if value.startswith('"') else value
    except ValueError:
        return value
