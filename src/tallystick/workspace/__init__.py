"""The folder that a run works in: confined paths, snapshots and undo."""
