"""Narrowing the built-in tools' arguments to those that make sense at this step.

A small model fills in any optional argument that it is shown, and guesses at paths.
"""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from tallystick.core.messages import Json, Turn, UserTurn
from tallystick.core.model import Declaration
from tallystick.models.local.step import Steer
from tallystick.steering.listing import FILE_NAME, Listing
from tallystick.steering.progress import calls_in

_ARGUMENTS = {
    "calculator": ("expression",),
    "get_files_info": ("directory",),
    "search_files": ("pattern",),
    "get_file_content": ("file_path", "offset?"),
    # `append` is required and comes first, so the model decides it before it writes the text.
    "write_file": ("file_path", "append", "content"),
}
# Each word of the fixed prompt slows the first use.
_DESCRIPTIONS = {
    "calculator": "Exact arithmetic.",
    "get_files_info": "List a folder.",
    "search_files": "Find lines, in all files.",
    "get_file_content": "Read a file.",
    "write_file": "Create or replace a file, or append to it.",
    "edit_file": "Replace the exact text old with new.",
    "run_python_file": "Run a script.",
    "query_tables": "Work out figures from a CSV file, workbook or database.",
}
# Rules call these at the right moment. Offered to the model, they would only be misused.
_CALLED_BY_RULES = {
    "run_command": {"command"},
    "describe_table": {"file_path"},
    "save_table": {"sql", "file_path"},
    "make_chart": {"sql", "file_path", "kind"},
}
_OFFSET_HINT = re.compile(r"\boffset=(\d{1,15})")
_FLAG = re.compile(r"(?<![\w-])--?[A-Za-z][A-Za-z0-9_-]{0,40}")
_PATH_WORD = re.compile(r"[\w.~-]*/[\w./~-]*[\w/]|(?<!\w)\.\w[\w.-]*\w")
_SPECIAL_IN_A_PATTERN = re.compile(r"[\\.+*?()|\[\]{}^$]")


def simplified(tools: Sequence[Declaration]) -> tuple[Declaration, ...]:
    """The tools as the prompt describes them, which is the same at every step."""
    return tuple(_simplified(tool) for tool in tools if not _is_called_by_rules(tool))


def is_built_in_query(tool: Declaration) -> bool:
    return tool.name == "query_tables" and set(tool.schema.get("properties", ())) == {"sql"}


def _is_called_by_rules(tool: Declaration) -> bool:
    """A user's own tool may have one of these names, but then has other arguments."""
    return set(tool.schema.get("required", ())) == _CALLED_BY_RULES.get(tool.name)


def _simplified(tool: Declaration) -> Declaration:
    known = tool.schema.get("properties", {})
    if is_built_in_query(tool):
        # The model only chooses to query. The SQL is written from a prompt of its own.
        known, tool = {}, replace(tool, schema={"type": "object", "additionalProperties": False})
    required = tool.schema.get("required", ())
    wanted = _ARGUMENTS.get(tool.name) or [n if n in required else f"{n}?" for n in known]
    names = [name.rstrip("?") for name in wanted]
    if tool.name not in _DESCRIPTIONS or not set(required) <= set(names) <= set(known):
        return tool
    properties = {name: _minimal_schema(known[name]) for name in names}
    required = [name for name in wanted if not name.endswith("?")]
    schema = tool.schema | {"properties": properties, "required": required}
    return replace(tool, description=_DESCRIPTIONS[tool.name], schema=schema)


def offered(
    tools: Sequence[Declaration],
    turns: Sequence[Turn],
    listing: Listing | None,
    steer: Steer | None,
) -> list[Declaration]:
    """The tools that the grammar allows at this step, without any that have nothing to act on."""
    limits = _limits(turns, listing) if listing else {}
    if steer and steer.only:
        only, arguments = steer.only
        tools = [tool for tool in tools if tool.name == only]
        limits[only] = limits.get(only, {}) | arguments
    elif steer:
        tools = [tool for tool in tools if tool.name not in steer.forbidden_tools]
    narrowed = []
    for tool in tools:
        properties = dict(tool.schema.get("properties", {}))
        for name, limit in limits.get(tool.name, {}).items():
            if name in properties:
                properties[name] = limit
        possible = {name: schema for name, schema in properties.items() if schema is not None}
        if not (set(properties) - set(possible)) & set(tool.schema.get("required", ())):
            closed = {"additionalProperties": False} if properties else {}
            schema = closed | tool.schema | {"type": "object", "properties": possible}
            narrowed.append(replace(tool, schema=schema))
    return narrowed


def _limits(turns: Sequence[Turn], listing: Listing) -> dict[str, dict[str, Json | None]]:
    # A missing path that the user named is allowed, or the grammar would force a different file.
    said = " ".join(turn.text for turn in turns if isinstance(turn, UserTurn))
    named = FILE_NAME.findall(said) + _PATH_WORD.findall(said)
    absent = [name for name in dict.fromkeys(named) if not listing.matching(name)][-20:]
    files = listing.files + absent
    scripts = [path for path in files if path.lower().endswith(".py")]
    seen = "\n".join(done.outcome.text for done in calls_in(turns))
    offsets = sorted(set(map(int, _OFFSET_HINT.findall(seen))))
    flags = "|".join(dict.fromkeys(["--help", *_FLAG.findall(f"{said} {seen}")]))
    # A flag must come from the user, the script or its usage line.
    argument = {
        "type": "string",
        "pattern": f"^(([^-]|-[0-9 .]|({flags})[= ])(.|\\n)*|{flags}|-?)$",
    }
    words = re.findall(r"[\w.~/-]*[\w/]", said)[-40:]
    folders = listing.folders + [word for word in words if not listing.matching(word)]
    return {
        "get_files_info": {"directory": _one_of(folders, listing)},
        "get_file_content": {
            "file_path": _one_of(files, listing),
            "offset": {"enum": offsets} if offsets else None,
        },
        "edit_file": {"file_path": _one_of(listing.files, listing)},
        "run_python_file": {
            "file_path": _one_of(scripts, listing),
            "args": {"type": "array", "items": argument},
        },
    }


def _one_of(paths: list[str], listing: Listing) -> Json | None:
    if "." in listing.unexplored:
        return {"type": "string"}
    choices: list[Json] = [{"enum": list(dict.fromkeys(paths))}] if paths else []
    if listing.unexplored:
        folders = map(_escape_regex, listing.unexplored)
        choices.append({"type": "string", "pattern": f"^({'|'.join(folders)})/"})
    return {"anyOf": choices} if choices else None


def _escape_regex(text: str) -> str:
    return _SPECIAL_IN_A_PATTERN.sub(r"\\\g<0>", text)


def _minimal_schema(schema: Json) -> Json:
    """The schema without its description, and without null as a choice."""
    options = [each for each in schema.get("anyOf", ()) if each != {"type": "null"}]
    chosen = options[0] if len(options) == 1 else schema
    return {key: value for key, value in chosen.items() if key != "description"}
