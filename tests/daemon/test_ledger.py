"""A session's own writes, while another client has the write lock."""

import os
from contextlib import closing

import pytest

from conductor.store import schema
from musician import ledger, processes
from musician.ledger import Ledger
from musician.protocol import connect, transaction
from musician.spec import Spec, was_locked_out


@pytest.fixture
def other(tmp_path):
    schema.create(tmp_path / "comms.db")
    with closing(connect(tmp_path / "comms.db")) as db:
        db.execute("INSERT INTO sessions (session_id, task_id, role) VALUES ('s', 'a', 'check')")
        yield db


@pytest.fixture
def own(tmp_path, other):
    made = Ledger(Spec("s", "a", str(tmp_path / "comms.db"), str(tmp_path), ["true"], str(tmp_path)))
    yield made
    made._database.close()


def test_a_heartbeat_leaves_a_sign_of_life_and_does_not_wait(tmp_path, monkeypatch, own, other):
    monkeypatch.setattr(ledger, "_PATIENCE", 3600)
    assert own.enter(processes.identify(os.getpid()), lambda: False) and not was_locked_out(tmp_path, 3600)
    with transaction(other):
        assert not own.heartbeat() and was_locked_out(tmp_path, 3600)
    assert own.heartbeat() and other.execute("SELECT beats FROM sessions").fetchall() == [(1,)]


def test_a_session_that_cannot_yet_take_its_row_leaves_a_sign_of_life(tmp_path, monkeypatch, own, other):
    monkeypatch.setattr(ledger, "_PATIENCE", 0)
    with transaction(other):
        assert not own.enter(processes.identify(os.getpid()), lambda: was_locked_out(tmp_path, 3600))
    assert was_locked_out(tmp_path, 3600)
