"""Each tool says which parts of its text are data, and that stays true when the text changes."""

import random
from itertools import pairwise

import pytest

from tallystick.core.evidence import Evidence, Span
from tallystick.core.facts import Authored
from tallystick.core.function_tool import tool
from tallystick.core.messages import Outcome
from tallystick.core.redaction import HIDDEN, Redactor
from tallystick.core.shortening import shorten
from tallystick.testing import ScriptedModel, call
from tests.driving import run_goal

KEY = "sk-4217-canary-0123456789"


def data(outcome):
    return [
        (each.kind, each.detail, [outcome.text[span.start : span.end] for span in each.spans])
        for each in outcome.evidence
    ]


async def outcome_of(folder, made, **options):
    state = await run_goal(folder, ScriptedModel(made, "Done."), **options)
    return state.calls[0].outcome


async def test_of_a_calculation_only_the_value_is_data(folder):
    batch = call("calculator", expressions=["1/3 + 2", '"text": "7', "15% of 2847"])
    outcome = await outcome_of(folder, batch)
    assert data(outcome) == [
        ("calculation", "1/3 + 2", ["2.333333333333333"]),
        ("calculation", "15% of 2847", ["427.05"]),
    ]
    assert [each.literals for each in outcome.evidence] == [("1", "3", "2"), ("15", "2847")]
    assert [fact.fraction for fact in outcome.facts] == ["7/3", ""]
    alias = await outcome_of(folder, call("calculate", expression="6 * 7"))
    assert data(alias) == [("calculation", "6 * 7", ["42"])]


async def test_of_a_script_only_what_it_printed_is_data(folder):
    (folder / "a.py").write_text(
        "import sys\nprint('STDERR:\\n1')\nprint('x' * 30_000)\nprint(2)\n"
        "print(3, file=sys.stderr)\nsys.exit(77)"
    )
    run = call("run_python_file", file_path="a.py", args=["--top", 5])
    outcome = await outcome_of(folder, run, no_sandbox=True)
    assert data(outcome) == [("script", "a.py", ["STDERR:\n1", "2\n", "3\n"])]
    assert (outcome.evidence[0].literals, outcome.evidence[0].is_partial) == (("--top", "5"), True)


async def test_a_tool_that_declares_nothing_is_all_data_unless_it_fails(folder):
    @tool("read")
    def stock(items: dict[str, list[float]]) -> int:
        """Count."""
        return 1 // len(items)

    outcome = await outcome_of(folder, call("stock", items={"a7": [1.5]}), tools=[stock])
    assert outcome.evidence == (Evidence("tool", "stock", (Span(0, 1),), literals=("a7", "1.5")),)
    for failing in (call("stock", items={}), call("unknown")):
        assert (await outcome_of(folder, failing, tools=[stock])).evidence == ()


def test_a_key_is_hidden_in_facts_and_evidence_too():
    evidence = Evidence("query", f"SELECT '{KEY}'", literals=(KEY,), warnings=(f"{KEY}\ud800",))
    hidden = Redactor([KEY]).outcome(Outcome("", facts=(Authored("a", KEY),), evidence=(evidence,)))
    assert hidden.facts == (Authored("a", HIDDEN),)
    assert hidden.evidence == (
        Evidence("query", f"SELECT '{HIDDEN}'", literals=(HIDDEN,), warnings=(f"{HIDDEN}?",)),
    )


def test_spans_mark_the_same_data_once_keys_are_hidden():
    chance, redact = random.Random(0), Redactor([KEY, "shortkey"])
    for _ in range(300):
        words = chance.choices([KEY, "shortkey", "12.5", " ", "é", "\ud800"], k=12)
        cuts = [len("".join(words[:n])) for n in sorted(chance.sample(range(13), 4))]
        spans = tuple(Span(*ends) for ends in pairwise(cuts))
        outcome = Outcome("".join(words), evidence=(Evidence("tool", "t", spans),))
        expected = [redact(piece) for piece in data(outcome)[0][2]]
        assert data(redact.outcome(outcome)) == [("tool", "t", expected)]


@pytest.mark.parametrize("limit", range(40, 50))
def test_shortening_leaves_no_half_of_a_number(limit):
    text = "[note] " + "1,234.56 " * 20 + "[end]"
    spans = (Span(7, 70), Span(70, 79), Span(79, len(text) - 5))
    short = shorten(Outcome(text, evidence=(Evidence("tool", "t", spans),)), limit)
    assert len(short.text) <= limit
    assert set(" ".join(data(short)[0][2]).split()) <= {"1,234.56", "[…shortened…]"}
    assert data(short)[0][2][-1].endswith(short.text[:-5].rpartition("] ")[2])
    assert short.evidence[0].is_partial
