import pytest

from tests.refresh.monthly import run, steps, write_month


@pytest.fixture
def may(folder):
    figures = write_month(folder, "may", 1)
    run(folder, *steps(figures))
    return figures
