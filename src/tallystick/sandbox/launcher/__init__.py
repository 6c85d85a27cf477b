"""The program that stands between the agent and a script: it confines, watches and ends it.

It runs under `python -I -S` before every script, so it imports only its own modules (relatively)
and the cheapest of the standard library: `dataclasses`, `typing` or `signal` would each cost more
than the confinement itself.
"""
