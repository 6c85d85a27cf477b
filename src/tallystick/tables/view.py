"""What a name in a query refers to: one table, or a glob's tables combined by column name."""

from dataclasses import dataclass

from tallystick.core.wording import counted, listed
from tallystick.tables.columns.convert import stored_source
from tallystick.tables.engine import Engine
from tallystick.tables.results import DATE_TYPES, NUMBER_TYPES, ColumnType
from tallystick.tables.sql.quoting import identifier, literal
from tallystick.tables.table import Column, Table
from tallystick.tables.words import AMOUNT_HEADER, MONEY_HEADER


@dataclass(frozen=True, slots=True)
class ViewColumn:
    """`parts` maps the index of each table that has this column to that table's own column."""

    index: int
    name: str
    parts: dict[int, Column]

    @property
    def types(self) -> set[ColumnType]:
        return {part.type for part in self.parts.values() if not part.is_empty}

    @property
    def type(self) -> ColumnType:
        if self.types <= NUMBER_TYPES or self.types <= DATE_TYPES or len(self.types) == 1:
            widest: tuple[ColumnType, ...] = ("float", "decimal", "timestamp", *self.types, "text")
            return next(each for each in widest if each in self.types or each == "text")
        return "text"

    @property
    def is_money(self) -> bool:
        """Judged by the column's name. Integers under `total` or `value` may well be counts."""
        header = MONEY_HEADER if self.type == "decimal" else AMOUNT_HEADER
        return self.type in ("decimal", "integer") and bool(header.search(self.name))

    @property
    def unread(self) -> str:
        """The name of the column holding the text of cells that didn't parse, or "" if all did."""
        return f"_unread_{self.index}" if any(p.unread for p in self.parts.values()) else ""

    @property
    def currency(self) -> str:
        return f"_currency_{self.index}" if any(p.currency for p in self.parts.values()) else ""


class View:
    """Three views in DuckDB. `sql_name` names the one with only the file's own columns.

    `with_places` adds `_file` and `_row`. `with_details` adds what the checks need: `_table`, the
    table's index, and each column's unread texts and currencies.
    """

    def __init__(self, name: str, tables: list[Table], sql_name: str) -> None:
        self.name = name
        self.tables = tables
        self.sql_name = sql_name
        self.with_places = f"{sql_name}\x01places"
        self.with_details = f"{sql_name}\x01details"
        self.rows = sum(table.rows for table in tables)
        self.columns: dict[str, ViewColumn] = {}
        for at, table in enumerate(tables):
            for column in table.columns:
                new = ViewColumn(len(self.columns), column.name, {})
                self.columns.setdefault(column.name.casefold(), new).parts[at] = column

    @property
    def label(self) -> str:
        """The name with the sheet that was chosen, where the query named none."""
        return self.tables[0].name if len(self.tables) == 1 else self.name

    @property
    def own_columns(self) -> str:
        return ", ".join(identifier(column.name) for column in self.columns.values())

    def notes(self) -> list[str]:
        if len(self.tables) == 1:
            return [f"{self.label}: {note}" for note in self.tables[0].notes]
        files = listed([table.file for table in self.tables], most=12)
        holders: dict[str, list[str]] = {}
        for table in self.tables:
            for note in table.notes:
                holders.setdefault(note, []).append(table.name)
        return [f"{self.name}: unites {counted(len(self.tables), 'file')}: {files}"] + [
            f"{self.name if len(names) == len(self.tables) else listed(names)}: {note}"
            for note, names in holders.items()
        ]

    def create(self, engine: Engine) -> None:
        details = identifier(self.with_details)
        selects = " UNION ALL ".join(map(self._select, range(len(self.tables))))
        engine.rows(
            f"CREATE TEMP VIEW {details} AS {selects}; "
            f"CREATE TEMP VIEW {identifier(self.sql_name)} AS "
            f"SELECT {self.own_columns} FROM {details}; "
            f"CREATE TEMP VIEW {identifier(self.with_places)} AS "
            f"SELECT {self.own_columns}, _file, _row FROM {details}"
        )

    def _select(self, at: int) -> str:
        table = self.tables[at]
        cells = [f"{literal(table.file)} AS _file", f"{table.row} AS _row", f"{at} AS _table"]
        for column in self.columns.values():
            part = column.parts.get(at)
            # A bare NULL has no type, so an empty column can be summed as well as searched.
            value = "NULL" if part is None or part.is_empty else part.value
            if column.type == "text" and len(column.types) > 1:
                value = f"CAST({value} AS VARCHAR)"
            cells.append(f"{value} AS {identifier(column.name)}")
            if column.unread:
                cells.append(f"{(part and part.unread) or 'NULL::VARCHAR'} AS {column.unread}")
            if column.currency:
                cells.append(f"{(part and part.currency) or 'NULL::VARCHAR'} AS {column.currency}")
        return f"SELECT {', '.join(cells)} FROM {stored_source(table.stored)} WHERE {table.kept}"
