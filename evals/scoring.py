"""Keeping the score of a pass over the goals."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Score:
    """`flagged` means that the user was warned: the run stopped short, or a number was marked."""

    name: str
    passed: bool
    flagged: bool
    seconds: float
    rules: frozenset[str] = frozenset()

    def line(self) -> str:
        verdict = "pass" if self.passed else "FAIL, flagged" if self.flagged else "FAIL"
        return f"{self.name:<20} {self.seconds:5.0f} s  {verdict}"


def total(part: str, scores: list[Score]) -> str:
    passed = sum(score.passed for score in scores)
    unflagged = sum(not score.passed and not score.flagged for score in scores)
    seconds = sum(score.seconds for score in scores)
    return (
        f"{part}: {passed}/{len(scores)} passed; {unflagged} failed with nothing flagged; "
        f"{seconds:.0f} s"
    )
