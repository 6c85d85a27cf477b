"""Deciding which of the wanted changes can be made without destroying anything."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from tallystick.core.files import Change
from tallystick.workspace.names import ancestors, join
from tallystick.workspace.paths import Workspace
from tallystick.workspace.states import first_match, is_dir, observe
from tallystick.workspace.store import Store


@dataclass(slots=True)
class Plan:
    """In a step, `before` is what is there now and `after` what is to be.

    `moves` maps a path to the one that now holds its file. `done` needed no step. `conflicts`
    and `unrestorable` give the reason for each path that is left as it is. `caches` are folders
    that are left too, which is no loss.
    """

    steps: dict[str, Change] = field(default_factory=dict)
    moves: dict[str, str] = field(default_factory=dict)
    done: list[Change] = field(default_factory=list)
    conflicts: dict[str, str] = field(default_factory=dict)
    unrestorable: dict[str, str] = field(default_factory=dict)
    caches: list[str] = field(default_factory=list)

    @property
    def is_complete(self) -> bool:
        return not self.conflicts and not self.unrestorable

    def give_up(self, path: str, reason: str) -> None:
        self.steps.pop(path, None)
        self.unrestorable.setdefault(path, reason)

    def leave(self, path: str, reason: str) -> None:
        self.steps.pop(path, None)
        self.conflicts[path] = reason


def make_plan(workspace: Workspace, store: Store, wanted: Iterable[Change]) -> Plan:
    """Changes nothing."""
    plan = Plan()
    wanted = list(wanted)
    for change in wanted:
        _check_state(workspace, plan, change)
    _check_folders_above(workspace, plan)
    _find_moves(plan)
    _check_contents(store, plan)
    _spare_only_copies(plan, wanted)
    _check_emptied_folders(workspace, plan)
    return plan


def keeps_content(step: Change) -> bool:
    """Whether a step that leaves a file changes its mode alone."""
    before, after = step.before, step.after
    if before is None or after is None or before.kind != after.kind:
        return False
    return (before.digest, before.stamp, before.target) == (after.digest, after.stamp, after.target)


def _check_state(workspace: Workspace, plan: Plan, change: Change) -> None:
    try:
        match = first_match(workspace, change.path, change.after, change.before)
    except OSError as error:
        plan.leave(change.path, f"it can't be read: {error.strerror}")
        return
    if match == 0:
        plan.done.append(change)
    elif match is None:
        plan.leave(change.path, "it has changed since")
    elif change.disputed:
        plan.leave(change.path, "it may hold changes that the run did not make")
    else:
        plan.steps[change.path] = change


def _check_folders_above(workspace: Workspace, plan: Plan) -> None:
    usable: dict[str, bool] = {}
    for path, step in sorted(plan.steps.items()):
        for folder in ancestors(path) if step.after else ():
            if folder not in usable:
                coming = plan.steps.get(folder)
                state = coming.after if coming else observe(workspace, folder)
                usable[folder] = is_dir(state) or (state is None and coming is None)
            if not usable[folder]:
                plan.leave(path, f'"{folder}" is no longer a folder')
                break


def _find_moves(plan: Plan) -> None:
    """A file whose content was not kept can still be moved back."""
    holders = {
        step.before.stamp: path
        for path, step in plan.steps.items()
        if step.before and step.before.stamp and not keeps_content(step)
        if not (step.after and step.after.stamp)
    }
    for path, step in plan.steps.items():
        if step.after and step.after.stamp in holders and not keeps_content(step):
            plan.moves[path] = holders.pop(step.after.stamp)


def _check_contents(store: Store, plan: Plan) -> None:
    on_disk = {step.before.digest for step in plan.steps.values() if step.before}
    for path, step in list(plan.steps.items()):
        target = step.after
        if (
            not target
            or target.kind in ("dir", "link")
            or keeps_content(step)
            or path in plan.moves
        ):
            continue
        if target.digest is None:
            plan.give_up(path, "no copy of it was kept")
        elif target.digest not in on_disk and not store.has(target.digest):
            plan.give_up(path, "its saved copy is gone, as old snapshots make room for new ones")


def _spare_only_copies(plan: Plan, wanted: list[Change]) -> None:
    """Where content that was not kept is lost, a file that was not kept may be all that is left."""
    lost = any(
        change.after and change.after.stamp
        for change in wanted
        if change.path in plan.unrestorable or change.path in plan.conflicts
    )
    sources = set(plan.moves.values())
    for path, step in list(plan.steps.items()):
        if not step.before or not step.before.stamp or keeps_content(step) or path in sources:
            continue
        if path.startswith(".git/") and ".git" not in plan.steps:
            plan.give_up(path, "it is part of git's own records")
        elif lost:
            plan.give_up(path, "it may be the only copy of something that can't be restored")


def _check_emptied_folders(workspace: Workspace, plan: Plan) -> None:
    staying = plan.conflicts.keys() | plan.unrestorable.keys()
    for path, step in sorted(plan.steps.items(), reverse=True):
        if not is_dir(step.before) or is_dir(step.after):
            continue
        try:
            inside = {join(path, name) for name, _ in workspace.entries(path)}
        except PermissionError:
            continue
        left = {each for each in inside if each not in plan.steps}
        if not left:
            continue
        if left <= staying and step.after is None:
            del plan.steps[path]  # What keeps it is reported already.
        else:
            plan.leave(path, "it holds files that were not removed")
        staying.add(path)
