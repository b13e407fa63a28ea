"""The one way to tell a user that something cannot be done."""


class Refusal(Exception):
    """Says what is wrong, where, and what to do about it. A command prints it and exits with `status`."""

    status = 2
