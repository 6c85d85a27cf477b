"""Figures of one text that disagree with each other, and common arithmetic mistakes."""
