"""Which of a conversation's calls a refresh does again, and which it must not."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tallystick.core.checks import is_check
from tallystick.core.facts import Authored
from tallystick.core.files import Change, FileState, is_code, is_data, is_prose
from tallystick.core.messages import FinishedCall
from tallystick.core.state import RunState
from tallystick.receipts.extract.code.authored import Written
from tallystick.receipts.replay.sources.scripts import script_of
from tallystick.runtime.tools import WORKSPACE_TOOLS
from tallystick.tools import calculator
from tallystick.workspace.applied_changes import applied_and_undone

TOOLS = {tool.name: tool for tool in (*WORKSPACE_TOOLS, *calculator.TOOLS)}


@dataclass(frozen=True, slots=True)
class OriginalCall:
    """A call of the run that is refreshed. `position` counts the conversation's calls from 0.

    `objection` says why the call is never repeated. If `is_authored`, it wrote the model's text.
    """

    position: int
    done: FinishedCall
    objection: str = ""
    is_authored: bool = False

    @property
    def inputs(self) -> set[str]:
        return {file.path for each in self.done.outcome.evidence or () for file in each.files}

    @property
    def outputs(self) -> set[str]:
        """The files that the call changed, except those in a cache."""
        outcome = self.done.outcome
        files = (c for c in outcome.changes if not c.is_folder and "__pycache__" not in c.path)
        return {c.path for c in files if not outcome.is_cached(c)}


@dataclass(frozen=True, slots=True)
class Document:
    """A report or a data file in the model's words, as the call at `last` left it.

    `pieces` are the model's edits to a file of the user's. They are empty if it wrote all of it.
    """

    path: str
    state: FileState
    last: int
    pieces: Sequence[tuple[str, str]] = ()


@dataclass
class Recipe:
    """`history` has each path's changes by call position. `made` are files that the calls made."""

    calls: list[OriginalCall] = field(default_factory=list)
    documents: dict[str, Document] = field(default_factory=dict)
    history: dict[str, list[tuple[int, Change]]] = field(default_factory=dict)
    made: set[str] = field(default_factory=set)

    @property
    def inputs(self) -> set[str]:
        return {path for original in self.calls for path in original.inputs} - self.made

    def state_at(self, path: str, position: int) -> FileState | None:
        """A file's state as the conversation had left it before the call at `position`."""
        before = [change.after for at, change in self.history.get(path, ()) if at < position]
        return before[-1] if before else None


def recipe_of(root: RunState, calls: Sequence[FinishedCall]) -> Recipe:
    """`calls` are those of the whole conversation, with their evidence."""
    recipe, written = Recipe(), Written()
    applied = {change.path for change in applied_and_undone(root.earlier_timeline)[0]}
    for position, done in enumerate(calls):
        changes = done.outcome.changes
        was_undone = position < len(root.earlier) and applied.isdisjoint(c.path for c in changes)
        if done.outcome.is_error or is_check(done) or (changes and was_undone):
            continue
        written.apply(done)
        authored = next(iter(done.facts(Authored)), None)
        original = OriginalCall(position, done)
        if authored:
            original = OriginalCall(
                position, done, _add_text(recipe, original, authored, written), is_authored=True
            )
        else:
            original = OriginalCall(position, done, _objection(recipe, original))
            recipe.made |= set() if original.objection else original.outputs
        for change in changes:
            recipe.history.setdefault(change.path, []).append((position, change))
        recipe.calls.append(original)
    return recipe


def _add_text(recipe: Recipe, original: OriginalCall, authored: Authored, written: Written) -> str:
    """Add a document to the recipe. For another write, return why it is not repeated, if so."""
    path = authored.path
    change = next((each for each in original.done.outcome.changes if each.path == path), None)
    if change is None or change.after is None:
        return ""
    if not (is_prose(path) or is_data(path)):
        is_own = change.before is None or path in recipe.made
        recipe.made |= {path} if is_own else set()
        kind = "source code" if is_code(path) else "a file that is no report"
        return "" if is_own else f"an edit of {kind} is not repeated"
    known, history = recipe.documents.get(path), recipe.history.get(path, [])
    is_continued = known is not None and known.last == history[-1][0]
    if authored.how == "whole" or (known and is_continued and not known.pieces):
        recipe.made.add(path)
        recipe.documents[path] = Document(path, change.after, original.position)
    elif authored.how == "edited" and is_prose(path) and (is_continued or not history):
        recipe.documents[path] = Document(
            path, change.after, original.position, written.pieces[path]
        )
    else:
        return f"an {'append' if authored.how == 'appended' else 'edit'} is not repeated"
    return ""


def _objection(recipe: Recipe, original: OriginalCall) -> str:
    done = original.done
    # A user's function may have taken a built-in tool's name.
    sources = {(each.kind, each.detail) for each in done.outcome.evidence or ()}
    if done.call.name not in TOOLS or ("tool", done.call.name) in sources:
        return "an external call is not repeated"
    ran = script_of(done)
    if ran is None:
        return ""
    if appended := [path for path in ran.appended if path not in recipe.made]:
        return f"it appends to {appended[0]}, which is not repeated"
    for change in done.outcome.changes:
        if change.path in recipe.made or change.path not in original.outputs or not change.before:
            continue
        if change.after is None:
            return f"it deletes or moves {change.path}, which is not repeated"
        if ran.is_command or is_code(change.path) or change.path in original.inputs:
            return f"it changes {change.path} in place, which is not repeated"
    return ""
