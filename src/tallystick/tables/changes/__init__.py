"""Comparing two versions of a table."""

from tallystick.core.table_changes import TableDiff


def compare_tables(path: str, old: bytes | None, new: bytes | None) -> TableDiff | None:
    """The readers are imported late, since they load slowly and most runs change no table."""
    from tallystick.tables.changes import files

    return files.compare_tables(path, old, new)
