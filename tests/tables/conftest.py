import pytest

from tests.tables.folder import Tables


@pytest.fixture
def tables(folder, home):
    return Tables(folder, home)
