def test_escape_sequences_in_a_title_do_not_reach_the_commit(repo):
    title = "\x1b[31mAdd\x1b[0m \x1b]0;window\x07a \u202efile"
    repo.plan({"id": "a", "title": title, "run": "touch a"}, workspace="worktree", commit_message="{title}")
    repo.start()
    assert repo.git("log", "-1", "--format=%s", "conductor/plan") == "Add a file"
