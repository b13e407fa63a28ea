"""Copies of the tasks that the operator has added, each the message of a commit under the run's refs."""

import json
import time
from collections.abc import Mapping
from typing import Any

from conductor.plan.added import Added
from conductor.workspace import trees
from conductor.workspace.git import fields, git
from conductor.workspace.naming import ref_part
from conductor.workspace.repository import Repository


def keep(repository: Repository, keys: Mapping[str, Any], added: Added) -> None:
    marker = repository.target(repository.marker_ref)
    message = json.dumps({"run": marker, "time": time.time(), "task": keys, "added": vars(added)})
    commit = trees.commit_tree(repository.root, git(repository.root, "mktree"), message)
    repository.update_refs({f"{repository.namespace}/added/{ref_part(keys['id'])}": commit})


def kept(repository: Repository) -> list[tuple[dict[str, Any], Added]]:
    """Each task's keys, oldest first. Those of an earlier run of the same name are left out."""
    marker = repository.target(repository.marker_ref)
    listing = git(repository.root, "for-each-ref", "--format=%(contents)%00", f"{repository.namespace}/added")
    copies = sorted(map(json.loads, fields(listing)), key=lambda copy: copy["time"])
    return [(copy["task"], Added(**copy["added"])) for copy in copies if copy["run"] == marker]
