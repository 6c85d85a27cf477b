"""The program between the agent and a script, which confines, watches and ends the script.

It runs under `python -I -S`, and the agent waits for it before a first script. So it imports only
its own modules (relatively) and little of the standard library.
"""
