"""The names by which a user chooses a service and sets it up, which errors must quote."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Service:
    """`prefix` starts its models' names. The variables hold its key and its address."""

    prefix: str
    key_variable: str
    url_variable: str


GEMINI = Service("", "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL")
OPENAI = Service("openai:", "OPENAI_API_KEY", "OPENAI_BASE_URL")
ANTHROPIC = Service("anthropic:", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL")
OLLAMA = Service("ollama:", "OLLAMA_API_KEY", "OLLAMA_HOST")
