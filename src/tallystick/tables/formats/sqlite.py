"""The tables and views of a SQLite database."""

import operator
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from tallystick.core.errors import ToolError
from tallystick.core.wording import listed
from tallystick.documents.errors import Unreadable
from tallystick.tables.build import build_table
from tallystick.tables.formats.source import Source
from tallystick.tables.layout.column_names import unique_names
from tallystick.tables.layout.extract import load_lines
from tallystick.tables.sql.quoting import identifier
from tallystick.tables.table import RawTable, Table

COMPANIONS = ("-wal", "-journal")
"""Files beside a database that hold its latest changes, or roll back an unfinished one."""

_STEPS_BETWEEN_CHECKS = 100_000


class SqliteReader:
    """Works on a copy: SQLite writes beside a database even to read it, and follows links."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._copy = source.engine.new_file(".db")
        source.file.seek(0)
        with self._copy.open("wb") as copy:
            shutil.copyfileobj(source.file, copy)
        for suffix in COMPANIONS:
            with (
                suppress(FileNotFoundError),
                source.workspace.open(source.path + suffix) as companion,
                open(f"{self._copy}{suffix}", "wb") as copy,
            ):
                shutil.copyfileobj(companion, copy)

    def parts(self) -> list[str]:
        with self._connection() as connection:
            found = connection.execute(
                "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') "
                r"AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name"
            )
            return [name for (name,) in found]

    def read(self, part: str) -> Table:
        source, names = self._source, self.parts()
        if not part and len(names) != 1:
            options = listed([f"'{source.path}#{name}'" for name in names], most=30)
            hint = f"Name one of its tables: {options}." if names else "It has no tables."
            raise ToolError(f"'{source.path}' is a database. {hint}")
        table = source.choose(part or names[0], names, "table")
        path = source.engine.new_file(".jsonl")
        with self._connection() as connection, path.open("w", encoding="utf-8") as file:
            described = connection.execute(f"SELECT * FROM {identifier(table)} LIMIT 0").description
            columns = [column[0] for column in described]
            lines = connection.execute(_lines_sql(table, columns))
            file.writelines(map(operator.itemgetter(0), lines))
        cells = load_lines(source.engine, str(path), len(columns))
        raw = RawTable(cells, unique_names(columns), "row", table, separator=",", is_report=False)
        return build_table(source, raw)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        engine = self._source.engine
        try:
            with closing(sqlite3.connect(self._copy)) as connection:
                connection.text_factory = lambda data: data.decode(errors="replace")
                # A view can run for ever.
                connection.set_progress_handler(engine.must_stop, _STEPS_BETWEEN_CHECKS)
                yield connection
        except sqlite3.Error as error:
            engine.check()
            raise Unreadable(
                self._source.path, f"it is damaged, encrypted or not SQLite ({error})"
            ) from None


def _lines_sql(table: str, columns: list[str]) -> str:
    """A query for each row as a line of JSON. A number is marked with char(1), which is `NATIVE`.

    Each cell's own type is tested, as SQLite allows any type in any column.
    """
    cells = [
        f"""json_quote(CASE typeof({name}) WHEN 'text' THEN {name} || ''
            WHEN 'blob' THEN '(' || length({name}) || ' bytes)' WHEN 'null' THEN NULL
            WHEN 'real' THEN char(1) || printf('%.15g', {name}) ELSE char(1) || {name} END)"""
        for name in map(identifier, columns)
    ]
    # Concatenate as a balanced tree, since SQLite limits how deep an expression may be.
    while len(cells) > 1:
        cells = [
            "(" + " || ',' || ".join(cells[at : at + 2]) + ")" for at in range(0, len(cells), 2)
        ]
    row = "row_number() OVER ()"
    return f"SELECT '[' || {row} || ',' || {cells[0]} || ']' || char(10) FROM {identifier(table)}"
