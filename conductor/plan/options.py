"""What the command line says about reading a plan."""

from conductor.value import Value


class Options(Value):
    """The flags that decide how a plan is read."""

    overrides: tuple[str, ...] = ()  # the key=value words of `--set`
    format: str | None = None
    tag: str | None = None
    group: str | None = None

    def overlaid(self, newer: "Options") -> "Options":
        overrides = (*(word for word in self.overrides if word not in newer.overrides), *newer.overrides)
        return Options(overrides, newer.format or self.format, newer.tag or self.tag, newer.group or self.group)
