"""The `figured` library as a checker. It takes tables, so each source is turned into one."""

import csv
from typing import Any

import figured
from figured.extract import extract_numbers

from benchmarks.receipts_accuracy.scoring import Checker
from tallystick.core.state import RunState

TIGHT: dict[str, Any] = {"rel_tolerance": 0.0005, "ignore_below": 0.0, "derivations": ["cell"]}


def checker(**policy: Any) -> Checker:
    def check(state: RunState, text: str) -> list[tuple[int, int]]:
        report = figured.trace(text, results=_tables(state), **policy)
        flagged = (each.figure for each in report.results if each.status == "ungrounded")
        return [(figure.start, figure.end) for figure in flagged]

    return check


def _tables(state: RunState) -> list[list[list[Any]]]:
    tables = [_column(text) for text in state.said]
    for done in state.earlier + state.calls:
        text = done.outcome.text
        if str(done.call.args.get("file_path")).endswith(".csv"):
            rows = csv.reader(text.splitlines()[1:], delimiter=";" if ";" in text else ",")
            tables.append([list(row) for row in rows])
        else:
            tables.append(_column(text))
    return [table for table in tables if table]


def _column(text: str) -> list[list[Any]]:
    return [[figure.value] for figure in extract_numbers(text)]
