"""The tables that one query names: each file is read once, and large ones come from the cache."""

import os
from contextlib import suppress
from dataclasses import replace
from datetime import date

from tallystick.core.errors import ToolError
from tallystick.core.evidence import FileVersion
from tallystick.documents.errors import Unreadable
from tallystick.tables import cache
from tallystick.tables.engine import Engine, Stopped
from tallystick.tables.formats.readers import reader_of
from tallystick.tables.formats.source import Reader, Source
from tallystick.tables.formats.sqlite import COMPANIONS
from tallystick.tables.locate import is_pattern, listing_of, locate
from tallystick.tables.names import format_of
from tallystick.tables.table import Conventions, Table
from tallystick.tables.view import View
from tallystick.workspace.paths import NoSuchFile, PathRefused, Workspace
from tallystick.workspace.versions import version_of


class Catalog:
    """`files` has the version of each file that was read, and `listings` that of each glob."""

    def __init__(self, engine: Engine, workspace: Workspace) -> None:
        self._engine = engine
        self._workspace = workspace
        self._readers: dict[tuple[str, Conventions], Reader] = {}
        self._sources: dict[str, Source] = {}
        self.views: dict[str, View] = {}
        self.files: list[FileVersion] = []
        self.listings: list[FileVersion] = []

    def view(self, name: str) -> View:
        if name not in self.views:
            paths, part = locate(name, self._workspace)
            pattern = name.removesuffix(f"#{part}")
            if is_pattern(pattern) and paths != [pattern]:
                self.listings.append(listing_of(pattern, self._workspace))
            self.views[name] = View(name, self._tables(paths, part), self._sql_name(name))
            self.views[name].create(self._engine)
        return self.views[name]

    def table_names(self, name: str) -> list[str]:
        """The names of all a file's tables, or `name` itself if that is one table or a glob."""
        paths, part = locate(name, self._workspace)
        if part or len(paths) > 1 or format_of(paths[0]) == "parquet":
            return [name]
        if is_pattern(name) and paths != [name]:
            self.listings.append(listing_of(name, self._workspace))
        parts = self._reader(self._source(paths[0])).parts()
        return [f"{paths[0]}#{each}" if each else paths[0] for each in parts] or [name]

    def _tables(self, paths: list[str], part: str) -> list[Table]:
        """Reads each file. One that had to guess its conventions is read again with the others'.

        One month's export may not show the order of day and month, where the next one does.
        """
        tables = [self._table(path, part, Conventions()) for path in paths]
        shared = Conventions.agreed([table.conventions for table in tables])
        return [
            self._table(table.file, part, shared)
            if table.is_guess and shared != table.conventions
            else table
            for table in tables
        ]

    def _table(self, path: str, part: str, conventions: Conventions) -> Table:
        source = replace(self._source(path), conventions=conventions)
        stats = self._file_stats(source)

        def read() -> Table:
            table = self._reader(source).read(part)
            if self._file_stats(source) != stats:
                raise Unreadable(path, "it changed while it was being read. Try again.")
            return table

        try:
            if stats[0][0] < cache.MIN_FILE_BYTES or format_of(path) == "parquet":
                return read()
            # The century of a birth's two-digit year depends on the year in which it is read.
            key = (self._workspace.root, path, part, conventions, stats, date.today().year)
            return cache.cached(self._workspace.root, key, self._engine.new_file(".parquet"), read)
        except (Unreadable, Stopped):
            raise
        except ToolError as error:
            raise error if path in str(error) else Unreadable(path, str(error)) from None

    def _reader(self, source: Source) -> Reader:
        key = (source.path, source.conventions)
        if key not in self._readers:
            # A reader holds its file's cells in memory, so only the latest is kept.
            self._readers = {key: reader_of(source)}
        return self._readers[key]

    def _source(self, path: str) -> Source:
        if path not in self._sources:
            try:
                file = self._engine.keep_open(self._workspace.open(path))
            except (FileNotFoundError, NotADirectoryError):
                raise NoSuchFile(path) from None
            except OSError as error:
                raise PathRefused.by_system("read", path, error) from error
            self.files.append(FileVersion(path, version_of(file)))
            for companion in self._companions(path):
                with suppress(OSError), self._workspace.open(companion) as other:
                    self.files.append(FileVersion(companion, version_of(other)))
            self._sources[path] = Source(self._engine, self._workspace, path, file)
        return self._sources[path]

    def _file_stats(self, source: Source) -> list[tuple[int, ...]]:
        """The stats that reveal a changed file. ctime is included, as a program can reset mtime."""
        infos = [os.fstat(source.file.fileno())]
        infos += filter(None, map(self._workspace.stat, self._companions(source.path)))
        return [(i.st_size, i.st_mtime_ns, i.st_ctime_ns, i.st_ino, i.st_dev) for i in infos]

    def _companions(self, path: str) -> list[str]:
        return [path + suffix for suffix in COMPANIONS if self._workspace.is_file(path + suffix)]

    def _sql_name(self, name: str) -> str:
        """A view's name in SQL, which ignores case: `A.csv` after `a.csv` gets a space added."""
        taken = {view.sql_name.casefold() for view in self.views.values()}
        while name.casefold() in taken:
            name += " "
        return name
