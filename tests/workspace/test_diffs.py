from conductor.workspace import diffs
from tests.workspace.scratch import sh


def diff_of(root, script, room):
    sh(root, f"{script}; git add -A; git commit -qm Change")
    return diffs.fitted(root, "HEAD^", "HEAD", room)


def test_a_long_file_crowds_out_no_other_and_generated_ones_are_cut_first(root):
    diff = diff_of(root, "seq 5000 > a.lock; seq 5000 > b.py; seq 5000 > c.py; echo last > z.py", 3000)
    assert diff.files == ("b.py (+5000 -0)", "c.py (+5000 -0)", "z.py (+1 -0)", "a.lock (+5000 -0)")
    assert len(diff.shown) <= 3000 and diff.shown.count("\n+100\n") == 2 and "+last" in diff.shown
    assert "a.lock" not in diff.shown and diff.whole.count("\n+5000\n") == 3


def test_moves_links_binaries_and_quoted_diffs_are_each_one_file(root):
    diff_of(root, "seq 50 > old; echo x > link; echo hello > README", 0)
    script = r"mv old 'né w'; ln -sf README link; printf '\0' > bin; echo 'diff --git a/x b/x' > quote; chmod +x README"
    diff = diff_of(root, script, 60_000)
    sizes = ["README (+0 -0)", "bin (binary)", "link (+1 -1)", "né w (+0 -0, moved from old)", "quote (+1 -0)"]
    assert (list(diff.files), diff.whole) == (sizes, "")
