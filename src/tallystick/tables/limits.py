"""The limits on one query."""

MAX_SECONDS = 300.0
"""The total time for reading the files, running the query and checking its result."""

MAX_MEMORY_MB = 2048
"""DuckDB's memory limit. Past it, sorts and joins spill to disk."""

MAX_SPILL_MB = 16_384
MAX_SQL_CHARS = 100_000
MAX_COLUMNS = 2000
MAX_GLOB_FILES = 1000

MAX_RESULT_ROWS = 100_000
"""A longer result is cut unless the caller asks for more."""
