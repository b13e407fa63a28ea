def test_an_item_that_is_added_after_the_branch_was_cut_is_ticked_too(repo):
    repo.write("conductor.toml", 'name = "plan"\nagent = "w"\nagents.w.command = "touch $CONDUCTOR_SESSION_ID"\n')
    repo.write("TODO.md", "- [ ] Buy flour\n- [ ] Bake\n")
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Plan")
    repo.start(plan="TODO.md")
    repo.write("TODO.md", "- [ ] Buy flour\n- [ ] Bake\n- [ ] Slice\n- [ ] Eat\n")
    repo.start(plan="TODO.md")
    assert repo.landed("TODO.md") == "- [x] Buy flour\n- [x] Bake\n- [x] Slice\n- [x] Eat"
    assert repo.git("show", "conductor/plan^:TODO.md").endswith("- [x] Slice\n- [ ] Eat")
