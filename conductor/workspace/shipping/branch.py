"""A branch that `ship` makes, and the messages of its commits.

refs/conductor/<name>/shipped/<branch>   a note, whose parents are the commit last shipped and the one that it replaced
refs/conductor/<name>/shipments/<tip>    a note on that commit: the paths that it has from each of the run's commits
"""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence

from conductor.refusal import Refusal
from conductor.workspace import trees
from conductor.workspace.git import fields, git, is_valid_ref, list_refs
from conductor.workspace.naming import ref_part, trailer, trailers
from conductor.workspace.repository import Repository
from conductor.workspace.shipping.pieces import Draft, Entry

_OTHER_NAME = "Choose another name with --branch"


class ShipBranch:
    def __init__(self, repository: Repository, name: str) -> None:
        self._repository = repository
        self._root = repository.root
        self.name = name
        self.ref = f"refs/heads/{name}"
        self._note_ref = f"{repository.namespace}/shipped/{ref_part(name)}"

    def last_shipped(self) -> str | None:
        """The branch's tip, if that is as `ship` left it."""
        note, tip = self._repository.target(self._note_ref), self._repository.target(self.ref)
        return tip if note and tip in git(self._root, "rev-parse", f"{note}^@").split() else None

    def require_free(self) -> str:
        """Returns the commit that would be replaced, if there is one."""
        name = self.name
        if not is_valid_ref(self.ref) or name.startswith("-") or name in ("HEAD", "@"):
            raise Refusal(f"Git does not allow a branch named {name!r}. {_OTHER_NAME}.")
        if name.partition("/")[0].lower() == "conductor":
            raise Refusal(f"The names under conductor/ are for runs' own branches. {_OTHER_NAME}.")
        for ref in list_refs(self._root, "refs/heads"):
            if ref.startswith(f"{self.ref}/") or self.ref.startswith(f"{ref}/"):
                other = ref.removeprefix("refs/heads/")
                raise Refusal(f"Git cannot have a branch {name} beside the branch {other}. {_OTHER_NAME}.")
        shipped = self.last_shipped()
        if not shipped and self._repository.target(self.ref):
            was_shipped = self._repository.target(self._note_ref)
            why = "has been changed since it was shipped" if was_shipped else "exists, and this run did not ship it"
            raise Refusal(f"The branch {name} {why}, so it is not replaced. {_OTHER_NAME}, or rename that one.")
        if where := self._repository.checked_out_at(self.ref):
            raise Refusal(f"The branch {name} is checked out in {where}. Switch to another branch there first.")
        return shipped or ""

    def make(self, onto: str, drafts: Sequence[Draft], message_of: Callable[[Draft], str]) -> tuple[str, ...]:
        """Returns the commits. The branch gets all of them in one step, or none."""
        commits = [onto]
        for draft in drafts:
            author = self._author_of(draft.entry)
            commits.append(trees.commit_as_user(self._root, draft.tree, message_of(draft), commits[-1], env=author))
        tip, replaced = commits[-1], self.require_free()
        # The note comes first and names both, so that after a crash the branch is known for ours at either.
        note = trees.commit_tree(self._root, tip, f"Shipped as {self.name}", *filter(None, (tip, replaced)))
        contents = trees.commit_tree(self._root, tip, json.dumps(_contents_of(drafts)), tip)
        self._repository.update_refs({self._note_ref: note, f"{self._repository.namespace}/shipments/{tip}": contents})
        self._repository.update_refs({self.ref: tip}, expecting=replaced)
        return tuple(commits[1:])

    def _author_of(self, entry: Entry) -> dict[str, str]:
        said = git(self._root, "log", "-1", "--format=%an%x00%ae%x00@%ad", "--date=raw", entry.commit, "--")
        keys = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE")
        return {key: value for key, value in zip(keys, said.split("\0"), strict=True) if value}


def _contents_of(drafts: Sequence[Draft]) -> dict[str, list[str]]:
    contents: defaultdict[str, list[str]] = defaultdict(list)
    for piece in (piece for draft in drafts for piece in draft.pieces):
        contents[piece.entry.commit] += piece.paths
    return contents


def earlier_shipments(repository: Repository) -> dict[str, dict[str, list[str]]]:
    """By the tip of each: the paths that it has from each of the run's commits."""
    shape = "--format=%(parent) %(contents)%00"
    notes = fields(git(repository.root, "for-each-ref", shape, f"{repository.namespace}/shipments"))
    return {tip: json.loads(contents) for tip, contents in (note.split(maxsplit=1) for note in notes)}


def message_of(repository: Repository, draft: Draft) -> str:
    """It has no `Conductor-Run`, so that once it is merged no run takes it for a landing of its own."""
    own, *folded = draft.entries
    if not own.task_id:
        return _message(repository, own) + "\n"
    texts = [_words(repository, entry) for entry in (own, *(each for each in folded if not each.merged))]
    others = dict.fromkeys(entry.task_id for entry in folded if entry.task_id not in ("", own.task_id))
    lines = [trailer("Task", own.task_id), *(trailer("Folded", task_id) for task_id in others)]
    lines += [trailer("Note", draft.note)] if draft.note else []
    return "\n\n".join([*dict.fromkeys(texts), "".join(lines)])


def _words(repository: Repository, entry: Entry) -> str:
    """A landing's message, less Conductor's trailers."""
    message = _message(repository, entry)
    words, _, last = message.rpartition("\n\n")
    if not trailers(message):
        return message
    kept = [line for line in last.split("\n") if not line.startswith("Conductor-")]
    return "\n\n".join(filter(None, (words, "\n".join(kept))))


def _message(repository: Repository, entry: Entry) -> str:
    return git(repository.root, "log", "-1", "--format=%B", entry.commit, "--").rstrip("\n")
