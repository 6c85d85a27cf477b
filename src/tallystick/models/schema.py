"""Rewriting any tool's JSON Schema into the part of the standard that every provider accepts.

This loosens only the schema that the model is shown: the tool still validates its arguments itself.
"""

from typing import Any
from urllib.parse import unquote

from tallystick.core.messages import Json

_MAX_INLINED = 500
"""Inlining can grow exponentially, so references beyond this many become "any value"."""
_MAX_DEPTH = 64

_TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")
_DROPPED = frozenset({"$schema", "$id", "$anchor", "$comment", "$defs", "definitions", "$ref"})
_ONE_SCHEMA = frozenset(
    {"items", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else"}
)
_SCHEMA_LIST = frozenset({"anyOf", "oneOf", "allOf", "prefixItems"})
_SCHEMA_MAP = frozenset({"properties", "patternProperties", "dependentSchemas"})
_NOT_COPIED = _DROPPED | _SCHEMA_LIST | _SCHEMA_MAP | {"discriminator"}


def portable_schema(schema: Json) -> Json:
    """An object schema with references inlined, `const` as `enum`, and `items` on each array."""
    root = _Rewriter(schema).rewrite(schema, ("#",))
    return {"properties": {}, **_flattened(root), "type": "object"}


def _flattened(root: Json) -> Json:
    """OpenAI refuses a root that combines schemas, so their properties move into the root."""
    for key in ("allOf", "anyOf", "oneOf"):
        for part in map(_flattened, root.pop(key, ())):
            known = root.setdefault("properties", {})
            for name, schema in part.get("properties", {}).items():
                agrees = known.get(name, schema) == schema
                known[name] = schema if agrees else {"anyOf": [known[name], schema]}
            if key == "allOf" and (required := part.get("required")):
                root["required"] = list(dict.fromkeys([*root.get("required", ()), *required]))
    root.pop("not", None)
    return root


class _Rewriter:
    def __init__(self, root: Json) -> None:
        self._root = root
        self._inlined = 0

    def rewrite(self, node: Any, trail: tuple[str, ...]) -> Json:
        if not isinstance(node, dict) or len(trail) > _MAX_DEPTH:
            return {}
        trail = (*trail, "")
        result = self._inline(node["$ref"], trail) if isinstance(node.get("$ref"), str) else {}
        for key, value in node.items():
            if key == "const":
                result["enum"] = [value]
            elif key == "items" and isinstance(value, list):
                result["prefixItems"] = [self.rewrite(item, trail) for item in value]
            elif key in _ONE_SCHEMA and isinstance(value, dict):
                result[key] = self.rewrite(value, trail)
            elif key == "items":
                result[key] = {}
            elif key == "type":
                # One invalid type name, such as `int`, makes a provider refuse the whole request.
                kinds = value if isinstance(value, list) else [value]
                if kinds and all(kind in _TYPES for kind in kinds):
                    result[key] = value
            elif key == "enum" and not value:
                continue
            elif key in _SCHEMA_LIST and isinstance(value, list):
                result[key] = [self.rewrite(item, trail) for item in value]
            elif key in _SCHEMA_MAP and isinstance(value, dict):
                result[key] = {name: self.rewrite(item, trail) for name, item in value.items()}
            elif key == "required":
                # Draft 3 put a boolean here.
                if isinstance(value, list):
                    result[key] = [name for name in value if isinstance(name, str)]
            elif key in ("exclusiveMinimum", "exclusiveMaximum") and isinstance(value, bool):
                continue  # Draft 4's form.
            elif key not in _NOT_COPIED:
                result[key] = value
        kind = result.get("type")
        if kind == "array" or (isinstance(kind, list) and "array" in kind):
            result.setdefault("items", {})
        return result

    def _inline(self, reference: str, trail: tuple[str, ...]) -> Json:
        self._inlined += 1
        if reference in trail:
            return {"type": "object"}
        if not reference.startswith("#/") or self._inlined > _MAX_INLINED:
            return {}
        target: Any = self._root
        for step in unquote(reference[2:]).split("/"):
            if isinstance(target, list):
                target = {str(index): item for index, item in enumerate(target)}
            name = step.replace("~1", "/").replace("~0", "~")
            target = target.get(name) if isinstance(target, dict) else None
        return self.rewrite(target, (*trail, reference))
