"""Reasons why a result may mislead, one check to a file."""
