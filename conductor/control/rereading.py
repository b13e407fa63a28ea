"""Reading a plan's file again, for a run that has begun."""

from conductor.plan.loading import Options, load_plan
from conductor.plan.model import Plan
from conductor.plan.problems import Prose
from conductor.refusal import Refusal


def reread(plan: Plan, options: Options) -> Plan:
    """Prose that has changed is refused, since nobody has seen its new tasks."""
    try:
        again = load_plan(plan.path, plan.root, options)
    except Prose as prose:
        from conductor.copyist import copy_plan

        again = copy_plan(plan.path, plan.root, options, prose, may_ask=False)
    if again.settings.name != plan.settings.name:
        raise Refusal(f"The plan's name is now {again.settings.name}, which would make it another run. Put it back.")
    return again
