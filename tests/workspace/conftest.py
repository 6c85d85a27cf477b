import pytest

from tests.workspace.runs import Run


@pytest.fixture
def run(folder, home):
    return Run(folder, home)


@pytest.fixture
def outside(folder):
    """A sibling whose name starts with the workspace's, holding a canary."""
    path = folder.with_name(folder.name + "-private")
    path.mkdir()
    (path / "canary.txt").write_text("canary")
    return path
