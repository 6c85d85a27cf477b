from contextlib import chdir, redirect_stdout
from io import StringIO

import pytest

from tests.receipts.scripted import script


@pytest.fixture
def signs_of_sum(signs_of, folder):
    """The signs of an answer that quotes a script's sum of `column`, where `t` is the file."""

    async def run(file, column):
        code = f"import pandas\nt = pandas.read_csv('{file}')\nprint(round({column}.sum(), 2))"
        with chdir(folder), redirect_stdout(StringIO()) as printed:
            exec(code, {})
        return await signs_of(*script(code), f"It comes to {printed.getvalue().strip()}.")

    return run
