"""Any server that speaks OpenAI's chat completions: llama.cpp, vLLM, or a hosted service."""

from tallystick.models.openai.client import DeepSeekModel, OpenAIModel, OpenRouterModel

__all__ = ["DeepSeekModel", "OpenAIModel", "OpenRouterModel"]
