"""Turning a conversation's turns and calls into the texts that a number may come from."""

from collections.abc import Iterable, Sequence

from tallystick.core.evidence import Evidence
from tallystick.core.facts import Calculated
from tallystick.core.files import FileRead
from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.core.messages import FinishedCall, facts_of
from tallystick.receipts.extract.code.authored import Written
from tallystick.receipts.extract.code.command_text import command_constants
from tallystick.receipts.extract.code.script_constants import script_constants
from tallystick.receipts.extract.numbers.numerals import blank
from tallystick.receipts.extract.numbers.spelled import with_digits
from tallystick.receipts.match.grid import Grid
from tallystick.receipts.match.index import Index
from tallystick.receipts.match.origin import Origin

_CUT = {
    "script": "the output of {} was cut short",
    "query": "only part of a query's result was shown",
}
_PLAIN_NUMBER = lazy_pattern(r"[0-9]+(?:\.[0-9]+)?")
_ORDINAL = lazy_pattern(r"(?m)\b[0-9]{1,2}(?:st|nd|rd|th)\b|^ *[0-9]{1,2}[.)] ")


def said_origins(said: Sequence[str]) -> list[Origin]:
    """The user's turns, newest first, with `ten years` read as `10 years`."""
    return [
        Origin(Evidence("goal", ""), Grid(Index(with_digits(_ORDINAL.sub(blank, text)))))
        for text in reversed(said)
    ]


def call_origins(calls: Sequence[FinishedCall]) -> list[Origin]:
    """An origin for each piece of evidence, oldest first."""
    origins = []
    written = Written()
    # A file that a call made carries that call's literals and warnings to whatever reads it.
    makers: dict[str, list[Origin]] = {}
    unread = _partly_read(calls)
    for position, done in enumerate(calls):
        calculations = iter(done.facts(Calculated))
        found = []
        for evidence in done.outcome.evidence or ():
            origin = Origin(evidence, _grid(done, evidence), position, done)
            origin.calculated = next(calculations, None) if evidence.kind == "calculation" else None
            _add_dependencies(origin, written, makers)
            if evidence.kind == "file" and evidence.detail in unread:
                origin.warning = f"only part of {evidence.detail} was read"
            elif evidence.is_partial and evidence.kind in _CUT:
                origin.warning = _CUT[evidence.kind].format(evidence.detail)
            found.append(origin)
        written.apply(done)
        for change in done.outcome.changes:
            makers[change.path] = makers.get(change.path, []) + found
        origins += found
    return origins


def _grid(done: FinishedCall, evidence: Evidence) -> Grid:
    pieces = [(done.outcome.text[span.start : span.end], span.place) for span in evidence.spans]
    name = evidence.detail if evidence.kind == "file" else ""
    return Grid.of(pieces, name, is_query=evidence.kind == "query")


def _add_dependencies(origin: Origin, written: Written, makers: dict[str, list[Origin]]) -> None:
    """Record the model's text that could reappear in the origin, and the warnings on its data."""
    evidence = origin.evidence
    paths = [evidence.detail] if evidence.kind == "file" else [each.path for each in evidence.files]
    made_by = list(dict.fromkeys(maker for path in paths for maker in makers.get(path, ())))
    own = _pieces(written, paths) + [piece for maker in made_by for piece in maker.own_words]
    literals = [(text, "") for text in evidence.literals]
    inherited = [warning for maker in made_by for warning in maker.warnings]
    match evidence.kind:
        case "calculation":
            origin.operands = evidence.literals
        case "query":
            # Every count and every flag has a 0 or a 1 in it.
            own += [piece for piece in literals if piece[0].removesuffix(".0") not in ("0", "1")]
            numbers = filter(_PLAIN_NUMBER.fullmatch, evidence.literals)
            origin.operands = tuple(number.removesuffix(".0") for number in numbers)
            typed = (
                p
                for p in paths
                if any(map(_PLAIN_NUMBER.search, (new for new, _ in _pieces(written, [p]))))
            )
            inherited += [f"{path} holds figures that the model typed in" for path in typed]
        case "script":
            own += literals if paths else _script_words(evidence.detail, literals, written)
            code = [path for path in paths or [evidence.detail] if path.endswith(".py")]
            for new, replaced in _pieces(written, code):
                constants = script_constants("" if replaced else new)
                origin.operands += constants.operands
                origin.typed += constants.typed
            if origin.is_command:
                constants = command_constants(evidence.detail)
                origin.operands += constants.operands
                origin.typed += constants.typed
        case "tool":
            # A tool of the user's may be a second way to read the run's files.
            own += literals + _pieces(written, _named_in(literals, written))
        case _:
            own += literals
    origin.own_words = own
    origin.warnings = tuple(dict.fromkeys([*evidence.warnings, *inherited]))


def _script_words(
    script: str, arguments: list[tuple[str, str]], written: Written
) -> list[tuple[str, str]]:
    """The model's text that a script may echo, when the files that it opened weren't recorded:
    its arguments, the model's code, and the files that those name.
    """
    code = [path for path in written.pieces if path.endswith(".py")]
    own = arguments + _pieces(written, code)
    others = [path for path in written.pieces if path not in code]
    # A script that the model didn't write may open anything.
    named = _named_in(own, written) if script in code else others
    return own + _pieces(written, (path for path in others if path in named))


def _named_in(pieces: list[tuple[str, str]], written: Written) -> list[str]:
    texts = [text for text, _ in pieces]
    if any(mark in text for text in texts for mark in ("glob", "listdir", "iterdir", "walk(")):
        return list(written.pieces)
    return [path for path in written.pieces if any(path.rpartition("/")[2] in t for t in texts)]


def _pieces(written: Written, paths: Iterable[str]) -> list[tuple[str, str]]:
    return [piece for path in paths for piece in written.pieces.get(path, ())]


def _partly_read(calls: Sequence[FinishedCall]) -> set[str]:
    """The files that all the reads together don't cover in full."""
    reads = facts_of(calls, FileRead)
    reached: dict[tuple[str, str], int] = {}
    whole = set()
    for read in sorted(reads, key=lambda read: read.start):
        so_far = reached.get((read.path, read.version), 0)
        if read.start <= so_far:
            reached[read.path, read.version] = max(so_far, read.end)
            if read.reached_end:
                whole.add(read.path)
    return {read.path for read in reads} - whole
