"""A figure in a file that a query or a script made, which the model never wrote itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from tallystick.core.files import is_code
from tallystick.core.state import RunState
from tallystick.receipts.extract.numbers.numerals import Numeral
from tallystick.receipts.extract.numbers.quantities import Quantity, quantities
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.match.index import Index
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.replay.sources.requery import requery
from tallystick.receipts.tracer import Tracer
from tallystick.workspace.diff import stored_text
from tallystick.workspace.paths import Workspace

_MOST_IN_ONE = 10


@dataclass(frozen=True, slots=True)
class InGeneratedFile:
    """`numeral` is the figure's place in a query's result. A script's file has only the `line`."""

    path: str
    origin: Origin
    line: str
    numeral: Numeral | None = None


def in_generated_files(
    state: RunState, home: Path, tracer: Tracer, number: str
) -> list[InGeneratedFile]:
    wanted = list(quantities(f"The figure is {number}"))
    if len(wanted) != 1:
        return []
    workspace = Workspace(Path(state.started.workspace), home)
    last = {
        change.path: (origin, change.after)
        for origin in tracer.origins
        if origin.position >= len(state.earlier)
        for change in origin.changes
        if change.after and not change.is_folder and not is_code(change.path)
    }
    found = []
    for path, (origin, after) in last.items():
        if origin.kind == "query":
            origin = _with_all_rows(origin, workspace)
            for numeral, line in _exact_matches(origin.grid, wanted[0]):
                found.append(InGeneratedFile(path, origin, line, numeral))
        elif origin.kind == "script":
            text = stored_text(home, Path(workspace.root), path, after) or ""
            for _, line in islice(_exact_matches(Grid(Index(text, path)), wanted[0]), 1):
                found.append(InGeneratedFile(path, origin, line))
    return found


def _with_all_rows(origin: Origin, workspace: Workspace) -> Origin:
    """The model saw only a saved table's first rows. Rerunning on unchanged files gets the rest."""
    now, changed = requery(origin, workspace)
    return replace(origin, grid=now.grid, operands=()) if now.grid and not changed else origin


def _exact_matches(grid: Grid, wanted: Quantity) -> Iterator[tuple[Numeral, str]]:
    exact = (each for each in grid.index.find(wanted) if each.value == wanted.numeral.value)
    for numeral in islice({each.start: each for each in exact}.values(), _MOST_IN_ONE):
        yield numeral, " | ".join(grid.lines[grid.line_of(numeral.start)].split("\t"))
