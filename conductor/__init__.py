"""The daemon that runs a plan, and the `conductor` command."""
