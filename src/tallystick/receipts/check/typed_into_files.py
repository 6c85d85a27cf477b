"""Numbers with no source that were typed into a script or a query and copied to a data file."""

from collections.abc import Iterator, Sequence

from tallystick.core.files import is_data
from tallystick.core.numbers import Number
from tallystick.receipts.extract.claims import claims_in
from tallystick.receipts.extract.dates import YEAR
from tallystick.receipts.extract.numbers.quantities import operand
from tallystick.receipts.extract.numbers.true_constants import is_constant
from tallystick.receipts.match.operand_sources import OperandSources
from tallystick.receipts.match.origin import Origin
from tallystick.receipts.match.traced import Traced

_MOST_TYPED = 200


def typed_into_files(
    origins: Sequence[Origin], operands: OperandSources, scales: set[int]
) -> Iterator[Traced]:
    """Only the last call that wrote a file is checked. The sources may use these `scales`."""
    writers = {
        change.path: origin
        for origin in origins
        for change in origin.changes
        if change.after and is_data(change.path)
    }
    for path, origin in writers.items():
        for text in _typed(origin)[:_MOST_TYPED]:
            is_long = "." in text or len(text) > 2
            is_figure = is_long and not (
                YEAR.fullmatch(text) or (text.isdigit() and is_constant(text))
            )
            forms = filter(None, [operand(text), *map(operand(text).counted_in, scales)])
            if is_figure and not any(operands.source_of(each, origin) for each in forms):
                [claim] = claims_in(text, [operand(text)])
                yield Traced(Number(text, path, "untraced", None), claim)


def _typed(origin: Origin) -> Sequence[str]:
    if origin.kind == "query":
        return [text for text in origin.operands if any(origin.index.find(operand(text)))]
    return origin.typed
