"""Git: the run's branch, the worktrees, and the work saved from them."""
