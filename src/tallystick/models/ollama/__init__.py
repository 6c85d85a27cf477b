"""Ollama, by its native API, which is the only one that can set the context size."""

from tallystick.models.ollama.client import OllamaModel

__all__ = ["OllamaModel"]
