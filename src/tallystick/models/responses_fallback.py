"""Falling back from chat completions to the Responses API, when the server requires it."""

from tallystick.core.errors import ModelError
from tallystick.core.messages import Reply
from tallystick.core.model import Model, Notify, Request
from tallystick.models.wrapper import ModelWrapper


class ResponsesFallback(ModelWrapper):
    """A proxy's address doesn't show that OpenAI is behind it, but OpenAI's refusal does."""

    def __init__(self, chat: Model, responses: Model) -> None:
        super().__init__(chat)
        self._chat = chat
        self._responses = responses

    async def reply(self, request: Request, notify: Notify) -> Reply:
        model = self._inner
        try:
            return await model.reply(request, notify)
        except ModelError as error:
            if model is self._responses or "v1/responses" not in str(error):
                raise
        self._inner = self._responses
        return await self._responses.reply(request, notify)

    async def close(self) -> None:
        await self._chat.close()
        await self._responses.close()
