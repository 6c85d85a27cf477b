"""Text that the user hands to Tallystick itself: `.env`, piped input, a schema, a config file."""

from pathlib import Path

from tallystick.core.errors import UsageError
from tallystick.workspace.text import text_of

MAX_BYTES = 4 * 2**20


def read_user_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return decode_user_text(file.read(MAX_BYTES + 1), str(path))
    except OSError as error:
        raise UsageError(f"can't read {path}: {error.strerror}") from error


def decode_user_text(data: bytes, origin: str) -> str:
    if len(data) > MAX_BYTES:
        raise UsageError(f"{origin} is larger than {MAX_BYTES >> 20} MB")
    text = text_of(data)
    if text is None:
        raise UsageError(f"{origin} is not text")
    return text
