from conductor.workspace import trees
from conductor.workspace.git import git


def test_a_trees_entries_are_the_same_whichever_tree_was_read_before(tmp_path):
    git(tmp_path, "init", "--quiet")
    one, two = (git(tmp_path, "hash-object", "-w", "--stdin", feed=text) for text in ("one", "two"))
    empty = git(tmp_path, "mktree")
    listings = [
        {"kept": f"100644 {one}", "gone": f"100644 {one}", "x": f"100644 {one}", "link": f"100644 {two}"},
        {
            "kept": f"100755 {one}",
            "x/in": f"100644 {two}",
            "link": f"120000 {two}",
            "module": f"160000 {'1' * len(one)}",
        },
        {"x": f"100644 {two}"},
    ]
    for listing in listings:
        assert trees.entries_of(tmp_path, trees.edited(tmp_path, empty, listing)) == listing

    git(tmp_path, "prune", "--expire=now")
    listing = {"new": f"100644 {git(tmp_path, 'hash-object', '-w', '--stdin', feed='three')}"}
    assert trees.entries_of(tmp_path, trees.edited(tmp_path, empty, listing)) == listing
