"""GitHub and Gitea: pull requests, what people and CI say on them, and issues. See docs/forges.md."""
