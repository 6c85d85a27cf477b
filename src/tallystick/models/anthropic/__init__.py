"""Claude, by raw streaming HTTP to Anthropic's Messages API."""

from tallystick.models.anthropic.client import AnthropicModel

__all__ = ["AnthropicModel"]
