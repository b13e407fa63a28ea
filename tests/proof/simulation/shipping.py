"""Stand-ins for a shipment's work with git. The base never moves, and any change may conflict."""

from conductor.policy import errands, events
from conductor.store import checks, plans, shipments
from conductor.workspace.shipping.pieces import Clash, Draft, Entry, History


def carry_out(world, step):
    match step:
        case errands.Trace():
            return _trace(world)
        case errands.Assemble():
            return _assemble(world, step)
        case errands.MakeBranch():
            return _make_branch(world, step)


def _trace(world):
    known, base, tip, entries = plans.known(world.db), world.branch[0], world.branch[-1], []
    for parent, commit in zip(world.branch, world.branch[1:], strict=False):
        paths = tuple(sorted(_work_in(parent) ^ _work_in(commit)))
        added = {"added": known[commit.task_id].added} if commit.task_id in known else {}
        entries.append(Entry(commit.id, parent.id, paths, "A subject", commit.task_id, commit.note, **added))
    history = History("main", base.id, base.tree, tip.id, tip.tree, tuple(entries))
    return events.Traced(history, plans.tasks(world.db), shipments.unfinished(world.db))


def _assemble(world, order):
    layers, drafts, work = [], [], _work_in(world.branch[0])
    for piece in order.recipe:
        if world.goes_wrong(0.1):
            return events.Assembled(Clash(piece.entry, piece.paths))
        host = next((layer for layer in layers if layer[0].entry.commit in piece.into), None)
        host.append(piece) if host else layers.append([piece])
    for layer in layers:
        work = work.union(*(piece.paths for piece in layer))
        commit = world.commit(",".join(sorted(work)))
        drafts.append(Draft(commit.id, commit.tree, tuple(layer)))
    passes = [result for draft in drafts for result in checks.passes_on(world.db, draft.tree, own=True)]
    return events.Assembled(tuple(drafts), tuple(passes))


def _make_branch(world, order):
    for draft in order.drafts:
        must_pass = not draft.note or (draft is order.drafts[-1] and world.plan.settings.check)
        assert not must_pass or ("plan", draft.tree) in world.evidence.passed, "lands_verified: shipped unchecked"
    world.say("ships", *(draft.entry.name for draft in order.drafts))
    return events.BranchMade(tuple(draft.commit for draft in order.drafts))


def _work_in(commit):
    return set(commit.tree.split(","))
