"""Any server that speaks OpenAI's chat completions: Ollama, llama.cpp, vLLM or a hosted one."""

from tallystick.models.openai.client import OpenAIModel

__all__ = ["OpenAIModel"]
