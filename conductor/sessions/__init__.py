"""How a command becomes a session, and the host that runs it on this machine."""
