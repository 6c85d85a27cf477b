import pytest

from tallystick import Agent
from tallystick.testing import ScriptedModel


@pytest.fixture
def scripted(folder):
    """Makes an agent on a scripted model, which it keeps as `model`."""
    made = []

    def make(*replies, **options):
        model = ScriptedModel(*replies)
        made.append(Agent(workspace=folder, model=model, **options))
        made[-1].model = model
        return made[-1]

    yield make
    for agent in made:
        agent.close()
