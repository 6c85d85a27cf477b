"""A number that the model made up gains no source by passing through a tool."""

import pytest

from tallystick.core.files import Change
from tests.receipts.runs import A_FILE, calculated, edited, ran, read, untraced, used, wrote
from tests.receipts.scripted import confined, script


@pytest.mark.parametrize(
    "calls",
    [
        [calculated("4217", "4217")],
        [calculated("4217 + 0", "4217")],
        [calculated("round(4217.3)", "4217")],
        [calculated("4217", "4217"), calculated("4217 * 1", "4217")],
        [wrote("a.py", "print(4217)"), ran("a.py", "4217")],
        [wrote("a.py", "print(f'{4_216.98:,.0f}')"), ran("a.py", "4,217")],
        [wrote("a.py", "print('total\\n4,217')"), ran("a.py", "total\n4,217")],
        [wrote("lib.py", "N=[1,4217]"), ran("main.py", "4217")],
        [edited("a.py", "x = f()", "x = 4217"), ran("a.py", "4217")],
        [ran("echo.py", "4217", "4217")],
        [wrote("n.dat", "4217"), read("n.dat", "4217")],
        [wrote("n.dat", "4217"), used("search_files", "n.dat:1: 4217")],
        [wrote("n.dat", "4217"), wrote("a.py", "print(open('n.dat').read())"), ran("a.py", "4217")],
        [wrote("n.dat", "4217"), ran("theirs.py", "4217")],
        [wrote("n.dat", "4217"), read("n.dat", "4217"), calculated("4217 / 1", "4217")],
        [
            wrote("a.py", "open('o', 'w').write('4217')"),
            ran("a.py", "", changes=(Change("o", None, A_FILE),)),
            read("o", "4217"),
        ],
        [used("save", "Saved 4217.0", entry={"amounts": [4217]})],
        [used("web_search", 'No results for "sum 4217"', query="sum 4217")],
        [used("lookup", "Error: 4217 is unknown")],
    ],
)
def test_an_invention_cannot_be_laundered(calls):
    assert untraced("It is 4,217.", *calls) == ["4,217"]


@pytest.mark.parametrize(
    "calls",
    [
        [read("a.txt", "4217"), calculated("4217", "4217")],
        [calculated("4200 + 17.3", "4217.3"), calculated("round(4217.3)", "4217")],
        [wrote("a.py", "print(4217)"), wrote("a.py", "print(f())"), ran("a.py", "4217")],
        [wrote("n.dat", "4217"), wrote("a.py", "print(f())"), ran("a.py", "4217")],
        [edited("n.dat", "4217 old", "4217 new"), read("n.dat", "4217 new")],
        [wrote("n.dat", "more", append=True), read("n.dat", "4217 more")],
    ],
)
def test_a_real_finding_survives_the_model_having_written_it_too(calls):
    assert untraced("It is 4,217.", *calls) == []


def test_a_scripts_indexes_and_formats_do_not_hide_its_results():
    script = wrote("a.py", "print(f'{rows[3] / 2:.3f}', round(x, 3), len(rows))")
    assert untraced("The answer is 3.", script, ran("a.py", "3")) == []


def test_the_first_terms_of_a_series_are_part_of_its_result():
    calls = wrote("a.py", "a, b = 0, 1\nprint(*series(a, b))"), ran("a.py", "0 1 1 2 3")
    assert untraced("0, 1, 1, 2, 3", *calls) == []


def test_a_conversion_does_not_launder_an_invention():
    script = wrote("a.py", "print('5412 s')")
    assert untraced("90 minutes", script, ran("a.py", "5412 s")) == ["90"]


@confined
async def test_another_scripts_constant_hides_no_result(signs_of):
    calls = [*script("LIMIT = 17\nprint('ok')"), *script("print(len('x' * 8 + 'y' * 9))", "b.py")]
    assert await signs_of(*calls, "The length is 17.") == {}
