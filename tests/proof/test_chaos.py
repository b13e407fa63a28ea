"""A short run of `scripts/chaos`."""

import pytest

from tests.proof.chaos import Chaos, NoMount, blows_in, faketime_library, small_disk


def test_a_run_survives_kills_freezes_a_locked_database_and_a_clock_that_jumps(tmp_path, needs):
    needs("faketime")
    if not faketime_library():
        pytest.skip("libfaketimeMT.so.1 is not under /usr")
    chaos = Chaos(tmp_path, seed=1, clock=True)
    assert chaos.rage(20) == []
    assert blows_in(chaos.struck), chaos.struck


def test_a_run_survives_kills_while_its_disk_fills(tmp_path):
    try:
        with small_disk(tmp_path / "disk") as disk:
            chaos = Chaos(tmp_path, seed=2, disk=disk)
            chaos.faults = ["fill_disk", "kill_daemon", "kill_session", "kill_command"]
            assert chaos.rage(9) == []
    except NoMount as reason:
        pytest.skip(str(reason))
    assert chaos.struck["fill_disk"], chaos.struck
