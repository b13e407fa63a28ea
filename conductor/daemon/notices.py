"""What a start tells the user about the plan's agents and budgets."""

from conductor.agents.registry import adapter_for
from conductor.plan.model import Plan
from conductor.policy import acceptance, agents, examination


def notices(plan: Plan) -> list[str]:
    settings, said = plan.settings, list(plan.notes)
    critics = acceptance.critics_of(settings)
    if names := examination.agents_of(settings, plan.tasks):
        rights = "A musician may edit its workspace and run commands without asking, and cannot git push"
        if len(agents.built_in(names, settings)) == len(names):  # nothing keeps a `command` agent from writing
            rights += "; helper roles only read" + (", but for the critic" if critics else "")
        said.append(f"agents: {', '.join(names)}. {rights}")
    if not critics and any(not criterion.check for criterion in settings.accept):
        said.append("there is no critic, so criteria that have no `check` will not be judged; set `critic`")
    unpriced = [name for name in names if not adapter_for(settings.agent_named(name)).prices]
    if unpriced and settings.budget_usd is not None:
        said.append(f"{', '.join(unpriced)} reports no price, so budget_usd cannot bound it; use budget_tokens")
    if agents.built_in(names, settings) and settings.budget_usd is None and settings.budget_tokens is None:
        said.append("no budget is set, so nothing bounds what the agents spend; set budget_usd or budget_tokens")
    return said
