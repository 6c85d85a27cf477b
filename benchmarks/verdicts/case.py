"""A run, and a later change to its files. A model wrote each, and labelled its numbers.

In the answer, «12.50» marks a number that is still true after the change, «!12.50» one that is
not, and «!12.50→14.00» one whose present value is plain.
"""

import os
import re
import tempfile
import time
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

import openpyxl
from msgspec import Struct, convert

from tallystick import Agent
from tallystick.core.messages import Call
from tallystick.receipts.replay.verdicts import NumberCheck
from tallystick.testing import ScriptedModel

Files = dict[str, str | dict[str, list[list[Any]]]]
"""Each file's text, or the rows of each sheet of a workbook."""

_MARK = re.compile("«(!?)([^«»→]*)(?:→([^«»]*))?»")


class Case(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    goal: str
    answer: str
    files: Files
    calls: tuple[dict[str, Any], ...]
    changed: Files = {}
    deleted: tuple[str, ...] = ()


class Judged(NamedTuple):
    """`check` is None for a number that didn't hold even before the change.

    With `names_a_change`, the report that gave the check names a file that changed or is new.
    """

    text: str
    is_true: bool
    now: str | None
    check: NumberCheck | None
    names_a_change: bool


def read_set(path: Path) -> list[Case]:
    return convert(tomllib.loads(path.read_text(encoding="utf-8"))["case"], list[Case])


def carry_out(case: Case) -> list[Judged]:
    calls = [Call(e["tool"], {k: v for k, v in e.items() if k != "tool"}) for e in case.calls]
    model = ScriptedModel(*calls, _MARK.sub(r"\2", case.answer))
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TALLY_HOME"] = str(Path(scratch, "home"))
        folder = Path(scratch, "work")
        _write(folder, case.files, time.time() - 60)
        with Agent(workspace=folder, model=model, numbers="flag") as agent:
            numbers = agent.run_sync(case.goal).numbers
            before = agent.verify_sync().numbers
            _write(folder, case.changed, time.time() + 60)
            for name in case.deleted:
                (folder / name).unlink()
            after = agent.verify_sync()
    held = {
        number.start: now
        for number, then, now in zip(numbers, before, after.numbers, strict=True)
        if number.where == "answer" and then.status == "holds"
    }
    judged, names_a_change = [], bool(after.changed_files or after.new_files)
    for mark in _MARK.finditer(case.answer):
        start = len(_MARK.sub(r"\2", case.answer[: mark.start()]))
        check = next(
            (held[at] for at in range(start - 1, start + len(mark[2])) if at in held), None
        )
        judged.append(Judged(mark[2], not mark[1], mark[3], check, names_a_change))
    return judged


def _write(folder: Path, files: Files, at: float) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_bytes(content.encode())
        else:
            book = openpyxl.Workbook(write_only=True)
            for title, rows in content.items():
                sheet = book.create_sheet(title)
                for row in rows:
                    sheet.append([None if cell == "" else cell for cell in row])
            book.save(path)
        os.utime(path, (at, at))
