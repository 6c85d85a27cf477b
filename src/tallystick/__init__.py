"""Tallystick: a goal-driven agent that hands back a receipt.

Only the names in `__all__` are public. Each is imported when it is first used.
"""

TYPE_CHECKING = False  # Importing `typing` would cost more than the rest of this module.
if TYPE_CHECKING:
    from tallystick.api.agent import Agent
    from tallystick.api.functions import FunctionTool
    from tallystick.api.result import Result
    from tallystick.api.tables import query
    from tallystick.calc import CalcError, Calculation, calculate
    from tallystick.core.errors import TallyError, ToolError, UsageError
    from tallystick.tables.results import QueryResult
    from tallystick.views.result import PendingApproval

__all__ = [
    "Agent",
    "CalcError",
    "Calculation",
    "FunctionTool",
    "PendingApproval",
    "QueryResult",
    "Result",
    "TallyError",
    "ToolError",
    "UsageError",
    "calculate",
    "query",
]

_MODULES = {
    "Agent": "api.agent",
    "CalcError": "calc",
    "Calculation": "calc",
    "FunctionTool": "api.functions",
    "PendingApproval": "views.result",
    "QueryResult": "tables.results",
    "Result": "api.result",
    "TallyError": "core.errors",
    "ToolError": "core.errors",
    "UsageError": "core.errors",
    "calculate": "calc",
    "query": "api.tables",
}

if not TYPE_CHECKING:  # A type checker would take any misspelt name for one that this supplies.

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        value = globals()[name] = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return __all__
