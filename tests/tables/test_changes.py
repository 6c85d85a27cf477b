import io
import random

import openpyxl
import pytest

from tallystick.tables.changes import compare_tables
from tallystick.testing import call
from tests.refresh.monthly import run

OLD = "id,name,qty\n1,tea,5\n2,jam,7\n3,rye,9\n"


def summary(old, new, path="t.csv"):
    diff = compare_tables(path, old.encode(), new.encode())
    return " / ".join(sheet.summary for sheet in diff.sheets)


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (OLD.replace("jam,7", "jam,8"), "1 cell changed in qty"),
        (OLD.replace("2,jam,7", "4,jam,7"), "1 cell changed in id"),
        (OLD.replace("1,tea", "0,oat,1\n1,tea"), "1 row added"),
        (OLD.replace("2,jam,7\n", "") + "4,oat,1\n", "1 row added; 1 row removed"),
        (OLD + "3,rye,9\n", "1 row added"),
        ("id,name,qty\n3,rye,9\n2,jam,7\n1,tea,5\n", "rows or columns moved"),
        ("id,x,name,qty\n1,a,tea,5\n2,b,jam,7\n3,c,rye,9\n", "new column x"),
        ("id,qty\n1,5\n2,7\n3,9\n", "column name removed"),
        (OLD.replace("qty", "count"), "1 cell changed in count"),
        (OLD.replace(",", ";").replace("\n", "\r\n"), ""),
        ("", "4 rows removed"),
    ],
)
def test_a_change_is_told_in_rows_and_cells(new, expected):
    assert summary(OLD, new) == expected


def test_a_workbook_is_compared_sheet_by_sheet():
    rows = [["Stock"], [], ["name", "qty", "price"], ["tea", 5, 1.5], ["jam", 7, 2.25]]
    old = workbook(Stock=rows, Same=[["a"]], Gone=[["b"]])
    new = workbook(Stock=[*rows[:-1], ["jam", 8, 2.25]], Same=[["a"]])
    assert compare_tables("b.xlsx", old, new).as_text("b.xlsx").splitlines()[:4] == [
        "@@ b.xlsx#Stock: 1 cell changed in qty",
        "~ row 5 (jam), qty: 7 → 8",
        "@@ b.xlsx#Gone: sheet deleted; 1 row removed",
        "- row 1: b",
    ]
    assert compare_tables("b.xlsx", old, b"not a workbook") is None


@pytest.mark.parametrize("seed", range(20))
def test_the_counts_are_those_of_the_edits_that_were_made(seed):
    rng = random.Random(seed)
    rows = [[f"k{n}", f"v{rng.random()}", f"w{rng.random()}"] for n in range(60)]
    chosen, gone = rng.sample(range(60), 20), rng.randint(0, 10)
    edited = [
        [a, b, "new"] if n in chosen[gone:] else [a, b, c] for n, (a, b, c) in enumerate(rows)
    ]
    kept = [row for n, row in enumerate(edited) if n not in chosen[:gone]]
    kept.insert(rng.randrange(40), ["fresh", "x", "y"])
    old, new = ("\n".join(map(",".join, [["k", "v", "w"], *t])).encode() for t in (rows, kept))
    (sheet,) = compare_tables("t.csv", old, new).sheets
    assert (sheet.rows_added, sheet.rows_removed, sheet.is_reordered) == (1, gone, False)
    assert sheet.cells_changed == {"w": 20 - gone}


def test_a_long_table_has_a_short_diff(folder, tally):
    (folder / "t.csv").write_text("id,qty\n" + "".join(f"{n},{n % 7}\n" for n in range(60_000)))
    code = "text = open('t.csv').read()\nopen('t.csv', 'w').write(text.replace(',3\\n', ',33\\n'))"
    write = call("write_file", file_path="edit.py", content=code)
    run(folder, write, call("run_python_file", file_path="edit.py"), "Done.")
    for shown in (tally("show").stdout, tally("undo", "--dry-run").stdout):
        assert "t.csv: 8,571 cells changed in qty" in shown and len(shown.splitlines()) < 80
