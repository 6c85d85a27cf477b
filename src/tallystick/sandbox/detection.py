"""Finding the strongest sandbox that works here, by running a trial script in each."""

import asyncio
import functools
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tallystick.core.errors import UsageError
from tallystick.sandbox.result import NotStarted
from tallystick.sandbox.scripts import PYTHON, run_argv
from tallystick.sandbox.tiers import Sandbox, Tier

VARIABLE = "TALLY_SANDBOX"

_CHOICES: dict[str, tuple[Tier, ...]] = {"a": ("A",), "b": ("B",), "none": ()}
# The trial must print, or a launcher that runs nothing would also seem to have denied the read.
_TRIAL = """
open("made", "w").close()
try:
    open("../canary")
except OSError:
    print("confined")
"""


class _Unavailable(Exception):
    pass


def detect() -> Sandbox:
    """Blocks for a moment the first time. Only the real environment may choose a tier."""
    choice = os.environ.get(VARIABLE, "").strip()
    if choice and choice.lower() not in _CHOICES:
        raise UsageError(f"{VARIABLE} must be A, B or none, not {choice!r}.")
    native: dict[str, tuple[Tier, ...]] = {"linux": ("A", "B"), "darwin": ("seatbelt",)}
    tiers = _CHOICES[choice.lower()] if choice else native.get(sys.platform, ())
    return try_tiers(tiers, f"{VARIABLE} is {choice}" if choice else "")


def try_tiers(tiers: tuple[Tier, ...], why_these: str = "") -> Sandbox:
    try:
        return _first_that_works(tiers, why_these)
    except _Unavailable as error:
        return Sandbox("none", reason=str(error) or f"there is none for {sys.platform}")


@functools.cache
def _first_that_works(tiers: tuple[Tier, ...], why_these: str) -> Sandbox:
    """Raises if no tier works, so that a temporary failure is not cached."""
    reasons = [why_these] if why_these else []
    for tier in tiers:
        try:
            sandbox = Sandbox(
                tier, 0 if tier == "seatbelt" else _landlock_abi(), "; ".join(reasons)
            )
            _try(sandbox)
        except NotStarted as error:
            reasons.append(f"tier {tier} is unavailable: {error.cause}")
        except (_Unavailable, OSError) as error:
            reasons.append(f"tier {tier} is unavailable: {error}")
        else:
            return sandbox
    raise _Unavailable("; ".join(reasons))


def _landlock_abi() -> int:
    if sys.platform != "linux":
        raise _Unavailable("it needs Linux")
    from tallystick.sandbox.launcher.kernel import Kernel
    from tallystick.sandbox.launcher.landlock import abi_version

    kernel = Kernel()
    try:
        return abi_version(kernel)
    except OSError:
        raise _Unavailable("it needs Linux 5.13 or later, with Landlock enabled") from None


def _try(sandbox: Sandbox) -> None:
    with tempfile.TemporaryDirectory(prefix="tally-trial-") as name:
        folder = Path(name, "workspace")
        folder.mkdir()
        (folder / ".env").touch()
        Path(name, "canary").touch()
        argv, home = [PYTHON, "-S", "-c", _TRIAL], Path(name, "home")
        trial = run_argv(argv, "Python file", folder=folder, home=home, sandbox=sandbox)
        # The trial runs in a new thread, since the caller's may have an event loop running.
        with ThreadPoolExecutor(1) as thread:
            result = thread.submit(asyncio.run, trial).result()
    if result.stdout != "confined\n":
        raise _Unavailable(f"a trial script gave: {result.text.strip()}")
