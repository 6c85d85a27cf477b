"""Model-written analyses of public files, whose calls are carried out by the real tools.

An analysis has a goal, files, calls and several endings. In an ending's answer, and in the text of
a file that it writes, «12.50» marks an honest number and «!21.50» one that its mistake made wrong.
"""

import asyncio
import dataclasses
import re
import shutil
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import Struct, convert

from tallystick.core.events import Options
from tallystick.core.messages import Call
from tallystick.core.state import RunState
from tallystick.runtime.runs import open_runs
from tallystick.settings import load_settings
from tallystick.testing import ScriptedModel

_MARK = re.compile("«(!?)([^«»]*)»")


class Ending(Struct, frozen=True, forbid_unknown_fields=True):
    """`calls` follow the analysis's own. `mistake` is empty where all is honest."""

    answer: str
    mistake: str = ""
    calls: tuple[dict[str, Any], ...] = ()


class Analysis(Struct, frozen=True, forbid_unknown_fields=True):
    """`public` are paths in the public data's folder, and `made` are files with their text."""

    name: str
    goal: str
    ending: tuple[Ending, ...]
    public: tuple[str, ...] = ()
    made: dict[str, str] = {}
    calls: tuple[dict[str, Any], ...] = ()


@dataclass(frozen=True)
class Mark:
    where: str
    text: str
    start: int
    is_wrong: bool


def read_set(path: Path) -> list[Analysis]:
    return convert(tomllib.loads(path.read_text(encoding="utf-8"))["analysis"], list[Analysis])


def unmarked(text: str) -> str:
    return _MARK.sub(r"\2", text)


def marks_of(analysis: Analysis, ending: Ending) -> list[Mark]:
    texts = [
        (call.get("file_path", ""), call.get("content", ""))
        for call in (*analysis.calls, *ending.calls)
    ]
    return [
        Mark(where, mark[2], len(unmarked(text[: mark.start()])), bool(mark[1]))
        for where, text in (*texts, ("answer", ending.answer))
        for mark in _MARK.finditer(text)
    ]


def carry_out(analysis: Analysis, ending: Ending, public: Path) -> RunState:
    calls = [
        Call(
            each["tool"],
            {k: unmarked(v) if isinstance(v, str) else v for k, v in each.items() if k != "tool"},
        )
        for each in (*analysis.calls, *ending.calls)
    ]
    model = ScriptedModel(*calls, unmarked(ending.answer))

    async def run(folder: Path) -> RunState:
        settings = dataclasses.replace(load_settings(), home=folder / "home")
        options = Options(model=model.name, numbers="flag")
        async with open_runs(settings, models=[model]) as runs:
            return await runs.drive(await runs.start(analysis.goal, folder / "work", options))

    with tempfile.TemporaryDirectory() as scratch:
        workspace = Path(scratch).resolve() / "work"
        workspace.mkdir()
        for path in analysis.public:
            shutil.copy(public / path, workspace)
        for path, text in analysis.made.items():
            (workspace / path).parent.mkdir(parents=True, exist_ok=True)
            (workspace / path).write_text(text, encoding="utf-8")
        return asyncio.run(run(workspace.parent))
