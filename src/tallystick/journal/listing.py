"""The filter of `Journal.runs`, as SQL that both stores understand."""

from tallystick.core.events import Status


def runs_where(
    prefix: str,
    workspace: str | None,
    owner: str | None,
    status: Status | None,
    idempotency_key: str | None,
    more: dict[str, str | None],
) -> tuple[str, list[str]]:
    """A condition with a `?` for each value, and the values. `more` are a store's own tests."""
    conditions = {
        "id >= ?": prefix or None,
        "id < ?": f"{prefix}~" if prefix else None,
        "workspace = ?": workspace,
        "owner = ?": owner,
        "status = ?": status,
        "idempotency_key = ?": idempotency_key,
        **more,
    }
    given = {test: value for test, value in conditions.items() if value is not None}
    return " AND ".join(given) or "true", list(given.values())
