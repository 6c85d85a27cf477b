"""Ollama, by its own API: only there can the size of its context be set."""

from tallystick.models.ollama.client import OllamaModel

__all__ = ["OllamaModel"]
