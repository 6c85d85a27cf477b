"""Putting together the plan for one program: its interpreter, environment and rules."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tallystick.sandbox import seatbelt
from tallystick.sandbox.environment import environment_for, startup_folder
from tallystick.sandbox.interpreter import Interpreter
from tallystick.sandbox.launcher.plan import READ, Plan
from tallystick.sandbox.limits import Limits
from tallystick.sandbox.policy import links_to, rules_for
from tallystick.sandbox.survey import survey
from tallystick.sandbox.tiers import Sandbox
from tallystick.workspace.fencing import current_token


@dataclass(frozen=True, slots=True)
class Places:
    """`origin` is the workspace that `folder` is, or is a copy of. `scratch` is new and empty."""

    folder: Path
    origin: Path
    home: Path
    scratch: Path

    @classmethod
    def real(cls, folder: Path, origin: Path, home: Path, scratch: Path) -> Self:
        return cls(*(Path(os.path.realpath(path)) for path in (folder, origin, home, scratch)))


def make_plan(
    interpreter: Interpreter,
    argv: Sequence[str],
    places: Places,
    sandbox: Sandbox,
    limits: Limits,
) -> Plan:
    borrowed = [path for path in interpreter.needs if path.is_relative_to(places.origin)]
    found = survey(
        [places.folder, *(borrowed if places.origin != places.folder else [])], places.home
    )

    private = [places.scratch / "home", places.scratch / "tmp"]
    for path in private:
        path.mkdir()
    cache = _lasting_cache(places)
    environment = environment_for(places.folder, places.scratch, interpreter, sandbox)
    environment["MPLCONFIGDIR"] = str(cache)
    if found.has_stale_bytecode:
        # Python then reads no `__pycache__` at all, which is slow, and so not the rule.
        environment["PYTHONPYCACHEPREFIX"] = str(places.scratch / "tmp")

    command, rules = list(argv), {}
    if sandbox.confines:
        rules = rules_for(places.folder, places.home, interpreter, [*private, cache], found)
    if not sandbox.has_unix_sockets:
        rules[str(startup_folder())] = READ
    if sandbox.tier == "seatbelt":
        command = seatbelt.wrap(command, rules, str(places.scratch))
    token = current_token.get()
    return Plan(
        command=command,
        folder=str(places.folder),
        environment=environment,
        scratch=str(places.scratch),
        tier=sandbox.tier,
        abi=sandbox.abi,
        rules=rules,
        links=links_to(interpreter) if sandbox.tier == "A" else {},
        seconds=limits.seconds,
        memory=limits.memory,
        processes=limits.processes,
        token=token and os.path.abspath(token),
    )


def _lasting_cache(places: Places) -> Path:
    """Matplotlib takes seconds to list the fonts. Each workspace keeps a list of its own."""
    places.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    cache = places.home / "script-cache" / hashlib.sha256(bytes(places.origin)).hexdigest()[:16]
    cache.mkdir(parents=True, exist_ok=True)
    return cache.resolve()
