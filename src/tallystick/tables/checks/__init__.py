"""Reasons why a query's result may mislead, one check to a file.

`joins`, `measures`, `used_rows` and `fragments` are no checks, but what the checks share.
"""
