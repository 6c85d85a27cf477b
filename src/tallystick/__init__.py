"""Tallystick: a goal-driven agent that hands back a receipt."""
