"""The text that the model itself put into files, which is a claim and never a source."""

import re
from collections.abc import Iterable

from tallystick.core import suffixes
from tallystick.core.facts import Authored, ScriptRan
from tallystick.core.files import FileWritten, is_data, is_prose
from tallystick.core.messages import FinishedCall
from tallystick.receipts.extract.cell_separators import with_cells_split
from tallystick.receipts.extract.code.command_text import text_written
from tallystick.receipts.extract.code.script_text import written_literals

_SETTINGS_OR_DATA = (".yaml", ".yml", ".toml")


class Written:
    """The text written by the model that each file still holds, after the calls applied so far.

    A piece is some new text, with the text that it replaced: an edit repeats its surroundings.
    """

    def __init__(self, calls: Iterable[FinishedCall] = ()) -> None:
        self.pieces: dict[str, tuple[tuple[str, str], ...]] = {}
        for done in calls:
            self.apply(done)

    def apply(self, done: FinishedCall) -> None:
        for change in done.outcome.changes:
            if change.after is None:
                self.pieces.pop(change.path, None)
        for write in done.facts(FileWritten):
            if write.base is None:
                self.pieces.pop(write.path, None)
        for fact in done.facts(Authored):
            self._write(fact)

    def _write(self, fact: Authored) -> None:
        pieces = list(self.pieces.get(fact.path, ())) if fact.how != "whole" else []
        if fact.how == "edited":
            self.pieces[fact.path] = tuple(_edited(pieces, fact.replaced, fact.text))
        else:
            self.pieces[fact.path] = (*pieces, (fact.text, ""))


def authored_texts(calls: Iterable[FinishedCall]) -> list[tuple[str, str, str]]:
    """The model's prose and data still in files, as (path, text, replaced text) for each piece."""
    written = Written()
    by_scripts: dict[str, str] = {}
    for done in calls:
        written.apply(done)
        ran = next(iter(done.facts(ScriptRan)), None)
        files = [change for change in done.outcome.changes if not change.is_folder]
        prose = [change for change in files if is_prose(change.path)]
        for change in prose:
            by_scripts.pop(change.path, None)
        # With several files, there is no telling which string went to which.
        is_only_file = len(prose) == len(files) == 1 and prose[0].after
        if ran and is_only_file and (text := _fixed_text(ran, written)):
            by_scripts[prose[0].path] = text
    direct = [(path, *piece) for path, pieces in written.pieces.items() for piece in pieces]
    return [each for each in direct if is_prose(each[0]) or is_data(each[0])] + [
        (path, text, "") for path, text in by_scripts.items()
    ]


def settings_or_data(calls: Iterable[FinishedCall]) -> list[tuple[str, str]]:
    """The YAML and TOML files that the model wrote whole, which may hold settings or data."""
    files = (e for e in Written(calls).pieces.items() if e[0].lower().endswith(_SETTINGS_OR_DATA))
    return [(path, new) for path, pieces in files for new, old in pieces if not old]


def _fixed_text(ran: ScriptRan, written: Written) -> str:
    if ran.is_command:
        return text_written(ran.path)
    return written_literals("\n".join(new for new, _ in written.pieces.get(ran.path, ())))


def as_table(path: str, text: str) -> str:
    """A CSV file's text as a Markdown table's, at the same offsets."""
    if not path.lower().endswith(suffixes.DELIMITED):
        return text
    cells = with_cells_split(text, ".csv")
    separator = "\t" if "\t" in cells else ";"
    return re.sub(f'"[^"]*"|({separator})', lambda found: "|" if found[1] else found[0], cells)


def _edited(pieces: list[tuple[str, str]], old: str, new: str) -> list[tuple[str, str]]:
    if any(old in text for text, _ in pieces):
        return [(text.replace(old, new), replaced) for text, replaced in pieces]
    # The edit extends beyond the model's own text, and absorbs any pieces that it covers.
    covered = [piece for piece in pieces if piece[0].strip() and piece[0].strip() in old]
    for text, replaced in covered:
        old = old.replace(text.strip(), replaced)
    return [*(piece for piece in pieces if piece not in covered), (new, old)]
