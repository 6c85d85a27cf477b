"""Putting a goal together from its words and from what is piped to `tally`."""

import os
import re
import select
import stat
import sys

from tallystick.cli.terminal import err
from tallystick.user_text import MAX_BYTES, decode_user_text

_PATIENCE_SECONDS = 2


def with_piped_input(goal: str) -> str:
    if re.search("[\udc80-\udcff]", goal):  # Bytes that are not in the locale's encoding.
        goal = decode_user_text(os.fsencode(goal), "the goal")
    if sys.stdin is None or sys.stdin.isatty() or not _will_send(goal):
        return goal
    first = sys.stdin.buffer.read(1)
    if not first:
        return goal
    piped = decode_user_text(first + sys.stdin.buffer.read(MAX_BYTES), "the piped input")
    return f"{goal}\n\n{piped}" if goal else piped


def _will_send(goal: str) -> bool:
    """Whether to wait: yes for a slow pipe, no for a silent socket that a parent left open."""
    if os.name == "nt" or select.select([sys.stdin], [], [], _PATIENCE_SECONDS)[0]:
        return True
    if goal and stat.S_ISSOCK(os.fstat(sys.stdin.fileno()).st_mode):
        return False
    err("Waiting for piped input. If there is none, add < /dev/null.", "dim")
    return True
