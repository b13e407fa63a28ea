"""Picks the parser for a file, and loads only that one."""

from conductor.plan.problems import Problems
from conductor.plan.syntax import Document


def parse(text: str, suffix: str, source: str, problems: Problems) -> Document:
    """Raises PlanError for text that cannot be parsed. Lesser problems go to `problems`."""
    if suffix == ".json":
        from conductor.plan.syntax.json import parse_json

        return parse_json(text, source, problems)
    if suffix == ".toml":
        from conductor.plan.syntax.toml import parse_toml

        return parse_toml(text, source, problems)
    from conductor.plan.syntax.yaml import parse_yaml

    return parse_yaml(text, source, problems)
