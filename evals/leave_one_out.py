"""What each of the embedded model's rules is worth: the goals that are lost without it."""

from collections.abc import Awaitable, Callable, Sequence

from evals.checks import Goal
from evals.scoring import Score
from tallystick.steering.model import RULE_NAMES

MOST_GOALS = 3
"""For each rule. The search also ends at the first goal that is lost."""


async def leave_each_out(
    first_pass: Sequence[tuple[Goal, Score]], score: Callable[[Goal, str], Awaitable[Score]]
) -> None:
    """A rule can only have helped where it fired, so only those goals are run again."""
    for rule in RULE_NAMES:
        fired = [(goal, scored) for goal, scored in first_pass if rule in scored.rules]
        helped = sorted((each for each in fired if each[1].passed), key=lambda e: e[1].seconds)
        verdict = "none lost without it"
        for goal, before in helped[:MOST_GOALS]:
            after = await score(goal, rule)
            if not after.passed:
                verdict = f"{goal.name} is lost without it"
                break
            verdict += f"; {before.seconds:.0f} s became {after.seconds:.0f} s"
        print(f"{rule:<24} fired on {len(fired)}, {len(helped)} passed; {verdict}", flush=True)
