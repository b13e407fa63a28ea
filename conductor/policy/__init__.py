"""Every decision of the daemon, as pure functions: no I/O, no clock, no asyncio."""
