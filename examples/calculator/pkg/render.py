"""Showing a result."""

import json


def format_json_output(expression: str, result: float, indent: int = 2) -> str:
    shown = int(result) if float(result).is_integer() else result
    return json.dumps({"expression": expression, "result": shown}, indent=indent)
