"""The embedded model: a small language model on llama.cpp, for when there is no API key."""

from tallystick.models.local.model import LocalModel

__all__ = ["LocalModel"]
