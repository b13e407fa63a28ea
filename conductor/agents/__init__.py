"""How each agent is started and understood, and what it is told."""
