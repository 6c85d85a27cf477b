"""Reasons why a query's result may mislead, one check to a file.

`joins`, `measures`, `text_filters`, `used_rows` and `fragments` are not checks, but shared code.
"""
