import pytest

from tallystick.testing import ScriptedModel
from tests.driving import run_goal
from tests.receipts.test_checks import signs


@pytest.fixture
def signs_of(folder, request):
    """Runs the replies on the `FILES` of the test's own module, and gives the receipt's signs."""
    for name, text in request.module.FILES.items():
        (folder / name).write_text(text)

    async def run(*replies, goal="Look into it.", **options):
        model = ScriptedModel(*replies)
        return signs(await run_goal(folder, model, goal, numbers="flag", **options))

    return run
