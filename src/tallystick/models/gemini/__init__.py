"""Gemini, by raw streaming HTTP to v1beta `generateContent`."""

from tallystick.models.gemini.client import GeminiModel

__all__ = ["GeminiModel"]
