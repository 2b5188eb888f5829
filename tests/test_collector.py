import gc

import pytest

from diaasq_cli import collector


def test_the_collector_runs_again_after_loading_fails():
    with pytest.raises(OSError, match="gone"), collector.paused():
        assert not gc.isenabled()
        raise OSError("gone")
    assert gc.isenabled()


def test_a_collector_that_was_already_off_stays_off():
    with collector.paused():
        with collector.paused():
            pass
        assert not gc.isenabled()
    assert gc.isenabled()


def test_what_a_program_froze_stays_frozen():
    gc.freeze()
    try:
        with collector.paused():
            pass
        assert gc.get_freeze_count() > 0
    finally:
        gc.unfreeze()
