"""A forge, or the remote behind it, did not do what was asked."""

from conductor.forge.records import Trouble
from conductor.refusal import Refusal


class ForgeError(Refusal):
    def __init__(self, problem: str, trouble: Trouble = "refused", *, code: int = 0, wait: float = 0) -> None:
        super().__init__(problem)
        self.trouble = trouble
        self.code = code  # of HTTP
        self.wait = wait  # seconds that the forge asked for
