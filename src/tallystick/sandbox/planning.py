"""Putting together the plan for one program: its interpreter, environment and rules."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from tallystick.core.script_options import DEFAULT_OPTIONS, ScriptOptions
from tallystick.sandbox.environment import environment_for, load_startup_code
from tallystick.sandbox.folders import Places
from tallystick.sandbox.interpreter import Interpreter
from tallystick.sandbox.launcher.plan import Plan
from tallystick.sandbox.limits import Limits
from tallystick.sandbox.policy import links_to, rules_for
from tallystick.sandbox.protected_paths import survey
from tallystick.sandbox.readable_paths import reach_of
from tallystick.sandbox.tiers import Sandbox
from tallystick.workspace.fencing import current_token


def make_plan(
    interpreter: Interpreter,
    argv: Sequence[str],
    places: Places,
    sandbox: Sandbox,
    limits: Limits,
    options: ScriptOptions = DEFAULT_OPTIONS,
) -> Plan:
    reach = reach_of(interpreter, places.origin, options, has_neighbours=places.has_neighbours)
    allowed = [places.in_copy(path) for path in reach.allowed]
    borrowed = [path for path in interpreter.needs if path.is_relative_to(places.origin)]
    outside = [path for path in allowed if not path.is_relative_to(places.folder)]
    found = survey(
        [places.folder, *outside, *(borrowed if places.origin != places.folder else [])],
        places.home,
    )
    found.hidden += reach.withheld

    private = [places.scratch / "home", places.scratch / "tmp"]
    for path in private:
        path.mkdir()
    cache = _matplotlib_cache(places)
    environment = environment_for(places, interpreter, sandbox, reach.path, options.env)
    environment["MPLCONFIGDIR"] = str(cache)
    if found.has_stale_bytecode:
        # Python then reads no `__pycache__` at all, which is too slow to do every time.
        environment["PYTHONPYCACHEPREFIX"] = str(places.scratch / "tmp")

    rules = {}
    if sandbox.confines:
        _link_into_home(private[0], reach.in_home)
        rules = rules_for(
            places.folder, places.home, reach.needs, [*private, cache], found, allowed
        )
    token = current_token.get()
    plan = Plan(
        command=list(argv),
        folder=str(places.folder),
        environment=environment,
        scratch=str(places.scratch),
        tier=sandbox.tier,
        abi=sandbox.abi,
        rules=rules,
        links=links_to(reach.routes) if sandbox.tier == "A" else {},
        seconds=limits.seconds,
        memory=limits.memory,
        processes=limits.processes,
        token=token and os.path.abspath(token),
    )
    if not sandbox.has_unix_sockets:
        load_startup_code(plan)
        plan.environment["TALLY_NO_UNIX_SOCKETS"] = "1"
    return plan


def _link_into_home(home: Path, paths: dict[str, Path]) -> None:
    """Link the paths into the script's new, empty HOME, where programs look for their files."""
    linked: list[Path] = []
    for name, target in sorted(paths.items()):
        if not any(map((home / name).is_relative_to, linked)):
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).symlink_to(target)
            linked.append(home / name)


def _matplotlib_cache(places: Places) -> Path:
    """Matplotlib takes seconds to list the fonts. Each workspace keeps a list of its own."""
    places.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    cache = places.home / "script-cache" / hashlib.sha256(bytes(places.origin)).hexdigest()[:16]
    cache.mkdir(parents=True, exist_ok=True)
    return cache.resolve()
