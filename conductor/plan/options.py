"""What the command line says about reading a plan."""

from conductor.value import Value


class Options(Value):
    """The flags that decide how a plan is read."""

    overrides: tuple[str, ...] = ()  # the key=value words of `--set`
    format: str | None = None
    tag: str | None = None
    group: str | None = None
