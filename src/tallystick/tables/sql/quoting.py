"""Names and texts from files, written into SQL so that they stay names and texts."""

from collections.abc import Iterable


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''").replace("\0", "") + "'"


def literals(texts: Iterable[object]) -> str:
    return ", ".join(map(literal, texts))
