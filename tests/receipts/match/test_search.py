"""Which place is cited for a number, and when the match is weak."""

import json

from tests.receipts import runs
from tests.receipts.runs import numbers, untraced
from tests.receipts.scripted import read

FILES = {
    "states.csv": "place,rate\nNew South Wales,0.7946\nVictoria,0.8121\nAustralia,0.7952\n",
}


async def test_the_best_place_is_cited(perform):
    [number] = (await perform(read("states.csv"), "Australia 79.5%")).stopped.numbers
    assert number.source.locator == "states.csv#L4"


def test_a_coarse_match_among_many_candidates_is_weak():
    table = runs.read("t.csv", "\n".join(f"{n * 1.37:.2f}" for n in range(1, 120)))
    assert [n.weak for n in numbers("$58 and $57.54", table)] == [True, False]
    assert not numbers("$58", runs.read("t.csv", "57.54\n"))[0].weak


def test_whole_percentages_and_prices_are_found_among_many_fields():
    deals = [
        {
            "firm": name,
            "fee": 900 + at,
            "likely": 35 + at,
            "off_pct": 14 + at,
            "extras": 52 + at,
        }
        for at, name in enumerate(["Ash", "Beech", "Cedar", "Elm", "Fir", "Oak", "Pine", "Yew"])
    ]
    source = runs.read("deals.json", ",\n".join(map(json.dumps, deals)).join("[]"))
    assert untraced("Cedar is 37% likely. They want 16% off, and bags add $54.", source) == []
