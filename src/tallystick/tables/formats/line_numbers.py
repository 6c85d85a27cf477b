"""The line on which each row of a large text file starts."""

from dataclasses import replace

from tallystick.tables.columns.convert import Converted
from tallystick.tables.engine import Engine
from tallystick.tables.formats.large_text import CHUNK_BYTES, LargeText
from tallystick.tables.sql.quoting import literal
from tallystick.tables.table import RawTable


def number_rows(
    engine: Engine, text: LargeText, skipped: int, converted: Converted, raw: RawTable
) -> tuple[Converted, str]:
    """The stored table, and SQL for each row's line. `skipped` lines come before the first row."""
    by_position = f"(file_row_number + {skipped + 1})"
    ending = text.tail[len(text.tail.rstrip("\r\n")) :]
    blank_at_end = max(0, ending.count("\n") - 1)
    if text.lines - skipped - converted.rows in (0, blank_at_end):
        return converted, by_position
    starts = engine.new_file(".txt")
    if _write_starts(text.path, skipped, str(starts)) != converted.rows:
        raw.warnings.append(
            "its quotes don't pair up, so some lines may have been read as part of one cell, "
            "and _row counts rows and not lines"
        )
        return converted, by_position
    path = engine.new_file(".parquet")
    lines = f"read_csv({literal(starts)}, header = false, columns = {{_row: 'BIGINT'}})"
    engine.rows(
        f"COPY (SELECT * EXCLUDE (file_row_number) FROM {converted.source} "
        f"POSITIONAL JOIN {lines}) TO {literal(path)} (FORMAT parquet, COMPRESSION uncompressed)"
    )
    converted.path.unlink()
    return replace(converted, path=path), "_row"


def _write_starts(path: str, skipped: int, output: str) -> int:
    """Writes and counts the lines where a row starts: those not blank and not inside quotes."""
    import numpy as np

    line = quotes = count = 0
    with open(path, "rb") as file, open(output, "w") as starts:
        while chunk := file.read(CHUNK_BYTES) + file.readline():
            data = np.frombuffer(chunk, np.uint8)
            firsts = np.concatenate([[0], np.flatnonzero(data[:-1] == ord("\n")) + 1])
            positions = np.flatnonzero(data == ord('"'))
            is_outside = (np.searchsorted(positions, firsts) + quotes) % 2 == 0
            numbers = np.arange(line + 1, line + 1 + len(firsts))
            is_filled = (data[firsts] != ord("\n")) & (data[firsts] != ord("\r"))
            found = numbers[is_outside & is_filled & (numbers > skipped)]
            if len(found):
                starts.write("\n".join(map(str, found.tolist())) + "\n")
            line, quotes, count = line + len(firsts), quotes + len(positions), count + len(found)
    return count
