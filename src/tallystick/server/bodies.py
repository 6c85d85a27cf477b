"""Request bodies. Unknown fields are ignored, except in requests that change files."""

import json
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, field_validator

from tallystick.server.limits import MAX_GOAL_CHARS, MAX_SCHEMA_BYTES, MAX_SCHEMA_DEPTH

EXAMPLES: dict[str, Any] = {
    "goal": {"goal": "What is 15% of 2847?"},
    "decision": {"allow": True},
    "choices": {"ask": True},
    "undo": {"dry_run": True},
    "refresh": {"with": {"may.csv": "june.csv"}, "dry_run": True},
}
"""Example bodies, keyed by the name of the route's parameter that takes the body."""

_ToolName = Annotated[str, Field(max_length=200)]


class Goal(BaseModel):
    model_config = ConfigDict(strict=True, json_schema_extra={"examples": [EXAMPLES["goal"]]})

    goal: str = Field(
        description=f"Up to {MAX_GOAL_CHARS:,} characters, once trimmed.",
        json_schema_extra={"minLength": 1, "pattern": r"\S"},
    )
    enabled_tools: list[_ToolName] | None = Field(
        None, max_length=1000, description="Left out, all tools. Unknown names are ignored."
    )
    continue_run: str | None = Field(None, description="The run that this follows up.")
    ask: bool = Field(False, description="Pause for approval before each write or script.")
    output_schema: dict[str, Any] | None = Field(
        None, description="A JSON Schema that the answer must match."
    )

    @field_validator("goal")
    @classmethod
    def _trimmed(cls, goal: str) -> str:
        goal = goal.strip()
        if not goal:
            raise ValueError("goal must not be empty")
        if len(goal) > MAX_GOAL_CHARS:
            raise ValueError(f"goal must be {MAX_GOAL_CHARS} characters or fewer")
        return goal

    @field_validator("output_schema")
    @classmethod
    def _storable(cls, schema: dict[str, Any] | None) -> dict[str, Any] | None:
        level: list[Any] = [schema]
        for _ in range(MAX_SCHEMA_DEPTH + 1):
            level = [child for each in level for child in _children(each)]
        if level:
            raise ValueError(f"output_schema must be nested {MAX_SCHEMA_DEPTH} deep or less")
        # Python's parser lets NaN and lone surrogates in; writing it strictly refuses them.
        if len(json.dumps(schema, allow_nan=False, ensure_ascii=False).encode()) > MAX_SCHEMA_BYTES:
            raise ValueError(f"output_schema must be {MAX_SCHEMA_BYTES >> 10} KB or less")
        return schema


class Decision(BaseModel):
    model_config = ConfigDict(strict=True)

    allow: bool = Field(
        validation_alias=AliasChoices("allow", "allowed", "approve", "approved"),
        description="`allowed`, `approve` and `approved` mean the same.",
    )
    reason: str = Field("", max_length=10_000, description="What the model is told of a denial.")
    always: bool = Field(False, description="Allow this tool for the rest of the conversation.")


class Choices(BaseModel):
    """What is left out stays as the run had it."""

    model_config = ConfigDict(strict=True)

    ask: bool | None = None
    enabled_tools: list[_ToolName] | None = Field(
        default=None, max_length=1000, description="Null for all tools."
    )


class Undo(BaseModel):
    # A misspelt `dry_run` must not become a real undo.
    model_config = ConfigDict(strict=True, extra="forbid")

    dry_run: bool = Field(default=False, description="Only report what would be done.")
    redo: bool = Field(default=False, description="Take an undo back.")
    force: bool = Field(default=False, description="Also replace files that were edited since.")


class Refresh(BaseModel):
    # A misspelt `dry_run` must not become a real refresh.
    model_config = ConfigDict(strict=True, extra="forbid")

    swaps: dict[str, str] = Field(
        default={}, alias="with", description="By each file that the run read, its replacement."
    )
    dry_run: bool = Field(default=False, description="Only report what would change.")
    include_edited: bool = Field(default=False, description="Also update files edited since.")


def _children(value: object) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []
