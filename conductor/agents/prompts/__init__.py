"""What agents are told. Each prompt stands alone: it holds its evidence, and says what to answer."""

from conductor.agents.prompts.brief import Brief, Predecessor
from conductor.agents.prompts.layout import again, bullets, document, fenced, section
from conductor.agents.prompts.musicians import musician, resumed
from conductor.agents.prompts.roles import advisor, last_words, mender, repetiteur, reviewer, what_failed
from conductor.agents.prompts.work import change, for_helper

__all__ = [
    "Brief",
    "Predecessor",
    "advisor",
    "again",
    "bullets",
    "change",
    "document",
    "fenced",
    "for_helper",
    "last_words",
    "mender",
    "musician",
    "repetiteur",
    "resumed",
    "reviewer",
    "section",
    "what_failed",
]  # fmt: skip
