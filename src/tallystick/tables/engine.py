"""One DuckDB connection for one query, with its limits and its scratch folder."""

import os
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO, Self

import duckdb

from tallystick.core.errors import ToolError
from tallystick.tables.cache import scratch_folder
from tallystick.tables.limits import MAX_MEMORY_MB, MAX_SECONDS, MAX_SPILL_MB
from tallystick.tables.sql.quoting import literal, literals

_WATCH_SECONDS = 0.05


class Stopped(ToolError):
    """The query ran out of time or memory, or was cancelled."""


class Engine:
    """A context manager. Load the files first, then call `lock` before running any user's SQL."""

    def __init__(
        self, workspace: str, seconds: float = MAX_SECONDS, stop: threading.Event | None = None
    ) -> None:
        self._workspace = workspace
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds
        self._stop = stop or threading.Event()
        self._is_done = threading.Event()
        self._cleanup = ExitStack()
        self._readable: list[str] = []
        self._names = 0

    def __enter__(self) -> Self:
        folder = tempfile.TemporaryDirectory(dir=scratch_folder(self._workspace), prefix="query-")
        self.scratch = Path(self._cleanup.enter_context(folder))
        self._connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                "memory_limit": f"{MAX_MEMORY_MB}MiB",
                "max_temp_directory_size": f"{MAX_SPILL_MB}MiB",
                "temp_directory": str(self.scratch / "spill"),
            }
        )
        self._cleanup.callback(self._connection.close)
        self._connection.execute(
            "SET TimeZone = 'UTC'; SET ieee_floating_point_ops = false; "
            "SET enable_progress_bar = false"
        )
        watcher = threading.Thread(target=self._watch, daemon=True)
        watcher.start()
        self._cleanup.callback(watcher.join)
        self._cleanup.callback(self._is_done.set)
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        self.check()
        try:
            return self._connection.execute(sql).fetchall()
        except duckdb.InterruptException:
            self.check()
            raise
        except duckdb.OutOfMemoryException:
            raise Stopped(
                f"The query needs more than its {MAX_MEMORY_MB:,} MB of memory and "
                f"{MAX_SPILL_MB:,} MB of disk. Filter or group sooner, and check the joins."
            ) from None

    def row(self, sql: str) -> tuple[Any, ...]:
        return self.rows(sql)[0]

    def columns(self, sql: str) -> list[tuple[str, str]]:
        """The names and types of a query's columns, found without running it."""
        return [(name, kind) for name, kind, *_ in self.rows(f"DESCRIBE {sql}")]

    def new_name(self, stem: str) -> str:
        self._names += 1
        return f"_{stem}_{self._names}"

    def new_file(self, suffix: str) -> Path:
        return self.scratch / (self.new_name("file") + suffix)

    def keep_open(self, file: BinaryIO) -> BinaryIO:
        return self._cleanup.enter_context(file)

    def path_of(self, file: BinaryIO, fallback: Path) -> str:
        """A path by which DuckDB may read an open file.

        The path names the file descriptor, so a link that later replaces the file is not followed.
        """
        by_descriptor = f"/dev/fd/{file.fileno()}"
        self._readable.append(by_descriptor if os.path.exists(by_descriptor) else str(fallback))
        file.seek(0)
        return self._readable[-1]

    def lock(self) -> None:
        """From here on, DuckDB can open only what was loaded. This can't be reversed."""
        self.rows(
            f"SET allowed_directories = [{literal(self.scratch)}]; "
            f"SET allowed_paths = [{literals(self._readable)}]; "
            "SET enable_external_access = false"
        )

    def must_stop(self) -> bool:
        return self._stop.is_set() or time.monotonic() > self._deadline

    def check(self) -> None:
        if self._stop.is_set():
            raise Stopped("The query was cancelled.")
        if self.must_stop():
            raise Stopped(f"The query was stopped at its limit of {self._seconds:g} seconds.")

    def _watch(self) -> None:
        while not self._is_done.wait(_WATCH_SECONDS):
            if self.must_stop():
                self._connection.interrupt()
