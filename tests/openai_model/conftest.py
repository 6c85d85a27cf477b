import pytest

from tallystick.core.history import History
from tallystick.core.messages import UserTurn
from tallystick.core.model import Declaration, Request
from tallystick.models.openai import OpenAIModel
from tallystick.models.retry import RetryingModel
from tests.doubles.openai import KEY

TOOLS = (Declaration("calculator", "Does sums.", {"type": "object"}),)


@pytest.fixture
async def model(openai):
    """The model as it is shipped, but quicker to retry."""
    inner = OpenAIModel("qwen3:8b", api_key=KEY, base_url=f"{openai.url}/v1")
    yield RetryingModel(inner, first_delay=0.001)
    await inner.close()


@pytest.fixture
def live():
    return []


@pytest.fixture
def ask(model, live):
    async def one_reply(goal="Hello", tools=TOOLS, **fields):
        request = Request("Be brief.", tools, History([UserTurn(goal)]), **fields)
        return await model.reply(request, live.append)

    return one_reply
