"""The receipt's lines in the terminal, and its page."""

from html.parser import HTMLParser

import pytest

from tallystick.cli.receipt import receipt_lines
from tallystick.core.events import ModelReplied, RunUndone
from tallystick.core.files import Change
from tallystick.core.messages import Call, Reply, Usage
from tallystick.testing import ScriptedModel, call
from tallystick.views.receipt_html import render_page
from tallystick.workspace.states import reversal
from tests.driving import run_goal
from tests.receipts.runs import A_FILE, calculated, ran, run, used, wrote

SHARE = calculated("15% of 2847", "427.05")


def lines(state):
    return [(" ".join(text.split()), style) for text, style in receipt_lines(state)]


def test_a_receipt_lists_files_scripts_numbers_and_cost():
    state = run(
        SHARE,
        wrote("report.md", "It is 472.05"),
        ran("tests.py", "", "-v", exit_code=1),
        goal="What is 15% of 2847?",
        answer="15% of 2847 is 427.05.",
        usage=Usage(1200, 34, cost_usd=0.00123),
    )
    assert lines(state) == [
        ("check UNTRACED in report.md: 472.05", "warn"),
        ("files created report.md", "dim"),
        ("scripts tests.py -v: exit 1", "warn"),
        ("numbers 427.05 ← 15% of 2847", "dim"),
        ("15%; 2847 ← your request", "dim"),
        ("usage 1,200 tokens in, 34 out, $0.0012", "dim"),
    ]


def test_a_false_claim_of_saving_stands_beside_what_happened():
    assert lines(run(answer="Saved it to report.md."))[0] == ("files no files changed", "dim")


@pytest.mark.parametrize(
    ("model", "cost", "said"),
    [
        ("openai:mystery", None, "no known price for openai:mystery"),
        ("local", None, "no cost"),
        ("gemini", 0.00001, "under $0.0001"),
        ("gemini", 1.5, "$1.50"),
    ],
)
def test_an_unknown_price_is_not_taken_for_free(model, cost, said):
    state = run(answer="Hello.", model=model, usage=Usage(5, 1, cost_usd=cost))
    assert lines(state)[-1] == (f"usage 5 tokens in, 1 out, {said}", "dim")


def test_a_partly_known_cost_is_a_lower_bound():
    state = run(answer="Hello.", usage=Usage(5, 1, cost_usd=0.25))
    state.apply(ModelReplied(Reply("More.", usage=Usage(5, 1))))
    assert "at least $0.2500" in lines(state)[-1][0]


def test_what_undo_cannot_reach_is_named_however_long_the_run():
    mail = used("send_mail", "sent", "external")
    later = [ran("b.py", "")] * 11 + [ran("c.py", "", exit_code=None)]
    shown = lines(run(mail, mail, ran("a.py", "", sandbox="none"), *later, answer="Done."))
    assert ("outside send_mail ×2: undo can't reach this", "warn") in shown
    assert shown[1:3] == [("scripts … 4 earlier", "dim"), ("a.py: exit 0, ran unconfined", "warn")]
    assert ("c.py: stopped at a limit", "warn") in shown


def test_a_long_receipt_is_cut_but_keeps_every_untraced_number():
    amounts = [f"{n}.25" for n in range(100, 160)]
    shown = lines(run(ran("a.py", " ".join(amounts[:15])), answer=" and ".join(amounts)))
    assert shown[0] == (f"check UNTRACED in the answer: {'; '.join(amounts[15:])}", "warn")
    assert shown[-2][0].startswith("numbers 15 traced with no sign: 15 from scripts.")


def test_doubts_are_spelt_out():
    parent = run(calculated("840 * 1.075", "903"), goal="Add tax to 840.", answer="Done.")
    state = run(
        ran("a.py", "", changes=(Change("out.md", None, A_FILE),)), parent=parent, answer="$903"
    )
    state.apply(RunUndone(tuple(map(reversal, state.changes))))
    assert [text for text, _ in lines(state)[:-1]] == [
        "check $903 ← 840 * 1.075, in an earlier run (assumes 1.075)",
        "files created out.md",
        "(since undone)",
        "scripts a.py: exit 0",
        "numbers not traced: what a script worked out for out.md",
    ]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


async def test_the_page_links_each_number_to_its_source(folder, home):
    model = ScriptedModel(
        call("calculator", expression="15% of 2847"),
        call("write_file", file_path="r.md", content="Share: 427.05\n"),
        "| Share | Rest |\n|---|---|\n| **427.05** | 2,491.95 |",
    )
    state = await run_goal(folder, model, "What is 15% of 2847?", numbers="flag")
    page = Page(render_page(state, home))
    links = [attrs for tag, attrs in page.tags if tag == "a"]
    assert links[:2] == [
        {"class": "traced", "href": "#n0", "title": "15% of 2847"},
        {"class": "untraced", "href": "#n1", "title": "untraced"},
    ]
    assert {link["href"][1:] for link in links} <= {attrs.get("id") for _, attrs in page.tags}
    assert "strong" in dict(page.tags)
    assert "2 of 3 traced" in page.text
    assert "+Share: 427.05" in page.text
    assert str(folder) not in page.text


def test_text_stays_text_on_the_page_and_nothing_is_fetched(home):
    odd = '"><script>alert(x)</script><img src=x>'
    answer = (
        f'{odd} ![a](https://e.example/a.png) [b](javascript:x) [c](c "is 427.05") \ufdd00\ufdd0'
    )
    calls = (
        calculated(odd, "427.05"),
        wrote(odd, odd),
        ran(odd, odd, odd),
        used(odd, odd, "external"),
    )
    html = render_page(run(*calls, goal=odd * 9, answer=f"{answer} 427.05", model=odd), home)
    page = Page(html)
    assert not {"script", "img", "link", "iframe"} & set(dict(page.tags))
    assert not any(attrs.get("href", "").startswith("javascript") for _, attrs in page.tags)
    assert odd in page.text
    assert "\ufdd0" not in html


@pytest.mark.parametrize(
    ("details", "said"),
    [({}, "The run has not stopped."), ({"answer": "", "numbers": "off"}, "Tracing was off.")],
)
def test_a_page_can_be_made_of_a_run_with_no_answer(home, details, said):
    assert said in Page(render_page(run(**details), home)).text


def test_a_call_that_has_no_outcome_yet_is_not_shown_as_failed(home):
    state = run()
    state.apply(ModelReplied(Reply(calls=(Call("write_file", {}, id="1"),))))
    text = Page(render_page(state, home)).text
    assert "not finished" in text and "failed" not in text


def test_an_mcp_tool_is_named_even_if_it_only_reads():
    shown = lines(run(used("crm__find", "none"), used("get_files_info", ""), answer="Done."))
    assert shown[1:-1] == [("outside crm__find: read-only, its MCP server says", "dim")]


def test_the_page_keeps_stars_and_underscores_that_are_no_emphasis(home):
    answer = "In __init__.py, 2*3*4 is **24**."
    page = render_page(run(calculated("2*3*4", "24"), answer=answer, numbers="off"), home)
    assert "<p>In __init__.py, " in page and "<em>" not in page and "<strong>" in page
