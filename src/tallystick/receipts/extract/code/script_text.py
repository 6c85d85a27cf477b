"""The fixed text that a script writes out, which is still the model's own claim."""

import ast
from collections.abc import Iterator

from tallystick.core.syntax import parse_python

_WRITERS = ("write", "write_text", "writelines")


def written_literals(code: str) -> str:
    """The strings that reach a file's `write`, directly or by a variable, with fields blanked."""
    tree = parse_python(code)
    nodes = list(ast.walk(tree)) if tree else []
    given = [
        arg for node in nodes if isinstance(node, ast.Call) and _writes(node) for arg in node.args
    ]
    names = {each.id for arg in given for each in ast.walk(arg) if isinstance(each, ast.Name)}
    for node in nodes:
        if isinstance(node, ast.Assign | ast.AugAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Name) and target.id in names:
                given.append(node.value)
    given.sort(key=lambda value: value.lineno)
    return "\n".join(text for value in given for text in _strings(value))


def _writes(call: ast.Call) -> bool:
    if isinstance(call.func, ast.Attribute):
        return call.func.attr in _WRITERS
    return any(keyword.arg == "file" for keyword in call.keywords)


def _strings(value: ast.expr) -> Iterator[str]:
    match value:
        case ast.Constant(value=str(text)):
            yield text
        case ast.JoinedStr(values=parts):
            yield "".join(next(_strings(part), "\0") for part in parts)
        case ast.List(elts=parts):
            for part in parts:
                yield from _strings(part)
        case ast.BinOp(op=ast.Add()):
            # A long sum nests on its left side, too deeply for recursion.
            added = []
            while isinstance(value, ast.BinOp) and isinstance(value.op, ast.Add):
                added.append(value.right)
                value = value.left
            yield "".join(next(_strings(part), "\0") for part in (value, *reversed(added)))
