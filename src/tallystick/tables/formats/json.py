"""JSON and JSON Lines: a list of records, or an object that holds such lists under its keys."""

import json
import os
import re
from itertools import compress

import duckdb
import msgspec

from tallystick.core.errors import ToolError
from tallystick.core.wording import listed
from tallystick.documents.errors import Unreadable
from tallystick.tables.build import build_table
from tallystick.tables.columns.patterns import NATIVE
from tallystick.tables.formats.json_keys import key_spelled_twice, with_keys_united
from tallystick.tables.formats.json_nested import currency_field, nested_sql
from tallystick.tables.formats.json_rows import read_rows
from tallystick.tables.formats.source import Source
from tallystick.tables.layout.column_names import unique_names
from tallystick.tables.layout.extract import check_width
from tallystick.tables.sql.errors import first_sentence
from tallystick.tables.sql.quoting import identifier, literal
from tallystick.tables.table import RawTable, Table
from tallystick.workspace.text import form_of_file

MAX_OBJECT_BYTES = 512 * 2**20
"""A file that is one object is held in memory. Lists and JSON Lines have no limit."""

_MAX_RECORD_BYTES = 2**24
_MAX_DEPTH = 4
_LIST_OF_OBJECTS = re.compile(rb"\[\s*\{")
_LIST_OF_ROWS = re.compile(rb"\[\s*\[(?!\s*\{)")
_DETAILS_THEN_A_LIST = re.compile(rb"\[\s*\{[^{}]*\}\s*,\s*\[\s*\{")
"""A service may reply with a pair: the details of the page, and then its records."""

_ONE_OBJECT = (
    "it is one object with no list of objects, so it was read as one row. If its keys are rows or "
    "whole columns, save it as a list of records, or use unnest()"
)


class JsonReader:
    def __init__(self, source: Source) -> None:
        self._source = source
        form = form_of_file(source.file)
        if form is None:
            raise Unreadable(source.path, "it is not text")
        self._path = source.copy_as_utf8(form, ".json")
        with self._path.open("rb") as file:
            head = file.read(4096).lstrip()
        self._start = head[:1]
        if not self._start:
            raise Unreadable(source.path, "it is empty")
        is_named_lines = source.path.lower().endswith(("jsonl", "ndjson"))
        self._is_lines = is_named_lines and not _LIST_OF_OBJECTS.match(head)
        holds_lists = self._start == b"{" or _DETAILS_THEN_A_LIST.match(head)
        self._is_grid = not is_named_lines and bool(_LIST_OF_ROWS.match(head))
        self._lists = self._find_lists() if holds_lists and not self._is_lines else {}

    def parts(self) -> list[str]:
        return list(self._lists) or [""]

    def read(self, part: str) -> Table:
        if self._is_grid and not part:
            return build_table(self._source, read_rows(self._source, self._whole()))
        notes = []
        path, layout = self._path, "array" if self._start == b"[" else "unstructured"
        if part or self._lists:
            largest = max(self._lists, key=lambda key: len(self._lists[key]), default="")
            part = self._source.choose(part, list(self._lists), "list") if part else largest
            if others := [f'"{key}"' for key in self._lists if key != part]:
                notes.append(f"the file's other lists were not read: {listed(others)}")
            path, layout = self._source.engine.new_file(".json"), "array"
            path.write_bytes(self._lists[part])
        try:
            raw = self._records(str(path), "unstructured" if self._is_lines else layout)
            raw.part, raw.notes = part, notes + raw.notes
            table = build_table(self._source, raw)
        except duckdb.InvalidInputException as error:
            reason = re.sub(r' in file "[^"]*"', "", first_sentence(error))
            raise Unreadable(self._source.path, f"it is not valid JSON: {reason}") from None
        if layout != "array" and table.rows == 1 and len(raw.nested) == len(raw.names) > 1:
            return msgspec.structs.replace(table, notes=(*table.notes, _ONE_OBJECT))
        return table

    def _whole(self) -> bytes:
        if os.path.getsize(self._path) > MAX_OBJECT_BYTES:
            limit = MAX_OBJECT_BYTES >> 20
            raise Unreadable(self._source.path, f"it is over {limit} MB, and no list of objects")
        return self._path.read_bytes()

    def _find_lists(self) -> dict[str, bytes]:
        try:
            return _lists_in(self._whole(), "", _MAX_DEPTH)
        except (msgspec.DecodeError, RecursionError):
            # The file may be JSON Lines with another extension. If not, DuckDB reports the error.
            return {}

    def _records(self, path: str, layout: str) -> RawTable:
        engine = self._source.engine
        table = engine.new_name("records")
        engine.rows(
            f"CREATE TEMP TABLE {table} AS SELECT json AS j "
            f"FROM read_json_objects({literal(path)}, "
            f"format = '{layout}', maximum_object_size = {_MAX_RECORD_BYTES})"
        )
        structure = json.loads(engine.row(f"SELECT json_group_structure(j) FROM {table}")[0] or "0")
        if not isinstance(structure, dict) or not structure:
            raise ToolError("it holds no list of objects, which is what a table is in JSON")
        check_width(len(structure))
        keys = ["/" + key.replace("~", "~0").replace("/", "~1") for key in structure]
        nested = {at for at, kind in enumerate(structure.values()) if not isinstance(kind, str)}
        columns = [f"SELECT j -> {literal(key)} AS j FROM {table}" for key in keys]
        cells = [
            nested_sql(engine, columns[at], kind, f"p[{at + 1}]") if at in nested else _cell_sql(at)
            for at, kind in enumerate(structure.values())
        ]
        named = ", ".join(f"{cell} AS c{at}" for at, cell in enumerate(cells))
        picked = f"json_extract(j, [{', '.join(map(literal, keys))}]) AS p"
        source = f"SELECT _row, {named} FROM (SELECT rowid + 1 AS _row, {picked} FROM {table})"
        names = unique_names(list(structure))
        raw = RawTable(source, names, "record", nested=nested, separator=",", is_report=False)
        raw = with_keys_united(engine, raw, list(structure))
        raw.doubts |= {
            name: f'column "{name}" has the key "{key}" in more than one case, so it was left '
            "as JSON, where a path finds only the spelling that it names"
            for name, kind in zip(names, structure.values(), strict=True)
            if (key := key_spelled_twice(kind))
        }
        lists = list(compress(names, map(_holds_records, structure.values())))
        if lists and engine.row(f"SELECT count(*) FROM {table}")[0] == 1:
            raw.notes.append(
                f'it has one record. For the records in "{lists[0]}", select '
                f"unnest({identifier(lists[0])}, recursive := true)"
            )
        raw.currency_keys = dict(zip(names, map(currency_field, structure.values()), strict=True))
        return raw


def _holds_records(structure: object) -> bool:
    return isinstance(structure, list) and isinstance(structure[0], dict)


def _cell_sql(at: int) -> str:
    value = f"p[{at + 1}]"
    mark = f"if(json_type({value}) IN ('DOUBLE', 'BIGINT', 'UBIGINT'), '{NATIVE}', '')"
    return f"{mark} || ({value} ->> '$')"


def _lists_in(data: bytes, prefix: str, depth: int) -> dict[str, bytes]:
    """Each list of objects, keyed by the dotted path that leads to it."""
    found: dict[str, bytes] = {}
    inner = msgspec.json.decode(data, type=dict[str, msgspec.Raw] | list[msgspec.Raw])
    for key, raw in inner.items() if isinstance(inner, dict) else enumerate(inner, 1):
        value = bytes(raw)
        if _LIST_OF_OBJECTS.match(value):
            found[f"{prefix}{key}"] = value
        elif value.startswith(b"{") and depth:
            found |= _lists_in(value, f"{prefix}{key}.", depth - 1)
    return found
