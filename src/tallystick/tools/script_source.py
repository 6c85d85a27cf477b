"""What a script's code says before it runs: its silenced errors, its files and its row order."""

import ast
import re
from collections.abc import Sequence
from functools import cached_property

from tallystick.core.syntax import parse_python
from tallystick.sandbox.watching import Watch

_RUNNING = {"first", "last", "pct_change", "diff", "shift", "cumsum", "cummax", "cummin", "rolling"}
_ORDERING = {"sort_values", "sort_index", "sort", "sorted", "reverse", "reversed", "resample"}
_DATE_COLUMN = re.compile(r"(?i)(?:date|time)\w*(?:'\])?\.iloc\[-?[01]\]$")
_NUMBER_TYPES = {"int", "float", "Decimal"}
_DIGIT_TESTS = {"isdigit", "isdecimal", "isnumeric"}
_DEDUPLICATING = {"drop_duplicates", "duplicated", "set", "first", "last", "setdefault"}


class ScriptSource:
    def __init__(self, code: bytes) -> None:
        tree = parse_python(code)
        self._nodes = list(ast.walk(tree)) if tree else []

    def watch(self, name: str, swaps: Sequence[tuple[str, str]]) -> Watch:
        """What to watch while the script runs. `name` is its file name, as Python reports it."""
        return Watch(name, self._silent_lines(), swaps, self._guard_lines())

    def _silent_lines(self) -> list[int]:
        """The lines whose exceptions are caught and then neither shown nor counted."""
        guarded: list[ast.stmt] = []
        for node in self._nodes:
            if isinstance(node, ast.Try | ast.With) and _silences(node):
                guarded += node.body
        spans = (range(each.lineno, (each.end_lineno or each.lineno) + 1) for each in guarded)
        return sorted({line for span in spans for line in span})

    def _guard_lines(self) -> list[int]:
        """The line where `isdigit()` or the like picks values, and the rest go unreported.

        A script with a second such test may well deal with the rest there.
        """
        filters: list[ast.expr] = []
        for node in self._nodes:
            match node:
                case ast.If(body=[ast.Continue()]):
                    is_negated = any(isinstance(each, ast.Not) for each in ast.walk(node.test))
                    filters += [node.test] * is_negated
                case ast.If(orelse=[]) if not isinstance(node.test, ast.UnaryOp):
                    filters += [node.test] * _adds_or_converts(node.body)
                case ast.IfExp(orelse=ast.Constant()):
                    filters += [node.test] * (not isinstance(node.test, ast.UnaryOp))
                case ast.comprehension():
                    filters += (each for each in node.ifs if not isinstance(each, ast.UnaryOp))
        tests = [n for n in self._nodes if isinstance(n, ast.Call) and _tests_for_a_number(n)]
        if len(tests) == 1 and any(tests[0] in ast.walk(each) for each in filters):
            return list(range(tests[0].lineno, (tests[0].end_lineno or 0) + 1))
        return []

    def converts_values_together(self) -> bool:
        """Whether one silenced block reads several numbers, so that a gap in one loses them all."""
        blocks = (n.body for n in self._nodes if isinstance(n, ast.Try | ast.With) and _silences(n))
        return any(len(_conversions(block)) > 1 for block in blocks)

    def relies_on_row_order(self) -> bool:
        """Whether the script compares the first and last or adjacent rows, and never sorts."""
        texts = {node.value for node in self._nodes if isinstance(node, ast.Constant)}
        subscripts = [node for node in self._nodes if isinstance(node, ast.Subscript)]
        # Printing the first and last dates changes no figure.
        subscripts = [each for each in subscripts if not _DATE_COLUMN.search(ast.unparse(each))]
        picks = {(getattr(each.value, "attr", ""), ast.unparse(each.slice)) for each in subscripts}
        is_reordered = self._called & _ORDERING or any(index == "::-1" for _, index in picks)
        takes_the_ends = {("iloc", "0"), ("iloc", "-1")} <= picks or {"first", "last"} <= texts
        return not is_reordered and (takes_the_ends or bool(self._called & _RUNNING))

    def adds_up(self) -> bool:
        return bool(self._called & {"sum", "mean", "agg"})

    def adds_up_every_row(self) -> bool:
        """Whether the script sums or averages, and does nothing that could drop a repeated row."""
        return self.adds_up() and not self.removes_duplicates()

    def removes_duplicates(self) -> bool:
        return bool(self._called & _DEDUPLICATING)

    def names_only_to_drop(self, column: str) -> bool:
        """Whether a `subset` is the only place that names this column."""
        subsets = (n for n in self._nodes if isinstance(n, ast.keyword) and n.arg == "subset")
        within = {id(node) for subset in subsets for node in ast.walk(subset)}
        named = [
            id(node)
            for node in self._nodes
            if isinstance(text := getattr(node, "attr", getattr(node, "value", None)), str)
            and column in text
        ]
        return bool(named) and within.issuperset(named)

    def strings(self) -> list[str]:
        constants = (node.value for node in self._nodes if isinstance(node, ast.Constant))
        return list(dict.fromkeys(each for each in constants if isinstance(each, str)))

    @cached_property
    def _called(self) -> set[str]:
        """The names of the functions and methods that the script calls."""
        functions = (node.func for node in self._nodes if isinstance(node, ast.Call))
        return {getattr(each, "attr", "") or getattr(each, "id", "") for each in functions}


def _tests_for_a_number(call: ast.Call) -> bool:
    if getattr(call.func, "id", "") == "isinstance":
        return (
            any(getattr(each, "id", "") in _NUMBER_TYPES for each in ast.walk(call.args[-1]))
            if call.args
            else False
        )
    return getattr(call.func, "attr", "") in _DIGIT_TESTS


def _adds_or_converts(block: list[ast.stmt]) -> bool:
    calls = (node for each in block for node in ast.walk(each) if isinstance(node, ast.Call))
    converts = any(getattr(each.func, "id", "") in _NUMBER_TYPES for each in calls)
    return converts or isinstance(block[0], ast.AugAssign)


def _silences(node: ast.Try | ast.With) -> bool:
    if isinstance(node, ast.With):
        return any(map(_suppresses, node.items))
    return any(all(map(_reports_nothing, handler.body)) for handler in node.handlers)


def _conversions(block: list[ast.stmt]) -> set[str]:
    """The distinct cells that the block converts to numbers. A product's factors count as one."""
    nodes = [node for each in block for node in ast.walk(each)]
    factors = {id(node.right) for node in nodes if isinstance(node, ast.BinOp)}
    calls = (node for node in nodes if isinstance(node, ast.Call) and id(node) not in factors)
    converting = (each for each in calls if getattr(each.func, "id", "") in _NUMBER_TYPES)
    values = (each.args[0] for each in converting if each.args)
    return {ast.unparse(each) for each in values if isinstance(each, ast.Subscript)}


def _reports_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Continue() | ast.Return(value=None):
            return True
        case ast.Assign(value=value) | ast.Return(value=value) | ast.Expr(value=value):
            return _is_fixed(value)
    return False


def _is_fixed(value: ast.expr | None) -> bool:
    """Whether the value is a constant, such as `0`, `float("nan")`, `Decimal(0)` or `np.nan`."""
    if isinstance(value, ast.Call) and getattr(value.func, "id", "") in _NUMBER_TYPES:
        return all(map(_is_fixed, value.args))
    return isinstance(value, ast.Constant) or getattr(value, "attr", "") in ("nan", "NA")


def _suppresses(item: ast.withitem) -> bool:
    call = item.context_expr
    return isinstance(call, ast.Call) and ast.unparse(call.func).endswith("suppress")
