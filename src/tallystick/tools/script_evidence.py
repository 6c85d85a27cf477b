"""What a script's output depends on, and the reasons to doubt it, from what it was seen to do."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from tallystick.core.errors import ToolError
from tallystick.core.evidence import Evidence, FileVersion, Pitfall
from tallystick.core.files import is_code
from tallystick.core.suffixes import DELIMITED
from tallystick.sandbox.watching import Observed
from tallystick.tables.locate import listing_of
from tallystick.tables.names import format_of
from tallystick.tables.parsing_hazards import short_sums
from tallystick.tables.report_hazards import doubled_totals
from tallystick.tables.words import LOOKED_UP_HEADER
from tallystick.tools.script_source import ScriptSource
from tallystick.workspace.paths import Workspace
from tallystick.workspace.text import read_text
from tallystick.workspace.versions import version_of

MAX_FILES = 500
MAX_CHECKED_TABLES = 5
MAX_CHECKED_BYTES = 4 * 2**20
"""Reports with a total row are small, and looking for one in a large file would delay the run."""

_MOST_BYTES = {
    **dict.fromkeys(("delimited", "workbook", "word"), MAX_CHECKED_BYTES),
    "pdf": MAX_CHECKED_BYTES // 32,
}
"""The largest file checked, for each hand-formatted kind. A PDF's tables are far slower to find."""

_REPORTS = (".txt", ".md", ".json", ".jsonl")
_NOT_INPUTS = re.compile(r"(?:^|/)(?:\.venv|\.git|site-packages)/")
_BYTECODE = re.compile(r"__pycache__/([^./]+)\..*")
_BLANK_VALUE = re.compile(r"""(?i)['"](?:\s*|na|nan|null|none)['"]$|NoneType""")
_INFLATED = re.compile(r"(-?[0-9]+(?:\.[0-9]+)?) (\S+) (.+)")
_UNREAD_FIGURE = re.compile(r"ValueError.* '[-$€£]?[0-9][0-9.,]*[^0-9 ']*'$")
_QUOTED_VALUE = re.compile(r"'([^']+)'$")


def with_inputs(
    printed: Evidence,
    name: str,
    seen: Observed,
    source: ScriptSource,
    workspace: Workspace,
    swapped: set[str],
) -> Evidence:
    """Add the script's inputs and warnings to its evidence. The warnings call the script `name`.

    A library written in C opens files unseen, so a file that the code names counts as read too.
    """
    names = [each for each in (*source.strings(), *printed.literals) if format_of(each)]
    named = [each for each in names if each not in {*seen.write, *seen.append, *swapped}]
    opened = (_BYTECODE.sub(r"\1.py", path) for path in seen.read if not _NOT_INPUTS.search(path))
    files = tuple(_versions([printed.detail, *opened, *named], workspace))
    pitfalls, about_tables = _table_faults(name, source, files, workspace)
    return replace(
        printed,
        files=files,
        listings=tuple(listing_of(f"{folder}/*", workspace) for folder in seen.listed[:MAX_FILES]),
        warnings=(
            *_dropped(name, seen.skipped, source, files, workspace),
            *_about_pandas(name, seen, source),
            *_dropped_for_unused_columns(name, seen.dropped_for_gaps, source),
            *about_tables,
        ),
        pitfalls=(*pitfalls, *_inflated(name, seen.inflated), *_text_faults(files, workspace)),
    )


def _about_pandas(script: str, seen: Observed, source: ScriptSource) -> Iterator[str]:
    """Each kind of warning is given once."""
    for each in seen.repeated[:1]:
        yield f"a merge in {script} repeats rows: {each}"
    for each in seen.overlapping[:1] if not source.removes_duplicates() else ():
        yield f"concat() in {script} has {each} rows twice, as its parts overlap"
    for each in seen.dropped[:1]:
        yield f"dropna() in {script} left out {each} rows, for a gap in any column"
    for each in seen.deduplicated[:1] if source.adds_up() else ():
        yield f"drop_duplicates() in {script} left out {each} rows, which may only be alike"
    for each in seen.swapped[:1]:
        yield (
            f"to_datetime() in {script} took the day first in some dates and the month first in "
            f"others: {each}"
        )


def _inflated(script: str, records: Sequence[str]) -> Iterator[Pitfall]:
    for found in filter(None, map(_INFLATED.fullmatch, records)):
        wrong, right, column = found.groups()
        if LOOKED_UP_HEADER.search(column):
            continue
        reason = f'a merge in {script} repeats "{column}"; with each row once, the sum is {right}'
        yield Pitfall(wrong, reason, is_certain=False)


def _text_faults(files: Sequence[FileVersion], workspace: Workspace) -> Iterator[Pitfall]:
    """The wrong figures that follow from a file's text, without reading it as a table."""
    delimited = [each.path for each in files if each.path.lower().endswith((*DELIMITED, ".txt"))]
    reports = [each.path for each in files if each.path.lower().endswith(_REPORTS)]
    for path in delimited[:MAX_CHECKED_TABLES]:
        yield from short_sums(path, workspace)
    for path in reports[:MAX_CHECKED_TABLES]:
        yield from doubled_totals(path, workspace)


def _dropped_for_unused_columns(
    script: str, records: Sequence[str], source: ScriptSource
) -> Iterator[str]:
    """A row with no age must be left out of a mean age, but not out of a count of passengers."""
    for rows, _, column in (each.partition(" ") for each in records):
        if source.names_only_to_drop(column):
            yield f'{script} left out {rows} rows that have no "{column}", which it never uses'
            return


def _versions(paths: Iterable[str], workspace: Workspace) -> Iterable[FileVersion]:
    found: dict[str, FileVersion] = {}
    for given in dict.fromkeys(paths):
        with suppress(ToolError, OSError, ValueError):
            path = workspace.resolve(given)
            if len(found) < MAX_FILES and workspace.is_file(path):
                with workspace.open(path) as file:
                    found[path] = FileVersion(path, version_of(file))
    return found.values()


def _dropped(
    script: str,
    errors: list[str],
    source: ScriptSource,
    files: Sequence[FileVersion],
    workspace: Workspace,
) -> Iterator[str]:
    """Warn of skipped values. A header is harmless, as is a blank unless it takes others along."""
    tables = [each.path for each in files if format_of(each.path)]
    if not tables:
        # Most lines of a log are of no interest, but a figure that didn't parse is.
        has_inputs = any(not is_code(each.path) for each in files)
        errors = [each for each in errors if has_inputs and _UNREAD_FIGURE.search(each)]
    if not errors:
        return
    headers = ""
    for path in tables:
        with suppress(ToolError, OSError), workspace.open(path) as file:
            headers += (read_text(file, 10_000) or "").partition("\n")[0]
    is_a_gap_harmless = not source.converts_values_together()
    lost = [
        error
        for error in errors
        if not (is_a_gap_harmless and _BLANK_VALUE.search(error))
        and not ((value := _QUOTED_VALUE.search(error)) and value[1] in headers)
    ]
    if lost:
        count = "a value" if len(lost) == 1 else f"{len(lost):,} values"
        yield f"{script} left out {count} without saying so ({lost[0]})"


def _table_faults(
    script: str, source: ScriptSource, files: Sequence[FileVersion], workspace: Workspace
) -> tuple[list[Pitfall], list[str]]:
    """Figures that would be wrong if the script printed them, and warnings for its whole output."""
    limits = ((each.path, _MOST_BYTES.get(format_of(each.path) or "")) for each in files)
    tables = [(path, most) for path, most in limits if most]
    small = [
        path
        for path, most in tables[:MAX_CHECKED_TABLES]
        if (info := workspace.stat(path)) and info.st_size <= most
    ]
    if not small:
        return [], []
    # These load DuckDB, which a script that opens no table should not wait for.
    from tallystick.tables.join_hazards import join_pitfalls
    from tallystick.tables.script_hazards import hazards_of

    joinable = [path for path in small if format_of(path) != "pdf"]
    pitfalls, warnings = join_pitfalls(joinable, workspace) if len(joinable) > 1 else [], []
    for path in small:
        hazards = hazards_of(path, workspace)
        pitfalls += hazards.pitfalls
        if source.adds_up_every_row():
            warnings += hazards.duplicates
        if hazards.runs_newest_first and source.relies_on_row_order():
            warnings.append(f"{path} runs newest first, and {script} takes it in that order")
    return pitfalls, warnings
