"""The tree that the page builds an answer from. These need no browser."""

import pytest

from tallystick.core.numbers import Number
from tallystick.views.answer_tree import answer_tree


def numbers(answer, *texts):
    starts = [answer.index(text) for text in texts]
    return [
        Number(text, "answer", "untraced", None, start, start + len(text))
        for text, start in zip(texts, starts, strict=True)
    ]


def words(nodes):
    return "".join(node if isinstance(node, str) else words(node["children"]) for node in nodes)


def having(tag, nodes):
    elements = [node for node in nodes if isinstance(node, dict)]
    below = [found for node in elements for found in having(tag, node["children"])]
    return [node for node in elements if node["tag"] == tag] + below


def test_numbers_keep_their_index_in_emphasis_lists_and_tables():
    answer = "**\\$1,250.50** due\n\n3. up 7.5%\n\n| a |\n|--:|\n| -42 |"
    tree = answer_tree(answer, numbers(answer, "$1,250.50", "7.5%", "-42"))
    found = {node["index"]: words([node]) for node in having("number", tree)}
    assert found == {0: "$1,250.50", 1: "7.5%", 2: "-42"}
    assert words(having("strong", tree)) == "$1,250.50"
    assert having("li", tree)[0]["marker"] == "3."
    assert having("td", tree)[0]["align"] == "right"


@pytest.mark.parametrize(
    "text", ["2*3*4", "see __init__.py", r"C:\me\.env", "<b>bold</b> &amp; more", "[a]: b"]
)
def test_text_that_looks_like_markup_is_kept(text):
    assert words(answer_tree(text, [])) == text


def test_a_row_with_more_cells_than_its_header_loses_none():
    assert "extra" in words(answer_tree("| a |\n|---|\n| b | extra |", []))


def test_only_web_and_mail_addresses_become_links_and_images_are_never_loaded():
    tree = answer_tree("[a](https://a.example) [b](ftp://b.example) ![c](https://c.example/x)", [])
    assert [node["href"] for node in having("a", tree)] == [
        "https://a.example",
        "https://c.example/x",
    ]
    assert words(tree) == "a b (ftp://b.example) c"


def test_an_answer_cannot_forge_a_traced_number():
    answer = "5.5 and \ufdd00\ufdd0"
    assert len(having("number", answer_tree(answer, numbers(answer, "5.5")))) == 1


def test_deep_nesting_is_flattened():
    tree = answer_tree("*a " * 500 + "b" + "*" * 500, [])
    assert len(having("em", tree)) < 50
    assert words(tree).count("a") == 500
