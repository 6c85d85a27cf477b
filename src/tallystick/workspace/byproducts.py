"""Telling caches and git-ignored files apart from a project's own files. These functions block."""

import functools
from collections.abc import Iterable
from contextlib import suppress

from tallystick.core.files import Change
from tallystick.workspace.names import ancestors, join, split
from tallystick.workspace.paths import Workspace
from tallystick.workspace.states import first_match, is_dir, observe

CACHE_TAG = "CACHEDIR.TAG"
"""ruff, pytest, mypy and cargo mark their caches with it. See https://bford.info/cachedir/."""


def is_cache(workspace: Workspace, folder: str) -> bool:
    """uv also tags a virtual environment, which is not a cache: nothing rebuilds it on demand."""
    with suppress(OSError):
        is_tagged = workspace.is_file(join(folder, CACHE_TAG))
        is_environment = is_tagged and workspace.is_file(join(folder, "pyvenv.cfg"))
        return (is_tagged and not is_environment) or split(folder)[1] == "__pycache__"
    return False


def outside_caches(workspace: Workspace, changes: Iterable[Change]) -> list[Change]:
    holds_a_cache = functools.cache(functools.partial(is_cache, workspace))
    return [each for each in changes if not any(map(holds_a_cache, ancestors(each.path)))]


def ignored_among(workspace: Workspace, changes: Iterable[Change]) -> tuple[str, ...]:
    """For each changed path that is ignored or in a cache, the topmost path that makes it so."""
    from tallystick.workspace.gitignore import Ignores

    @functools.cache
    def ignores_in(folder: str) -> Ignores:
        above = Ignores() if folder == "." else ignores_in(split(folder)[0])
        return above.with_file(workspace, folder)

    @functools.cache
    def is_left_out(path: str, is_folder: bool) -> bool:
        is_named = ignores_in(split(path)[0]).names(path, is_folder)
        return is_named or (is_folder and is_cache(workspace, path))

    found: dict[str, None] = {}
    with suppress(TimeoutError):
        for change in changes:
            levels = [
                *((each, True) for each in ancestors(change.path)),
                (change.path, change.is_folder),
            ]
            if top := next(
                (path for path, is_folder in levels if is_left_out(path, is_folder)), None
            ):
                found[top] = None
    return tuple(found)


def without_caches(workspace: Workspace, wanted: list[Change]) -> tuple[list[Change], list[str]]:
    """The changes that an undo should make, and the caches that it leaves as they are.

    No copy is kept of a cache's files, and half a cache may be worse than a stale one. So a cache
    is restored whole if that can be done, as when the run made it, or else left whole.
    """
    by_path = {change.path: change for change in wanted}
    tag_of = functools.partial(join, name=CACHE_TAG)
    holds_a_cache = functools.cache(lambda f: tag_of(f) in by_path or is_cache(workspace, f))
    inside: dict[str, list[Change]] = {}
    for change in wanted:
        folders = [*ancestors(change.path), *([change.path] * change.is_folder)]
        if top := next(filter(holds_a_cache, folders), None):
            inside.setdefault(top, []).append(change)

    def can_be_restored(top: str) -> bool:
        changes = inside[top]
        if any(each.after and each.after.stamp for each in changes):
            return False
        with suppress(OSError):
            if any(first_match(workspace, c.path, c.before, c.after) is None for c in changes):
                return False
            going = (c.path for c in changes if is_dir(c.before) and not is_dir(c.after))
            there = (path for path in going if is_dir(observe(workspace, path)))
            return all(join(f, name) in by_path for f in there for name, _ in workspace.entries(f))
        return False  # Part of it can't be read.

    def is_not_a_cache(top: str) -> bool:
        """Whether `top` is a user's folder that the run tagged, or a deleted virtualenv."""
        tag = by_path.get(tag_of(top))
        is_tag_new = tag and tag.after is None and top not in by_path
        kept = (c.path for c in inside[top] if c.after and c.after.digest)
        has_own = any(not path.endswith(".pyc") and ".pytest_cache" not in path for path in kept)
        return bool(is_tag_new or has_own) or join(top, "pyvenv.cfg") in by_path

    left = [top for top in inside if not is_not_a_cache(top) and not can_be_restored(top)]
    dropped = {change.path for top in left for change in inside[top]}
    return [change for change in wanted if change.path not in dropped], left
