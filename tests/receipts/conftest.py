import pytest

from tallystick.testing import ScriptedModel
from tests.driving import run_goal
from tests.receipts.scripted import signs


@pytest.fixture
def perform(folder, request):
    """Runs the replies on the `FILES` of the test's own module, and gives the run's state."""
    for name, content in getattr(request.module, "FILES", {}).items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)

    async def run(*replies, goal="Look into it.", numbers="flag", **options):
        return await run_goal(folder, ScriptedModel(*replies), goal, numbers=numbers, **options)

    return run


@pytest.fixture
def signs_of(perform):
    """As `perform`, but gives the receipt's signs."""

    async def run(*replies, **options):
        return signs(await perform(*replies, **options))

    return run
