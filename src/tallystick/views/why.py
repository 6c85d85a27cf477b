"""The wording of an explanation, as a tree that a terminal and a page both show."""

from dataclasses import dataclass, field
from textwrap import shorten
from typing import Literal

from tallystick.core.wording import counted, listed
from tallystick.receipts.explain.results import Explanation, Link, Why
from tallystick.tables.provenance.results import LeftOut, SourceRows
from tallystick.views.wording import place

_SQL_START = 50


@dataclass(frozen=True, slots=True)
class Item:
    """A line, with a `table` whose first row is its header, and the items under it."""

    text: str
    tone: Literal["plain", "soft", "warn", "code"] = "plain"
    children: list["Item"] = field(default_factory=list)
    table: list[list[str]] = field(default_factory=list)


def changed_notice(why: Why) -> str:
    if not why.changed_files:
        return ""
    return f"Changed since the run: {listed(why.changed_files, most=12)}. Any rows are today's."


def heading_of(explanation: Explanation) -> str:
    return f"In {place(explanation.where)}: {explanation.sentence}"


def items_of(explanation: Explanation) -> list[Item]:
    assumed = explanation.assumptions
    return [
        _item(explanation.chain, set()),
        *([Item(f"Assumes {listed(assumed, most=12)}, with no source.", "warn")] * bool(assumed)),
        *(Item(f"Warning: {each}", "warn") for each in explanation.warnings),
    ]


def _item(link: Link, seen: set[str]) -> Item:
    """`seen` holds the queries and scripts already shown above, which are not printed again."""
    under = [Item(note, "soft") for note in link.notes]
    is_new = link.detail + link.code not in seen
    seen.add(link.detail + link.code)
    if link.kind == "query":
        under.insert(
            0,
            Item(link.detail, "code")
            if is_new
            else Item(f"{shorten(link.detail, _SQL_START, placeholder=' …')} (as above)", "soft"),
        )
    elif link.line and link.kind != "calculation":
        under.insert(0, Item(link.line, "code"))
    if link.files:
        under.append(Item(f"It opened {listed(link.files, most=30)}."))
    if link.code and is_new:
        under.append(Item(f"{link.detail}:", children=[Item(link.code.rstrip(), "code")]))
    if link.now is not None:
        under.append(Item(f"On today's files it is {link.now}.", "warn"))
    if link.untold:
        under.append(Item(f"Its rows can't be told: {link.untold}.", "warn"))
    under += [*map(_rows, link.rows), *map(_left_out, link.left_out)]
    under += [_item(operand, seen) for operand in link.operands]
    return Item(_headline(link), "warn" if link.kind == "untraced" else "plain", under)


def _headline(link: Link) -> str:
    exact = f" = {link.line}" * (link.kind == "calculation" and link.line != link.text)
    headlines = {
        "untraced": "has no source in the run",
        "constant": "is a count or a constant",
        "goal": "← your request",
        "derived": f"← {link.detail}",
        "calculation": f"← calculated as {link.detail}{exact}",
        "query": f"← {link.locator or 'the result'} of a query",
        "script": f"← {link.locator} of the output of {link.detail}"
        if link.locator
        else f"← {link.detail}",
    }
    return f"{link.text} {headlines.get(link.kind) or f'← {link.locator or link.detail}'}"


def _rows(rows: SourceRows) -> Item:
    more = rows.count - len(rows.rows)
    return Item(
        f"{rows.count:,} of the {counted(rows.rows_read, 'row')} in {rows.table} went into it.",
        children=[Item(f"and {more:,} more", "soft")] * (more > 0),
        table=[rows.columns, *rows.rows] if rows.rows else [],
    )


def _left_out(left: LeftOut) -> Item:
    places = listed(left.places, left.count, most=len(left.places))
    return Item(f"Left out of {left.table}: {places}. Reason: {left.reason}.")
