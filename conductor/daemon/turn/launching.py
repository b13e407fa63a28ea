"""Gives a musician its workspace, its conversation and its row in `sessions`, before its process is spawned."""

import sqlite3
from dataclasses import replace

from conductor.daemon.turn.mail import Errand, Performance
from conductor.plan.model import Plan
from conductor.policy import messages
from conductor.policy.errands import Offer
from conductor.policy.facts import RunFacts, Session
from conductor.store import (
    additions,
    briefs,
    journal,
    schedule,
    sessions,
    tasks,
)
from conductor.store.files import RunFiles
from musician.spec import PROMPT
from musician.states import CONDUCTOR, State

_KEPT_WORKTREES = 20  # of skipped tasks


class Launching:
    def __init__(self, db: sqlite3.Connection, task_id: str, agent: str | None) -> None:
        found = tasks.facts(db, task_id)
        assert found
        self.task = found[0]
        self._db = db
        self._id = task_id
        self._agent = agent
        self._inherited = self._inheritance()

    def workspace(self, plan: Plan, files: RunFiles) -> str:
        if plan.settings.workspace == "shared":
            return str(plan.root)
        if self._inherited:
            return self._inherited[1]
        own = tasks.workspace_of(self._db, self._id)
        return own or schedule.free_worktree(self._db, files.worktrees, _KEPT_WORKTREES)

    def performance(self, workspace: str, plan: Plan, run: RunFacts, files: RunFiles, host: str) -> Performance:
        db, task, agent = self._db, self.task, self._agent
        if task.agent and agent and task.agent != agent:
            journal.note(db, self._id, "fallback", f"moved from {task.agent} to {agent}")
            journal.say(db, self._id, CONDUCTOR, "handoff", messages.interruption())
        conversation = self._conversation()
        session = sessions.insert(db, self._draft(workspace, conversation, run), "", files.sessions, host)
        prompt = str(files.sessions / session.id / PROMPT)
        tasks.mark(
            db, self._id, {"workspace": workspace, "agent": agent, "instruction_path": prompt, "report_path": None}
        )
        return Performance(
            session,
            briefs.brief(db, task.spec, run.settings),
            conversation.id if conversation else None,
            catch_up=task.state in (State.PENDING, State.WATCHING),
            errand=Errand(Offer(), plan, run, replace(task, move_id=session.move_id)),
            knows_task=bool(conversation and not self._inherited),
        )

    def _draft(self, workspace: str, conversation: sessions.Conversation | None, run: RunFacts) -> Session:
        move_id = tasks.move_id_of(self._db, self._id)
        draft = Session("", self._id, "musician", self._agent, move_id=move_id, workspace=workspace)
        if self._agent:
            agent = run.settings.agent_named(self._agent)
            draft = replace(draft, adapter=agent.type or "command", claims_itself=agent.claims)
        if conversation:
            draft = replace(draft, total_usd=conversation.spent.cost_usd, total_tokens=conversation.spent.tokens)
        return draft

    def _conversation(self) -> sessions.Conversation | None:
        if self._inherited:
            return self._inherited[0]
        return sessions.conversation_for(self._db, self._id, self._agent) if self._agent else None

    def _inheritance(self) -> tuple[sessions.Conversation, str] | None:
        """A revision goes on in the conversation of the task that it revises.

        Agents store a conversation under the folder in which it was held, so that workspace has to be free.
        """
        db, revised = self._db, self.task.added.revises
        if not revised or self.task.started or tasks.workspace_of(db, self._id):
            return None
        found = sessions.conversation_about(db, [revised, *additions.revisions_of(db, revised)], self._agent)
        return found if found and found[1] not in schedule.workspaces_in_use(db) else None
