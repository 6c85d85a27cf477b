"""A query is a read, under the file tools' rules and within its limits."""

import os
import sqlite3
import threading
import zipfile
from contextlib import closing
from datetime import date
from types import SimpleNamespace

import platformdirs
import pytest

from tallystick.core.errors import ToolError
from tallystick.tables import cache, catalog
from tallystick.tables.columns import dates
from tallystick.tables.engine import Engine

ENDLESS = "SELECT sum(a.range * b.range) FROM range(10000000) a, range(10000000) b"


@pytest.fixture
def guarded(tables):
    (tables.folder.parent / "outside.csv").write_text("secret\nhunter2\n")
    (tables.folder / "link.csv").symlink_to("../outside.csv")
    (tables.folder / "up").symlink_to("..")
    return tables.write(".env", "KEY\nhunter2\n").write("a.csv", "n\n1\n")


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("FROM '../outside.csv'", "outside the permitted"),
        ("FROM '{parent}/outside.csv'", "outside the permitted"),
        ("FROM '../*.csv'", "outside the permitted"),
        ("FROM '*/../../*.csv'", "outside the permitted"),
        ("FROM 'link.csv'", "outside the permitted"),
        ("FROM '*.csv'", "outside the permitted"),
        ("FROM 'up/*.csv'", "outside the permitted"),
        ("FROM '.env'", "may hold secrets"),
        ("FROM '.en*'", "No file matches"),
        ("FROM read_csv('../outside.csv')", "outside the permitted"),
        ("SELECT (SELECT content FROM read_text('.env'))", r"read_text\(\) can't be used"),
        ("FROM glob('../*')", "can't be used"),
        ("FROM query('FROM ''../outside.csv''')", "can't be used"),
        ("FROM duckdb_settings()", "can't be used"),
        ("WITH a AS (FROM '../outside.csv'), '../outside.csv' AS (SELECT 1) FROM a", "outside"),
        ("SUMMARIZE '../outside.csv'", "outside the permitted"),
        ("COPY (SELECT 1) TO 'new.csv'", "one SELECT"),
        ("SELECT 1; SELECT 2", "one SELECT"),
        ("INSTALL httpfs", "one SELECT"),
        ("ATTACH 'new.db'", "one SELECT"),
        ("SET enable_external_access = true", "one SELECT"),
        ("SHOW TABLES", "Tables are files"),
        ("SELECT " + "(" * 5000 + "1" + ")" * 5000, "not valid SQL|nested too deeply"),
        ("SELECT " + "1 + " * 900 + "1", "not valid SQL|nested too deeply"),
        ("SELECT '" + "x" * 100_000 + "'", "longer than 100,000"),
    ],
    ids=lambda value: value[:30],
)
def test_it_is_refused(guarded, query, words):
    before = sorted(os.listdir(guarded.folder))
    with pytest.raises(ToolError, match=words) as raised:
        guarded.query(query.replace("{parent}", str(guarded.folder.parent)))
    assert "hunter2" not in str(raised.value)
    assert sorted(os.listdir(guarded.folder)) == before


def test_a_locked_engine_opens_no_other_file(guarded):
    with Engine(str(guarded.folder)) as engine:
        engine.lock()
        with pytest.raises(Exception, match="disabled by configuration"):
            engine.rows(f"FROM '{guarded.folder}/a.csv'")


def test_names_and_cells_stay_text(tables):
    tables.write("a.csv", '"x"" FROM t; --",{cell}\n\'); DROP TABLE t; --,4\n')
    result = tables.query("FROM 'a.csv'")
    assert (result.columns, result.rows) == (
        ['x" FROM t; --', "{cell}"],
        [("'); DROP TABLE t; --", 4)],
    )


@pytest.mark.parametrize(
    ("query", "words"),
    [
        (
            "SELECT amout FROM 'sales.xlsx'",
            'no column "amout" here. \'sales.xlsx#March\' has "amount" and "shop"',
        ),
        ("SELECT s.amout FROM 'sales.xlsx' s", 'no column "amout" here'),
        (
            "FROM 'sales.xlsx#Marhc'",
            "no sheet \"Marhc\". It has 'sales.xlsx#March' and 'sales.xlsx#May'",
        ),
        ("FROM 'sale.xlsx#March'", "no file 'sale.xlsx'. .*The nearest: 'sales.xlsx'"),
        ("FROM sales", "The nearest: 'sales.xlsx'"),
        ("SELECT sum(shop) FROM 'sales.xlsx'", 'hold text, as describe_table shows: "shop"'),
        ("SELEC 1", "not valid SQL"),
    ],
)
def test_an_error_says_what_there_is(tables, query, words):
    tables.workbook("sales.xlsx", March=[["shop", "amount"], ["A", 1]], May=[])
    with pytest.raises(ToolError, match=words):
        tables.query(query)


def test_a_long_result_is_cut_with_its_true_count(tables):
    result = tables.query("FROM range(1000) ORDER BY 1 DESC", max_rows=2)
    assert (result.rows, result.row_count) == ([(999,), (998,)], 1000)
    assert "has 1,000 rows, and only the first 2" in result.to_dict()["warnings"][0]


def test_a_query_stops_at_its_time_limit(tables):
    with pytest.raises(ToolError, match=r"limit of 0\.3 seconds"):
        tables.query(ENDLESS, seconds=0.3)


def test_a_query_stops_when_it_is_cancelled(tables):
    stop = threading.Event()
    threading.Timer(0.3, stop.set).start()
    with pytest.raises(ToolError, match="cancelled"):
        tables.query(ENDLESS, stop=stop)


def test_a_databases_endless_view_stops_too(tables):
    with closing(sqlite3.connect(tables.folder / "a.db")) as database:
        database.execute(
            "CREATE VIEW v AS WITH r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) "
            "SELECT max(n) FROM r"
        )
    with pytest.raises(ToolError, match="limit of"):
        tables.query("FROM 'a.db'", seconds=0.3)


def test_a_query_stops_at_its_memory_limit(tables, monkeypatch):
    monkeypatch.setattr("tallystick.tables.engine.MAX_MEMORY_MB", 64)
    with pytest.raises(ToolError, match="more than its 64 MB of memory"):
        tables.query("SELECT len(list(range::VARCHAR)) FROM range(50000000)")


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tables):
    with zipfile.ZipFile(tables.folder / "a.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.filelist[0].file_size = 2**31
    with pytest.raises(ToolError, match="unpacks to 2,048 MB, over the limit of 1,024 MB"):
        tables.query("FROM 'a.xlsx'")


def test_a_sheet_with_one_cell_far_away_is_refused(tables):
    tables.workbook("a.xlsx", lambda book: book["S"].cell(1_000_000, 16_000, 1), S=[["n"], [1]])
    with pytest.raises(ToolError, match="reaches to WQJ1000000, over the limit"):
        tables.query("FROM 'a.xlsx'")


class TestCache:
    @pytest.fixture
    def entries(self, tmp_path, monkeypatch):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setattr(cache, "MIN_FILE_BYTES", 0)
        folder = platformdirs.user_cache_path("tallystick") / "tables"
        return lambda: sorted(folder.glob("*.parquet"))

    def test_the_next_query_gets_the_same_from_it(self, tables, entries):
        tables.write("a.csv", "Title\nshop,n\nA,1\nB,?\nC,20\nTotal,21\n")
        first = tables.query("FROM 'a.csv'")
        [entry] = entries()
        stored = entry.stat().st_ino
        assert tables.query("FROM 'a.csv'") == first and first.notes and first.warnings
        assert entry.stat().st_ino == stored
        assert os.listdir(tables.folder) == ["a.csv"]

    def test_an_edit_that_keeps_the_size_and_the_time_is_seen(self, tables, entries):
        assert tables.write("a.csv", "n\n1\n").value("FROM 'a.csv'") == "1"
        info = (tables.folder / "a.csv").stat()
        tables.write("a.csv", "n\n2\n")
        os.utime(tables.folder / "a.csv", ns=(info.st_atime_ns, info.st_mtime_ns))
        assert tables.value("FROM 'a.csv'") == "2"

    @pytest.mark.usefixtures("entries")
    def test_a_short_year_of_birth_is_read_anew_in_a_new_year(self, tables, monkeypatch):
        tables.write("a.csv", "born\n14/03/32\n")
        for year, born in ((2030, "1932-03-14"), (2031, "2032-03-14")):
            calendar = SimpleNamespace(today=lambda year=year: date(year, 1, 1))
            monkeypatch.setattr(catalog, "date", calendar)
            monkeypatch.setattr(dates, "date", calendar)
            assert tables.value("FROM 'a.csv'") == born

    def test_a_damaged_entry_is_made_again(self, tables, entries):
        tables.write("a.csv", "n\n1\n").query("FROM 'a.csv'")
        entries()[0].write_bytes(b"cut short")
        assert tables.value("FROM 'a.csv'") == "1"

    def test_the_oldest_entries_make_room(self, tables, entries, monkeypatch):
        tables.write("0.csv", "n\n1\n").query("FROM '0.csv'")
        [oldest] = entries()
        monkeypatch.setattr(cache, "MAX_BYTES", oldest.stat().st_size * 5 // 2)
        for name in ("1.csv", "2.csv"):
            tables.write(name, "n\n1\n").query(f"FROM '{name}'")
        assert len(entries()) == 2 and oldest not in entries()

    def test_none_is_kept_inside_the_workspace(self, tables, entries, monkeypatch):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tables.folder / "cache"))
        assert tables.write("a.csv", "n\n1\n").value("FROM 'a.csv'") == "1"
        assert os.listdir(tables.folder) == ["a.csv"]


@pytest.mark.parametrize(
    ("expression", "named"),
    [("fee NOT LIKE '%$%'", "'NOT LIKE(DECIMAL"), ("replace(fee, '$', '')", "'replace(DECIMAL")],
)
def test_cleaning_a_column_that_was_read_as_numbers_is_explained(tables, expression, named):
    tables.write("a.csv", "name,fee\nAl,$12.50\nBo,$7.25\n")
    with pytest.raises(ToolError, match='need no cleaning: "fee"') as raised:
        tables.query(f"SELECT {expression} FROM 'a.csv'")
    assert named in str(raised.value)
