"""Agents that speak the Agent Client Protocol.

The session's command is `client`, which holds the agent's pipes for one turn and prints a log of it. `adapter` reads
that log as other adapters read their programs' events. So the daemon never loads the protocol's package, and a turn
outlives the daemon.
"""
