"""What a script's code says before it runs: where it silences errors, and which files it names."""

import ast

from tallystick.core.syntax import parse_python


class ScriptSource:
    def __init__(self, code: bytes) -> None:
        tree = parse_python(code)
        self._nodes = list(ast.walk(tree)) if tree else []

    def silent_lines(self) -> list[int]:
        """The lines whose exceptions are caught and then neither shown nor counted."""
        guarded: list[ast.stmt] = []
        for node in self._nodes:
            if isinstance(node, ast.Try | ast.With) and _silences(node):
                guarded += node.body
        spans = (range(each.lineno, (each.end_lineno or each.lineno) + 1) for each in guarded)
        return sorted({line for span in spans for line in span})

    def strings(self) -> list[str]:
        constants = (node.value for node in self._nodes if isinstance(node, ast.Constant))
        return list(dict.fromkeys(each for each in constants if isinstance(each, str)))


def _silences(node: ast.Try | ast.With) -> bool:
    if isinstance(node, ast.With):
        return any(map(_suppresses, node.items))
    return any(all(map(_reports_nothing, handler.body)) for handler in node.handlers)


def _reports_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Continue() | ast.Return(value=None):
            return True
        case ast.Assign(value=value) | ast.Return(value=value) | ast.Expr(value=value):
            return isinstance(value, ast.Constant)
    return False


def _suppresses(item: ast.withitem) -> bool:
    call = item.context_expr
    return isinstance(call, ast.Call) and ast.unparse(call.func).endswith("suppress")
