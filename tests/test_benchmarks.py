"""The benchmarks reach into the source, so a renamed function can break one unnoticed."""

import importlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PEERS = {"figured", "simpleeval", "pydantic_ai"}
MODULES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for folder in ("benchmarks", "evals")
    for path in sorted((ROOT / folder).rglob("*.py"))
    if "contestants" not in path.parts and path.stem != "__init__"
]


@pytest.mark.parametrize("module", MODULES)
def test_a_benchmark_can_be_imported(module):
    try:
        importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name not in PEERS:
            raise
        pytest.skip(f"{error.name} is installed only for measuring")
