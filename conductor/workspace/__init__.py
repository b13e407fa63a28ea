"""Git: the run's branch, the workspaces, and the work saved from them."""
