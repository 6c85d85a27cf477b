"""What a script may read outside its workspace: Python, toolchains, git, and what was allowed."""

import os
from dataclasses import dataclass
from pathlib import Path

from tallystick.core.script_options import ScriptOptions
from tallystick.sandbox.folders import real_path
from tallystick.sandbox.git import main_repository
from tallystick.sandbox.interpreter import Interpreter
from tallystick.sandbox.toolchains import find_toolchains


@dataclass(frozen=True, slots=True)
class Reach:
    """`needs` and `allowed` are real paths, and `routes` the ways to them, which may cross links.

    `path` is PATH. `in_home` maps a place under HOME to the folder that a program expects there.
    `withheld` are files among the `needs` that stay hidden.
    """

    needs: list[Path]
    allowed: list[Path]
    routes: list[Path]
    path: list[str]
    in_home: dict[str, Path]
    withheld: list[str]


def reach_of(
    interpreter: Interpreter, workspace: Path, options: ScriptOptions, *, has_neighbours: bool
) -> Reach:
    def is_safe(path: Path) -> bool:
        real, shared = real_path(path), workspace.parent
        return not (has_neighbours and (real.is_relative_to(shared) or shared.is_relative_to(real)))

    def is_outside(path: Path) -> bool:
        """A link in the workspace may be a script's work, and lead anywhere."""
        is_inside = any(real_path(each) == workspace for each in (path, *path.parents))
        return is_safe(path) and not is_inside and not workspace.is_relative_to(real_path(path))

    found = find_toolchains()
    repository = [] if has_neighbours else main_repository(workspace)
    tools = [*filter(is_outside, found.readable), *repository]
    # These were real paths when they were allowed, so any that is now a link has been replaced.
    allowed = [p for p in map(Path, options.allow_read) if real_path(p) == p and is_safe(p)]
    home = real_path(os.path.expanduser("~"))
    in_home = {name: path for name, path in found.in_home.items() if path in tools}
    for path in allowed:
        if path != home and path.is_relative_to(home):
            in_home[str(path.relative_to(home))] = path
    return Reach(
        needs=[*interpreter.needs, *map(real_path, tools)],
        allowed=allowed,
        routes=[*interpreter.routes, *tools],
        path=[each for each in found.path if is_safe(Path(each))],
        in_home=in_home,
        withheld=[
            each
            for each in found.withheld
            if is_outside(Path(each)) and not any(map(Path(each).is_relative_to, allowed))
        ],
    )
