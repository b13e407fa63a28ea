"""A request to ship, with all that its errands have reported so far."""

import json
from collections.abc import Mapping
from dataclasses import field

from conductor.policy.events import Request, Traced
from conductor.policy.facts import CheckResult, RunFacts
from conductor.policy.shipping.selection import Layout, Selection, arrange
from conductor.refusal import Refusal
from conductor.value import Value
from conductor.workspace.shipping.pieces import Draft, Recipe

ACTION = "ship"


class Shipment(Value):
    request: Request
    branch: str
    base: str = ""  # empty for the run's own
    without: tuple[str, ...] = ()
    selector: tuple[str, ...] = ()  # the flags that pick this run, for the commands in a cure
    traced: Traced | None = None
    selection: Selection = field(default_factory=Selection)
    layout: Layout = field(default_factory=Layout)
    untried: Mapping[str, tuple[Layout, ...]] = field(default_factory=dict)  # for each entry whose commit has failed
    drafts: tuple[Draft, ...] = ()
    results: tuple[CheckResult, ...] = ()

    def recipe(self) -> Recipe:
        assert self.traced
        return arrange(self.traced.history, self.traced.tasks, self.selection, self.layout)


def new_shipment(asked: Request, run: RunFacts) -> Shipment:
    """Raises Refusal."""
    if run.shared:
        raise Refusal("nothing lands in the shared workspace, so there is nothing to ship; commit the files yourself")
    if not run.memory.prepared:
        raise Refusal("nothing has landed yet, so there is nothing to ship")
    try:
        options = {key: value for key, value in json.loads(asked.options or "{}").items() if value is not None}
    except (ValueError, AttributeError):
        options = {"": ""}
    branch, base = options.pop("branch", f"ship/{run.settings.name}"), options.pop("base", "")
    without, selector = options.pop("without", []), options.pop("selector", [])
    texts = [branch, base, *without, *selector] if isinstance(without, list) and isinstance(selector, list) else [None]
    if options or not all(isinstance(text, str) and "\0" not in text for text in texts):
        raise Refusal(
            "`options` must be a JSON object, with no keys but branch, base and the lists without and selector"
        )
    return Shipment(asked, branch, base, tuple(dict.fromkeys(without)), tuple(selector))
