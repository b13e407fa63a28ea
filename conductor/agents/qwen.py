"""Qwen Code."""

from conductor.agents.acp.adapter import Acp
from conductor.plan.model import Agent


class Qwen(Acp):
    name = "qwen"
    package = "@qwen-code/qwen-code@0.24.4"
    login = "Run `qwen` and choose a provider with /auth."

    def command(self, agent: Agent) -> list[str]:
        # In this mode it asks the client before it writes. In its own default, a second model call decides.
        argv = ["qwen", "--acp", "--approval-mode", "default"]
        argv += ["--exclude-tools", "ask_user_question,enter_plan_mode"]  # both wait for a person
        if agent.model:
            argv += ["--model", agent.model]
        return [*argv, *agent.args]
