"""The `rulings` table, and what else the policy needs in order to weigh the goal."""

import json
import sqlite3

from conductor.policy.acceptance import GoalFacts
from conductor.policy.facts import RunFacts
from conductor.policy.rulings import Ruling
from conductor.store import plans
from conductor.store.queries import rulings
from conductor.words import storable


def record(db: sqlite3.Connection, ruling: Ruling) -> None:
    db.execute(
        """INSERT INTO rulings (terms, tree, verdict, evidence, start)
           VALUES (:terms, :tree, :verdict, :evidence, :start)""",
        {**vars(ruling), "evidence": storable(ruling.evidence)},
    )


def goal_facts(db: sqlite3.Connection, run: RunFacts) -> GoalFacts:
    skipped = "SELECT task_id FROM orchestration_tasks WHERE state = 'skipped' AND skip_reason = 'operator'"
    wished = """SELECT definition FROM definitions JOIN orchestration_tasks USING (task_id)
                 WHERE added_by NOT IN ('', 'sync', 'followup', 'repair', 'repetiteur', 'pool') AND state = 'complete'
                 ORDER BY position"""
    return GoalFacts(
        rulings.shared_tree(db) if run.shared else run.memory.gated_tree,
        rulings.every(db),
        plans.ids(db),
        [task_id for (task_id,) in db.execute(skipped)],
        [json.loads(definition).get("prompt", "") for (definition,) in db.execute(wished)],
    )
