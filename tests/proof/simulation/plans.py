"""Random plans. Each seed turns on only a few features, so that rare pairs of them meet often."""

from pathlib import Path

from conductor.plan.model import Agent, Alternative, Criterion, FixRule, Plan, Settings, Task

STALE_AFTER, TIMEOUT = 60, 200
AGENTS = {
    "claude": Agent(type="claude", provides=("python",), reserve=0.2),
    "codex": Agent(type="codex", jobs=1),
    "script": Agent(command="script"),
    "raw": Agent(command="raw", claims=True),
}
CRITERIA = (Criterion(text="It works."), Criterion(text="It is fast."), Criterion(text="It builds.", check=("build",)))
RULES = (
    FixRule(match="DependencyError", run="install"),
    FixRule(match="ValidationError", fix="Validate."),
    FixRule(match="FileNotFound", type="transient"),
)


def random_plan(rng):
    features = {
        "check": ("test",),
        "check_at": rng.choice(["phase", "end"]),
        "rechecks": rng.choice([0, 2]),
        "prove": True,
        "followups": rng.choice([0, 1]),
        "reviewer": ("script",),
        "advisor": rng.choice([(), ("script",)]),
        "repetiteur": ("script",),
        "fixes": RULES,
        "budget_usd": rng.choice([0.5, 3]),
        "error_budget": rng.choice([2, 6]),
        "strict": True,
        "post_accept": "accept",
        "task_pool": "pool",
        "workspace": "shared",
        "accept": tuple(rng.sample(CRITERIA, rng.randint(1, 3))),
        "critic": rng.choice([(), ("script",), ("script", "codex")]),
    }
    odds = {"accept": 0.4, "critic": 0.4, "check": 0.6, "repetiteur": 0.4, "task_pool": 0.07, "strict": 0.1}
    settings = {
        "name": "simulated",
        "workspace": "worktree",
        "agents": AGENTS,
        "agent": tuple(rng.sample(list(AGENTS), rng.randint(1, 2))),
        "jobs": rng.randint(1, 3),
        "corrections": rng.choice([0, 1, 1, 2, 5]),
        "retries": rng.randint(0, 2),
        "relaunches": rng.randint(0, 2),
        "review_cycles": rng.randint(0, 2),
        "consultations": rng.randint(0, 3),
        "operator_wait": rng.choice([0, 20, 300]),
        "stale_after": STALE_AFTER,
        "timeout": TIMEOUT,
    } | {key: value for key, value in features.items() if rng.random() < odds.get(key, 0.2)}
    tasks = []
    for number in range(rng.randint(1, 4)):
        tasks.append(random_task(rng, f"t{number}", tasks))
    root = Path("/simulated")
    return Plan(root / "plan.yaml", root, "native", Settings(**settings), tuple(tasks), names_agent=rng.random() < 0.5)


def random_task(rng, task_id, earlier):
    phase = max([rng.choice([None, None, 1, 2]) or 0, *(task.phase or 0 for task in earlier)]) or None
    features = {
        "needs": tuple(task.id for task in earlier if rng.random() < 0.6),
        "phase": phase,
        "check": ("own test",),
        "files": ("shared.txt",),
        "optional": True,
        "once": True,
        "expect_red": True,
        "alternatives": (Alternative(run="another way"),),
    }
    kind = rng.choice(["prompt", "prompt", "prompt", "run", "run", "external"])
    work = {"run": "work"} if kind == "run" else {"prompt": "work", "external": kind == "external"}
    if kind == "prompt" and rng.random() < 0.1:
        work["requires"] = (rng.choice(["python", "cobol"]),)
    odds = {"needs": 0.5, "check": 0.5, "phase": 0.5}
    return Task(
        id=task_id, **work, **{key: each for key, each in features.items() if rng.random() < odds.get(key, 0.13)}
    )
