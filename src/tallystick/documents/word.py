"""Reading a Word file: its tables as grids, and all its text."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import BinaryIO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from tallystick.core.evidence import Part
from tallystick.documents.archive import open_archive
from tallystick.documents.errors import Unreadable, reporting_damage
from tallystick.documents.grid import Area, Cell, Grid
from tallystick.documents.passage import Passage

# Text that Word doesn't show: tracked deletions, and a second copy of each text box.
_UNSHOWN = {"del", "moveFrom", "Fallback", "pPr", "rPr"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# The Symbol font's characters that change what a number means, by their codes in that font.
_SYMBOLS = {"2D": "-", "6D": "µ", "A3": "≤", "B0": "°", "B1": "±", "B3": "≥", "B4": "×"}
# Templates for an equation's parts, which would otherwise run together: 1/2 would read as 12.
_MATH = {
    "num": "({})/",
    "den": "({})",
    "sup": "^({})",
    "sub": "_({})",
    "rad": "√({})",
    "deg": "degree {}: ",
}
_SUPERSCRIPTS = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_NOTES = ("footnote", "endnote", "comment")


def read_tables(file: BinaryIO, name: str) -> list[Grid]:
    with reporting_damage(name, "a Word file"):
        tables = _children(_body(_open(file, name)), "tbl")
        return [_grid(str(number), table) for number, table in enumerate(tables, 1)]


def read_passages(file: BinaryIO, name: str) -> list[Passage]:
    with reporting_damage(name, "a Word file"):
        archive = _open(file, name)
        return [*_body_passages(_body(archive)), *_passages_outside_body(archive)]


def _open(file: BinaryIO, name: str) -> ZipFile:
    archive = open_archive(file, name)
    if archive is None:
        raise Unreadable(name, "it is not in the docx format. Save it from Word as .docx.")
    return archive


def _body(archive: ZipFile) -> Element:
    links = ElementTree.fromstring(archive.read("_rels/.rels"))
    main = next(each for each in links if each.attrib["Type"].endswith("/officeDocument"))
    root = ElementTree.fromstring(archive.read(main.attrib["Target"].lstrip("/")))
    return next(root.iterfind("{*}body"))


def _body_passages(body: Element) -> Iterator[Passage]:
    counts = {"p": 0, "tbl": 0}
    for block in _children(body, "p", "tbl"):
        kind = _tag(block)
        counts[kind] += 1
        if kind == "tbl":
            part = f"table {counts[kind]}"
            rows = _grid(part, block).rows
            text = "\n".join("\t".join(" ".join(str(c).split()) for c in row) for row in rows)
            yield Passage(f"[Table {counts[kind]}]\n", text, Part(part), part)
        elif text := _text(block).strip():
            part = f"paragraph {counts[kind]}"
            yield Passage("", text, Part(part), part)


def _passages_outside_body(archive: ZipFile) -> Iterator[Passage]:
    """Notes, comments, headers and footers."""
    members = sorted(archive.namelist())
    for kind in _NOTES:
        if f"word/{kind}s.xml" in members:
            for note in ElementTree.fromstring(archive.read(f"word/{kind}s.xml")):
                if text := _text(note).strip():
                    part = f"{kind} {_attribute(note, 'id')}"
                    yield Passage(f"[{part}] ", text, Part(part), part)
    for kind in ("header", "footer"):
        parts = [each for each in members if each.startswith(f"word/{kind}")]
        texts = [_text(ElementTree.fromstring(archive.read(each))).strip() for each in parts]
        for text in dict.fromkeys(filter(None, texts)):
            yield Passage(f"[{kind}] ", text, Part(kind), kind)


def _grid(name: str, table: Element) -> Grid:
    rows: list[list[Cell]] = []
    merged: dict[int, Area] = {}
    areas: dict[tuple[int, int], Area] = {}
    for source in _children(table, "tr"):
        if source.find("{*}trPr/{*}del") is not None:
            continue
        row: list[Cell] = [""] * _count(source, "{*}trPr/{*}gridBefore", 0)
        for cell in _children(source, "tc"):
            column, width = len(row), min(_count(cell, "{*}tcPr/{*}gridSpan", 1), 64)
            mark = cell.find("{*}tcPr/{*}vMerge")
            continues = mark is not None and _attribute(mark, "val") != "restart"
            top = merged[column][0] if continues and column in merged else len(rows)
            merged[column] = areas[top, column] = (top, column, len(rows), column + width - 1)
            row += [_text(cell, with_marks=False).strip(), *[""] * (width - 1)]
        rows.append(row)
    width = max(map(len, rows), default=0)
    rows = [row + [""] * (width - len(row)) for row in rows]
    return Grid(name, rows, [area for area in areas.values() if area[:2] != area[2:]])


def _text(element: Element, *, with_marks: bool = True) -> str:
    tag = _tag(element)
    if tag in _UNSHOWN or _has_effect(element, "vanish"):
        return ""
    if tag == "sym" and _attribute(element, "font") == "Symbol":
        return _SYMBOLS.get(_attribute(element, "char")[-2:].upper(), "")
    if tag == "t":
        return element.text or ""
    if tag in ("footnoteReference", "endnoteReference") and with_marks:
        return f"[{tag.removesuffix('Reference')} {_attribute(element, 'id')}]"
    if tag == "d":
        return _bracketed(element)
    inner = ""
    for is_struck, children in groupby(element, lambda e: _has_effect(e, "strike", "dstrike")):
        text = "".join(_text(child, with_marks=with_marks) for child in children)
        inner += f"[struck out: {text}]" if is_struck and text.strip() else text
    if tag in _MATH and inner:
        return _MATH[tag].format(inner)
    if tag == "r" and _is_superscript(element) and re.fullmatch(r"[-−–+\d, ]+", inner):
        # As plain digits, a superscript would turn 120² into 1202.
        inner = inner.translate(_SUPERSCRIPTS)
    return inner + "\n" if tag == "p" else _CHARACTERS.get(tag, inner)


def _bracketed(element: Element) -> str:
    """An equation's terms inside the brackets it specifies, which may be the bars of |-5|."""
    marks = {_tag(each): _attribute(each, "val") for each in element.iterfind("{*}dPr/*")}
    terms = marks.get("sepChr", "|").join(map(_text, element.iterfind("{*}e")))
    return marks.get("begChr", "(") + terms + marks.get("endChr", ")")


def _has_effect(element: Element, *effects: str) -> bool:
    """Whether the element is a run of text with one of these effects switched on."""
    settings = element.iterfind("{*}rPr/*") if _tag(element) == "r" else ()
    return any(
        _tag(each) in effects and _attribute(each, "val") not in ("0", "false", "off")
        for each in settings
    )


def _is_superscript(run: Element) -> bool:
    alignment = run.find("{*}rPr/{*}vertAlign")
    return alignment is not None and _attribute(alignment, "val") == "superscript"


def _children(parent: Element, *tags: str) -> Iterator[Element]:
    """The children with these tags, also inside wrappers such as a form's content controls."""
    for child in parent:
        if _tag(child) in tags:
            yield child
        elif _tag(child) not in _UNSHOWN and _tag(child) != "p":
            yield from _children(child, *tags)


def _count(parent: Element, path: str, default: int) -> int:
    element = parent.find(path)
    return default if element is None else int(_attribute(element, "val"))


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.attrib.items() if key.endswith("}" + name)), "")
