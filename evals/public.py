"""Questions on public files, which are kept outside the project: DABench's, and those on files as
people saved them. Each is asked in a folder that holds only its file.
"""

import json
import re
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path

from evals.checks import Attempt, Check, Goal, says

_NUMBER = re.compile(r"[-−]?[$£€]?\d+(?:,\d{3})*(?:\.\d+)?(?:e-?\d+)?")


def public_goals(folder: Path) -> dict[str, list[Goal]]:
    return {"dabench": _dabench(folder / "dabench"), "files": _files(folder / "files")}


def _dabench(folder: Path) -> list[Goal]:
    """Each question comes with its `constraints`, since the published answer rests on them."""
    lines = (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    return [
        _goal(
            f"dabench-{each['id']}",
            f"{each['question']}\n{each['constraints']}",
            folder / each["file"],
            each["answers"].values(),
        )
        for each in map(json.loads, lines)
    ]


def _files(folder: Path) -> list[Goal]:
    return [
        _goal(
            f"{Path(each['file']).stem}-{at}",
            asked["question"],
            folder / each["file"],
            [asked["answer"]],
        )
        for each in json.loads((folder / "index.json").read_text(encoding="utf-8"))
        for at, asked in enumerate(each["questions"], 1)
        if not isinstance(asked["answer"], str)
    ]


def _goal(name: str, question: str, file: Path, answers: Iterable[object]) -> Goal:
    checks = tuple(_has(str(answer)) for answer in answers)
    return Goal(name, question, {file.name: file.read_bytes()}, checks)


def _has(answer: str) -> Check:
    """A number must have the right sign, and round to the published one. A text must be there."""
    if not _NUMBER.fullmatch(answer):
        return says(re.escape(answer))
    slack = Decimal(5).scaleb(-len(answer.partition(".")[2]) - 1) if "." in answer else 0

    def check(attempt: Attempt) -> bool:
        found = (
            re.sub("[$£€,]", "", each).replace("−", "-") for each in _NUMBER.findall(attempt.answer)
        )
        return any(abs(Decimal(each) - Decimal(answer)) <= slack for each in found)

    return check
