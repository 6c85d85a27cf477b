import pytest

from tallystick.core.history import History
from tallystick.core.messages import UserTurn
from tallystick.core.model import Request
from tallystick.models.gemini import GeminiModel
from tallystick.models.retry import RetryingModel
from tests.doubles.gemini import KEY


@pytest.fixture
async def model(gemini):
    """Gemini as it is shipped, but quicker to retry and to give up on silence."""
    inner = GeminiModel("gemini-3.8-flash", api_key=KEY, base_url=gemini.url, silence_seconds=1.5)
    yield RetryingModel(inner, first_delay=0.001)
    await inner.close()


@pytest.fixture
def live():
    return []


@pytest.fixture
def ask(model, live):
    async def one_reply(*turns, tools=()):
        history = History(turns or [UserTurn("Hello")])
        return await model.reply(Request("Be brief.", tools, history), live.append)

    return one_reply
