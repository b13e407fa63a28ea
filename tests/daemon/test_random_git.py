"""Whatever sessions do with git, the user's repository stays as it was, and each task lands exactly its own files."""

import os
import random

import pytest

from tests.harness import agent

SEEDS = range(int(os.environ.get("CONDUCTOR_GIT_SEEDS", "2")))
TASKS = [f"t{number}" for number in range(6)]
# $T is the task's id. Any of these may fail.
MOVES = [
    "git stash; git stash pop",
    "git stash pop",
    "git stash clear",
    "echo $T > draft; git add draft; git stash push draft; rm -f draft",
    "git config user.email $T@example.com",
    "git config --unset user.signingkey; git config core.hooksPath /nowhere",
    "git remote add $T /nowhere; git remote remove origin",
    "git branch -D feature",
    "git branch -f feature HEAD",
    "git branch -M main $T",
    "git update-ref -d refs/heads/conductor/plan",
    "git tag $T; git tag -f v1; git tag -d v2",
    "git notes add -f -m $T",
    "git checkout conductor/plan",
    "git checkout -b $T",
    "git checkout --orphan orphan-$T",
    "git commit --allow-empty -m $T",
    "git commit --amend --allow-empty -m $T",
    "git reset --soft main",
    "git clean -xfd",
    "git worktree add --detach $OUT/extra-$$; git worktree prune",
    "git gc --prune=now",
    "git pack-refs --all; git repack -ad",
    'hook=$(git rev-parse --git-path hooks)/pre-commit; echo "exit 0" > "$hook"',
    'echo unseen >> "$(git rev-parse --git-path info/exclude)"',
    "git update-index --assume-unchanged README",
    "git lfs install --local",
]
# These take the files back to an older commit. HEAD's log tells that from a task that deletes what others landed.
TRAVELS = ["git checkout main", "git checkout feature", "git reset --hard main"]
# So these, which erase that log or contradict it, come before any travel.
ERASURES = [
    "rm -rf .git; git init",
    "git reflog expire --expire=now --all",
    "git reset --soft $(git -C $CONDUCTOR_ROOT rev-parse conductor/plan)",
]
ENDINGS = ["true", "git add -A", "git add -A; git commit -m $T", "git add -A; git commit --amend -m $T"]
USERS_OWN = """git for-each-ref | grep -v conductor/; git stash list; git worktree list; git diff --cached; git diff
               cat .git/HEAD .git/config .git/info/exclude; cksum .git/index .git/hooks/*; git fsck --no-dangling"""


def mischief(chance):
    moves = chance.choices(MOVES + ERASURES, k=3) + chance.choices(MOVES + TRAVELS * 3, k=4)
    if any(move.startswith("echo $T > draft") for move in moves):  # its own stash, once popped, would be its work
        moves = [move for move in moves if "pop" not in move]
    return "T=$CONDUCTOR_TASK_ID\n" + "".join(f"{{ {move}; }} > /dev/null 2>&1\n" for move in moves)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_session_reaches_the_users_repository(repo, seed):
    chance = random.Random(seed)
    preparation = """git branch feature; git tag v1; git tag -am two v2; git remote add origin /elsewhere
                     echo draft > README; git stash -q; echo staged > staged; git add staged; echo loose >> README"""
    assert repo.run("sh", "-ec", preparation).returncode == 0
    for task in TASKS:
        ending = chance.choice(ENDINGS)
        (repo.out / task).write_text(f"{mischief(chance)}mkdir $T; echo $T | tee $T/one $T.txt\n{ending}\ntrue\n")
    (repo.out / "check").write_text(mischief(chance) + "true\n")
    (repo.out / "setup").write_text("git config my.key setup; git tag -f setup; git stash clear\n")
    tasks = [{"id": task, "prompt": "Work.", "needs": TASKS[:1] if task == TASKS[-1] else []} for task in TASKS]
    worker = {"agents": {"w": agent('sh "$OUT/$CONDUCTOR_TASK_ID"')}, "agent": "w", "jobs": 3}
    repo.plan(*tasks, setup='sh "$OUT/setup"', check='sh "$OUT/check"', **worker)
    before = repo.run("sh", "-c", USERS_OWN)

    repo.start()

    after = repo.run("sh", "-c", USERS_OWN)
    assert (after.stdout, after.stderr) == (before.stdout, before.stderr)
    commits = repo.git("rev-list", "--reverse", "main..conductor/plan").split()
    landed = [repo.git("diff-tree", "-r", "--name-status", f"{commit}^", commit).split() for commit in commits]
    assert dict(zip(repo.landings(), landed, strict=True)) == {t: ["A", f"{t}.txt", "A", f"{t}/one"] for t in TASKS}
    assert repo.column("SELECT name FROM failures") == []
