import random

import pytest
import regex

from tallystick.tools.search_prefilter import required_text

PIECES = [
    *"abkAB _é.^$|()()*+?[]{}",
    *["ab", "ba", r"\.", r"\ ", r"\w", r"\b", r"\x61", r"\1", "[ab]", "[^a]", "[^]", "[[:alpha:]]"],
    *["(?:", "(?=", "(?!", "(?<!", "(?i)", "(?x)", "{0}", "{2}", "{,2}", "{1,}", "{e<=1}"],
]


@pytest.mark.parametrize(
    ("pattern", "texts"),
    [
        ("total_due", [b"total_due"]),
        (r"def \w+_tallies\(", [b"_tallies("]),
        ("colou?red", [b"colo"]),
        ("TODO|FIXME", [b"FIXME", b"TODO"]),
        ("(?i)x(sticks|marks)", [b"marks", b"sticks"]),
        ("(?:prefix)?main(?!tenance)", [b"main"]),
        ("Café au lait", [b" au lait"]),
    ],
)
def test_the_longest_text_that_a_match_needs_is_found(pattern, texts):
    assert list(required_text(pattern).texts) == texts


@pytest.mark.parametrize("pattern", [r"\d+", "total|.", "(?:total){e<=1}", "(?x) to tal", r"\x61"])
def test_nothing_is_required_where_that_is_in_doubt(pattern):
    assert required_text(pattern) is None


def test_a_text_that_matches_is_never_ruled_out():
    chance = random.Random(7)
    texts = ["".join(chance.choices("aabbkAB _.é\u212a", k=chance.randrange(7))) for _ in range(80)]
    ruled_out = 0
    for _ in range(8000):
        source = chance.choice(["", "(?i)"]) + "".join(chance.choices(PIECES, k=5))
        try:
            pattern = regex.compile(source, cache_pattern=False)
        except regex.error:
            continue
        if required := required_text(source):
            missing = [text for text in texts if required.is_missing_from(text.encode())]
            assert not any(map(pattern.search, missing)), source
            ruled_out += len(missing)
    assert ruled_out > 10_000
