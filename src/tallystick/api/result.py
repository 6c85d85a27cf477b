"""The result object for Python, whose `output` is an instance of the type that was asked for."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import msgspec

from tallystick.agent.output import InvalidOutput
from tallystick.core.annotations import recast
from tallystick.core.errors import UsageError
from tallystick.core.json_schema import from_json, schema_of, to_json
from tallystick.core.messages import Json
from tallystick.core.state import RunState
from tallystick.views import result as view

if TYPE_CHECKING:
    import typing_extensions

    _Output = typing_extensions.TypeVar("_Output", covariant=True, default=Any)
else:
    _Output = TypeVar("_Output", covariant=True)


class Result(view.Result, Generic[_Output], frozen=True):
    """What a run came to. `error` is a stable code, and `error_message` words for people."""

    output: _Output | None

    def to_dict(self) -> Json:
        """Plain JSON data, as `tally --json` prints it."""
        return msgspec.json.decode(to_json(self), type=Json)


@dataclass(frozen=True, slots=True)
class Expected:
    """The answer's required schema and type. With no `kind`, the output stays plain JSON data.

    If `kind` is `str`, the output is the answer's text, which need not be JSON.
    """

    schema: Json | None = None
    kind: Any = None

    @classmethod
    def of(cls, output_type: Any, output_schema: Json | None) -> "Expected":
        if output_type is None:
            if not isinstance(output_schema, dict | None):
                raise UsageError("output_schema takes a dict; pass a type as output_type")
            return cls(output_schema)
        if output_schema is not None:
            raise UsageError("give either output_type or output_schema")
        if isinstance(output_type, dict):
            raise UsageError("output_type takes a type; pass a JSON Schema as output_schema")
        if output_type is str:
            return cls(None, str)
        try:
            kind = recast(output_type)
            return cls(schema_of(kind), kind)
        except (TypeError, NameError) as error:
            raise UsageError(f"{output_type!r} can't be an output_type: {error}") from error

    def read(self, output: object) -> Any:
        """Converts the output to `kind`. An impossible date or a validator can still fail here."""
        try:
            return output if self.kind in (None, str) else from_json(output, self.kind)
        except msgspec.ValidationError as error:
            raise InvalidOutput(f"The answer is not valid: {error}.") from error


def typed_result(state: RunState, expected: Expected) -> Result[Any]:
    fields = msgspec.structs.asdict(view.result_of(state))
    if state.status == "completed":
        try:
            is_text = expected.kind is str
            fields["output"] = fields["answer"] if is_text else expected.read(fields["output"])
        except InvalidOutput as error:
            fields |= {"status": "failed", "error": "invalid_output", "output": None}
            fields["error_message"] = str(error)
    return Result(**fields)
