"""OpenAI's Responses API, with nothing stored on its side."""

from tallystick.models.responses.client import ResponsesModel

__all__ = ["ResponsesModel"]
