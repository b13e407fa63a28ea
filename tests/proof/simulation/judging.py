"""The invariants that need to know what really happened, as only the simulated world does."""


def verified_agrees(world):
    """A commit's trailer, its row and the report all say the same of it, and the checks that ran bear that out."""
    passed, on_branch = world.evidence.passed, {commit.id: number for number, commit in enumerate(world.branch)}
    for task_id, commit_id, note in world.db.execute(
        "SELECT task_id, commit_id, note FROM landings WHERE state <> 'recorded' AND commit_id <> ''"
    ):
        commit, whose = world.commits[commit_id], "plan" if world.plan.settings.check else task_id
        if commit_id not in on_branch or commit.note != note:
            yield f"the row of {commit_id} says {note!r}, and the branch does not"
        if not commit.note and (whose, commit.tree) not in passed:
            yield f"{commit_id} has no note, but its check never passed"
    in_doubt = """SELECT commit_id FROM landings JOIN orchestration_tasks AS task USING (task_id)
                   WHERE landings.state = 'recorded' AND landings.move_id <> task.move_id"""
    yield from (f"{commit_id} was recorded, and then forgotten" for (commit_id,) in world.db.execute(in_doubt))
    reported = "SELECT task_id, landing, verified FROM task_overview WHERE state = 'complete'"
    for task_id, commit_id, verified in world.db.execute(reported):
        trees = [commit.tree for commit in world.branch[on_branch[commit_id] :]] if commit_id else ["root"]
        covered = (task_id, trees[0]) in passed or any(("plan", tree) in passed for tree in trees)
        if verified and not covered:
            yield f"{task_id} is reported as verified, but no check has covered it"
        if not verified and commit_id and not world.commits[commit_id].note:
            yield f"{task_id} is reported as unverified, but its commit has no note"


def blames_fairly(world):
    """A check's failure costs a task something only once every experiment that could clear it has been made."""
    settings = world.plan.settings
    blamed = "SELECT task_id, evidence FROM failures WHERE name = 'CheckFailed' AND task_id <> 'task-00'"
    for task_id, evidence in world.db.execute(blamed).fetchall():
        tree = evidence.partition("\n")[0]
        runs = "SELECT id, owner, passed FROM checks WHERE task_id = ? AND tree = ? ORDER BY id"
        failed = [row for row in world.db.execute(runs, (task_id, tree)) if not row["passed"]]
        if len(failed) <= settings.rechecks:
            yield f"{task_id} was blamed after {len(failed)} failures on {tree}"
        elif settings.rechecks and failed[-1]["owner"] is None and settings.workspace == "worktree":
            control = "SELECT 1 FROM checks WHERE task_id = ? AND owner IS NULL AND passed AND id > ?"
            if not world.db.execute(control, (task_id, failed[0]["id"])).fetchall():
                yield f"{task_id} was blamed, though the plan's check has not passed on any tree since"


def proves_from_scratch(world):
    settings = world.plan.settings
    if world.evidence.status == 0 and settings.check:
        shared, tip = settings.workspace == "shared", world.branch[-1].tree
        fresh = world.db.execute("SELECT 1 FROM checks WHERE tree = ? AND owner IS NULL AND passed AND fresh", (tip,))
        if ("plan", "root" if shared else tip) not in world.evidence.passed or not (shared or fresh.fetchall()):
            yield "the run ended well, but the plan's check never passed from scratch on the tip"


def keeps_secrets_out(world):
    """A piece of work with a `$` holds one. And no finding shows for work that never reached the branch."""
    yield from (f"{commit.id} holds a secret" for commit in world.branch if "$" in commit.tree)
    landed = {commit.task_id for commit in world.branch}
    for (task_id,) in world.db.execute("SELECT task_id FROM findings WHERE kind = 'ignored' AND state = 'stands'"):
        if task_id not in landed:
            yield f"{task_id} has a finding about work that has not landed"
