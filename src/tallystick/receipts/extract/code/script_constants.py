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

from tallystick.core.lazy_pattern import lazy_pattern
from tallystick.core.syntax import parse_python

_Flow = tuple[str | Decimal, bool]
"""A name or a number, and whether arithmetic is done with it on the way."""

_ARITHMETIC = {
    "sum", "fsum", "total", "mean", "median", "stdev", "average", "prod", "dot", "add", "sub",
    "subtract", "mul", "multiply", "div", "divide", "truediv",
}  # fmt: skip
_HOLDERS = {
    "Decimal", "Fraction", "float", "int", "array", "Series", "DataFrame", "dict", "list", "zip",
    "map", "append", "extend", "update", "insert", "setdefault", "writerow", "writerows", "dump",
    "dumps", "cell", "StringIO", "loads", "write", "write_text", "writelines",
}  # fmt: skip
_STAND_INS = {"get", "fillna", "where", "mask", "select"}
"""Functions whose constant arguments take the place of missing or other values."""

_FIRST_ONLY = {"round", "cut", "qcut", "percentile", "sorted", "islice", "enumerate"}
_SETTINGS = {
    "range", "quantile", "head", "tail", "nlargest", "nsmallest", "rolling", "between", "isin",
    "quantize", "describe",
}  # fmt: skip
_WRITERS = {
    "write", "write_text", "writelines", "writerow", "writerows", "dump", "cell", "to_csv",
    "to_excel", "to_json", "to_parquet",
}  # fmt: skip
_RUN_THEIR_TEXT = {"eval", "query", "execute", "sql", "read_sql", "read_sql_query"}
_NUMBER = r"(?<![\w.$%])[0-9]++(?:\.[0-9]++)?(?![\w.])"
_OPERAND = lazy_pattern(rf"[*/+] ?({_NUMBER})|({_NUMBER})(?= ?[*/+])")
_QUOTED = lazy_pattern(r"""'[^']*'|"[^"]*\"""")
_ONLY_FIGURES = lazy_pattern(r"\s*(?:[0-9]+\.[0-9]+(?:\s+|\Z))+")
_CELL = lazy_pattern(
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
    """The numbers that fill a whole cell of a typed row, or are a value in JSON."""
    return _CELL.findall(text)


def operands_in(program: str) -> list[str]:
    """The numbers beside an arithmetic sign in SQL, awk or the like, outside its strings."""
    return ["".join(groups) for groups in _OPERAND.findall(_QUOTED.sub(" ", program))]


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
            case (
                ast.AnnAssign(target=target, value=ast.expr() as value)
                | ast.NamedExpr(target=target, value=value)
            ):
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
            case ast.Compare(left=ast.BinOp(op=ast.Mult() | ast.Div()) as scaled):
                # Data that is scaled before a test decides which rows count.
                self.printed += _sources(scaled)
            case ast.Call():
                self._add_call(node)

    def _add_call(self, call: ast.Call) -> None:
        name = _name_of(call)
        if name in ("print", "pprint"):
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
            case ast.Subscript(value=whole) | ast.Attribute(value=whole):
                self._assign(whole, value, is_worked=is_worked)
                is_a_cell = getattr(target, "attr", "value") == "value"
                if self._has_workbook and is_a_cell and isinstance(value, ast.Constant | ast.Name):
                    self.written += _sources(value)


def _sources(node: ast.AST | None, is_worked: bool = False) -> Iterator[_Flow]:
    parts: list[ast.AST | None] = []
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            yield from _number(repr(number).removesuffix(".0"), is_worked)
        case ast.Constant(value=str(text)):
            for cell in text.split() if _ONLY_FIGURES.fullmatch(text) else cells_in(text):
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
        case [ast.Constant(value=str(text)), *_] if name in _RUN_THEIR_TEXT:
            yield from (flow for each in operands_in(text) for flow in _number(each, True))
            return
    holds_data = name in _HOLDERS | _ARITHMETIC | _STAND_INS
    args = [] if name in _SETTINGS else call.args[: 1 if name in _FIRST_ONLY else None]
    for arg in args:
        yield from _sources(arg, is_worked) if holds_data else _unless_a_setting(arg, is_worked)
    for keyword in call.keywords:
        if name in ("assign", "dict") or keyword.arg in ("data", "value"):
            yield from _sources(keyword.value, is_worked)
        elif name in ("agg", "aggregate"):
            yield from _unless_a_setting(keyword.value, is_worked)


def _unless_a_setting(arg: ast.expr, is_worked: bool) -> Iterator[_Flow]:
    """An unknown function is assumed to take a constant as a setting, and a list of amounts as
    data.
    """
    if isinstance(arg, ast.List | ast.Tuple):
        for item in arg.elts:
            is_whole = isinstance(item, ast.Constant) and isinstance(item.value, int)
            yield from () if is_whole else _sources(item, is_worked)
    elif not isinstance(arg, ast.Constant):
        yield from _sources(arg, is_worked)


def _number(text: str, is_worked: bool) -> Iterator[_Flow]:
    try:
        number = Decimal(text)
    except InvalidOperation:
        return
    if number.is_finite() and abs(number.adjusted()) < 100:
        yield abs(number), is_worked


def _is_sequence(node: ast.expr) -> bool:
    """Whether the node is a string or a list, so that `"-" * 40` isn't taken for arithmetic."""
    is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return is_text or isinstance(node, ast.JoinedStr | ast.List)


def _name_of(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))
