"""What `search_files` costs on a repository, beside ripgrep, which must be on PATH."""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tallystick.core.tool import ToolContext
from tallystick.tools.search_engine import search_workspace

TURNS = 5
# They match little, since a search ends at its 200th line.
PATTERNS = ("tally_no_such_name", r"def \w+_tallies\(", r"(?i)tally(sticks|marks)")


def seconds(work: Callable[[], object]) -> float:
    began = time.monotonic()
    work()
    return time.monotonic() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    folder = parser.parse_args().repository.resolve()
    with tempfile.TemporaryDirectory() as home:
        context = ToolContext(folder, Path(home))
        for pattern in PATTERNS:
            ours = partial(search_workspace, context, pattern, "")
            assert "took too long" not in ours().text
            argv = ["rg", "--hidden", "--no-require-git", "-g", "!.git", "-n", pattern, "."]
            ripgrep = partial(subprocess.run, argv, cwd=folder, capture_output=True)
            times = [(seconds(ripgrep), seconds(ours)) for _ in range(TURNS)]
            theirs, own = map(statistics.median, zip(*times, strict=True))
            print(f"{pattern:<26} ripgrep {theirs:.2f} s, ours {own:.2f} s, {own / theirs:.1f}x")


if __name__ == "__main__":
    main()
