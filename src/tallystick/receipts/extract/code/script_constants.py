"""The numbers in a script's code that can reach what it prints or writes.

Values are followed from name to name, whatever the order of the statements. A number that is only
compared with, or that is an index, a width or a setting, shapes no value and is left out.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from functools import lru_cache

from tallystick.core.syntax import parse_python

_Flow = tuple[str | Decimal, bool]
"""A name or a number, and whether arithmetic is done with it on the way."""

_ARITHMETIC = {"sum", "fsum", "mean", "median", "stdev", "average", "prod", "mul", "div", "dot"}
_HOLDERS = {
    "Decimal", "Fraction", "float", "int", "array", "Series", "DataFrame", "dict", "list", "zip",
    "map", "append", "extend", "update", "writerow", "writerows", "dump", "dumps", "cell",
    "StringIO", "loads", "write", "write_text",
}  # fmt: skip
_FIRST_ONLY = {"round", "cut", "qcut", "percentile", "format", "sorted", "islice", "enumerate"}
_SETTINGS = {"range", "quantile", "head", "tail", "nlargest", "nsmallest", "rolling", "between"}
_WRITERS = {"write", "write_text", "writerow", "writerows", "dump", "cell", "to_csv", "to_excel"}
_CELL = re.compile(
    r"""(?:[,;\t|]|": ) *-?([0-9]++(?:\.[0-9]++)?)(?= *(?:[,;\t|}]|\r?$))""", re.MULTILINE
)


@dataclass(frozen=True, slots=True)
class ScriptConstants:
    """`operands` go through arithmetic. `typed` go into a file just as they are."""

    operands: tuple[str, ...] = ()
    typed: tuple[str, ...] = ()


@lru_cache(maxsize=32)
def script_constants(code: str) -> ScriptConstants:
    if (tree := parse_python(code)) is None:
        return ScriptConstants()
    try:
        flows = _Flows(tree, has_workbook="openpyxl" in code)
    except RecursionError:
        return ScriptConstants()
    printed, written = flows.reaching(flows.printed), flows.reaching(flows.written)
    operands = (text for text, is_worked in printed + written if is_worked)
    typed = (text for text, is_worked in written if not is_worked)
    return ScriptConstants(tuple(dict.fromkeys(operands)), tuple(dict.fromkeys(typed)))


def cells_in(text: str) -> list[str]:
    """The numbers that stand alone in the cells of typed rows, or as the values of JSON."""
    return _CELL.findall(text)


class _Flows:
    def __init__(self, tree: ast.Module, *, has_workbook: bool) -> None:
        self.printed: list[_Flow] = []
        self.written: list[_Flow] = []
        self._into: dict[str, list[_Flow]] = {}
        self._has_workbook = has_workbook
        nodes = list(ast.walk(tree))
        self._functions = {n.name: n for n in nodes if isinstance(n, ast.FunctionDef)}
        for node in nodes:
            self._add(node)

    def reaching(self, ends: list[_Flow]) -> list[tuple[str, bool]]:
        found = dict.fromkeys(ends)
        pending = list(found)
        for name, is_worked in pending:
            for source, also in self._into.get(name, ()) if isinstance(name, str) else ():
                if (flow := (source, is_worked or also)) not in found:
                    found[flow] = None
                    pending.append(flow)
        return [(format(n, "f"), is_worked) for n, is_worked in found if isinstance(n, Decimal)]

    def _add(self, node: ast.AST) -> None:
        match node:
            case ast.Assign(targets=targets, value=value):
                for target in targets:
                    self._assign(target, value)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._assign(target, value)
            case ast.AugAssign(target=target, value=value):
                self._assign(target, value, is_worked=True)
            case ast.For(target=target, iter=value) | ast.comprehension(target=target, iter=value):
                self._assign(target, value)
            case ast.FunctionDef(name=name, args=parameters):
                given = (parameters.args[::-1], parameters.defaults[::-1])
                for parameter, default in zip(*given, strict=False):
                    self._assign(ast.Name(parameter.arg), default)
                for each in ast.walk(node):
                    if isinstance(each, ast.Return) and each.value:
                        self._assign(ast.Name(name), each.value)
            case ast.Call():
                self._add_call(node)

    def _add_call(self, call: ast.Call) -> None:
        name = _name_of(call)
        if name == "print":
            is_to_file = any(keyword.arg == "file" for keyword in call.keywords)
            ends = self.written if is_to_file else self.printed
            ends += [flow for arg in call.args for flow in _sources(arg)]
        elif name in _WRITERS or (name == "append" and self._has_workbook):
            self.written += _sources(call)
        elif name in self._functions:
            for parameter, arg in zip(self._functions[name].args.args, call.args, strict=False):
                self._assign(ast.Name(parameter.arg), arg)
            for keyword in call.keywords:
                self._assign(ast.Name(keyword.arg or ""), keyword.value)
        if isinstance(call.func, ast.Attribute) and name in _HOLDERS:
            self._assign(call.func.value, call)

    def _assign(self, target: ast.expr, value: ast.expr, *, is_worked: bool = False) -> None:
        match target:
            case ast.Name(id=name):
                self._into.setdefault(name, []).extend(_sources(value, is_worked))
            case ast.Tuple(elts=parts):
                for part in parts:
                    self._assign(part, value)
            case ast.Subscript(value=whole) | ast.Attribute(value=whole, attr="value"):
                self._assign(whole, value, is_worked=is_worked)
                if self._has_workbook and isinstance(value, ast.Constant):
                    self.written += _sources(value)


def _sources(node: ast.AST | None, is_worked: bool = False) -> Iterator[_Flow]:
    parts: list[ast.AST | None] = []
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            yield from _number(repr(number).removesuffix(".0"), is_worked)
        case ast.Constant(value=str(text)) if "\n" in text or text.startswith(("{", "[")):
            for cell in cells_in(text):
                yield from _number(cell, is_worked)
        case ast.Name(id=name):
            yield name, is_worked
        case ast.BinOp(op=ast.Mod(), left=ast.Constant(value=str()), right=right):
            parts = [right]
        case ast.BinOp(op=ast.Mod() | ast.FloorDiv(), left=left):
            parts = [left]
        case ast.BinOp(left=left, right=right) if not (_is_sequence(left) or _is_sequence(right)):
            parts, is_worked = [left, right], True
        case ast.BinOp(op=ast.Add(), left=left, right=right) | ast.IfExp(body=left, orelse=right):
            parts = [left, right]
        case ast.Compare(left=left):
            # The right side is the threshold, which is a choice. The left may be scaled data.
            parts = [left] if isinstance(left, ast.BinOp) else []
        case ast.Call():
            yield from _call_sources(node, is_worked)
        case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
            parts = [*items]
        case ast.Dict(values=items) | ast.JoinedStr(values=items) | ast.BoolOp(values=items):
            parts = [*items]
        case ast.ListComp(elt=inner) | ast.GeneratorExp(elt=inner) | ast.UnaryOp(operand=inner):
            parts = [inner]
        case ast.Lambda(body=inner):
            parts = [inner]
        case ast.Subscript(value=whole, slice=ast.Compare() as test):
            parts = [whole, test]
        case ast.Subscript() | ast.Attribute() | ast.FormattedValue() | ast.DictComp():
            parts = [node.value]
    for part in parts:
        yield from _sources(part, is_worked)


def _call_sources(call: ast.Call, is_worked: bool) -> Iterator[_Flow]:
    name = _name_of(call)
    is_worked = is_worked or name in _ARITHMETIC
    yield from _sources(call.func, is_worked)
    match call.args:
        case [ast.Constant(value=str(text))] if name in ("Decimal", "Fraction", "float"):
            yield from _number(text, is_worked)
    takes_columns = name in ("assign", "dict")
    keywords = [k.value for k in call.keywords if k.arg in ("data", "value") or takes_columns]
    args = [] if name in _SETTINGS or name == "quantize" else call.args
    for arg in (args[:1] if name in _FIRST_ONLY else args) + keywords:
        is_setting = isinstance(arg, ast.Constant | ast.List | ast.Tuple)
        if not is_setting or name in _HOLDERS | _ARITHMETIC:
            yield from _sources(arg, is_worked)


def _number(text: str, is_worked: bool) -> Iterator[_Flow]:
    try:
        number = Decimal(text)
    except InvalidOperation:
        return
    if number.is_finite() and abs(number.adjusted()) < 100:
        yield abs(number), is_worked


def _is_sequence(node: ast.expr) -> bool:
    """As in `"-" * 40`, which is no arithmetic."""
    is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return is_text or isinstance(node, ast.JoinedStr | ast.List)


def _name_of(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))
