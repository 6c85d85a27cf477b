"""What a refresh adds to a run's record. Stored, so new fields need defaults."""

from msgspec import Struct


class Refreshing(Struct, frozen=True, omit_defaults=True):
    """`source` is the run that was refreshed, and `root` the original run, made by a model.

    Each of `swaps` is a file that the root read, and the one that is read in its place. The
    `adopted` reports were edited by the user, so later refreshes keep the user's wording.
    """

    source: str
    root: str
    swaps: tuple[tuple[str, str], ...] = ()
    adopted: tuple[str, ...] = ()


class Update(Struct, frozen=True):
    """A number that was rewritten. `where` is `answer` or a file's path."""

    where: str
    old: str
    new: str


class Review(Struct, frozen=True):
    """Something that the new data may have made false, or that was not done again."""

    where: str
    text: str
    reason: str
