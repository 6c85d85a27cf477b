"""The limits on one query."""

MAX_SECONDS = 300.0
"""For reading the files, running the query and checking its result, all together."""

MAX_MEMORY_MB = 2048
"""DuckDB's own. Past it, sorts and joins spill to disk."""

MAX_SPILL_MB = 16_384
MAX_SQL_CHARS = 100_000
MAX_COLUMNS = 2000
MAX_GLOB_FILES = 1000

MAX_RESULT_ROWS = 100_000
"""A longer result is cut unless the caller asks for more."""
