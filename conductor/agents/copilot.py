"""GitHub Copilot CLI."""

from conductor.agents.acp.adapter import Acp
from conductor.plan.model import Agent


class Copilot(Acp):
    name = "copilot"
    package = "@github/copilot@1.0.102"
    login = "Run `copilot login`, or set COPILOT_GITHUB_TOKEN."
    notices = "(Info|Warning): "

    def command(self, agent: Agent) -> list[str]:
        # Its built-in servers act on GitHub with the user's login, which would be a way round the ban on pushing.
        argv = ["copilot", "--acp", "--no-auto-update", "--no-ask-user", "--disable-builtin-mcps"]
        if agent.model:
            argv += ["--model", agent.model]
        return [*argv, *agent.args]

    def payer(self) -> str:
        if self.env.get("COPILOT_PROVIDER_BASE_URL"):
            return "the provider in COPILOT_PROVIDER_BASE_URL"
        return "your Copilot subscription"
