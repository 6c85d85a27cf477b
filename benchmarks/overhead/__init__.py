"""Tallystick's overhead beside its peers, against one Gemini double on loopback."""
