def start_under(project, limit):
    project.plan(*({"id": f"t{number}", "run": f"touch {number}"} for number in range(8)), workspace="worktree", jobs=8)
    return project.run("sh", "-c", f"ulimit {limit} 24; conductor start plan.yaml")


def test_a_low_soft_limit_is_raised(repo):
    done = start_under(repo, "-Sn")
    assert (done.returncode, len(repo.landings()), repo.sql("SELECT * FROM failures")) == (0, 8, [])


def test_a_low_hard_limit_is_refused_with_the_cure(repo):
    done = start_under(repo, "-n")
    assert done.returncode == 2
    assert done.stderr == "A run needs more than 24 open files. Start it where `ulimit -n` allows 128.\n"
