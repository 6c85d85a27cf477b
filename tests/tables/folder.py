"""A workspace that a test fills with files and then queries."""

import openpyxl

from tallystick.tables.query import run_query
from tallystick.tables.summary import describe
from tallystick.tables.text import value_text
from tallystick.workspace.paths import Workspace


class Tables:
    def __init__(self, folder, home):
        self.folder = folder
        self.workspace = Workspace(folder, home)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def workbook(self, name, change=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        if change:
            change(book)
        book.save(self.folder / name)
        return self

    def query(self, sql, **options):
        return run_query(sql, self.workspace, **options)

    def describe(self, name):
        return describe(name, self.workspace)

    def rows(self, sql):
        """As text, from a query that must give no warning."""
        result = self.query(sql)
        assert result.warnings == []
        return texts(result)

    def value(self, sql):
        [[value]] = self.rows(sql)
        return value

    def warning(self, sql):
        [warning] = self.query(sql).warnings
        return warning


def texts(result):
    return [[value_text(value) for value in row] for row in result.rows]
