"""One consultation about a blocked task, as a process of its own."""
