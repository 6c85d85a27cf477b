import pytest

from tests.journal.server import find_programs


@pytest.mark.slow
@pytest.mark.skipif(not find_programs(), reason="PostgreSQL is not installed")
def test_nothing_is_lost_or_repeated_under_chaos():
    from benchmarks.chaos import measure

    figures, held = measure(runs=150, rounds=1, seed=2)
    assert held, figures
    assert figures["runs taken over"] > 0
