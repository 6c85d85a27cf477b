"""What passes between the user, the model and the tools. Stored, so new fields need defaults."""

from collections.abc import Iterable
from typing import Any, Literal, TypeVar

from msgspec import Struct

from tallystick.core.evidence import Evidence
from tallystick.core.facts import Fact
from tallystick.core.files import Change

Json = dict[str, Any]
_Fact = TypeVar("_Fact", bound=Fact)


class Usage(Struct, frozen=True, omit_defaults=True):
    """Input includes the tokens read from a cache and written to it, and output includes thinking.

    `cost_usd` is None if the price is unknown.
    """

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    cost_usd: float | None = None
    cache_write_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        spent = [part.cost_usd for part in (self, other) if part != _NOTHING]
        known = [cost for cost in spent if cost is not None]
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cached_tokens + other.cached_tokens,
            sum(known) if spent and known == spent else None,
            self.cache_write_tokens + other.cache_write_tokens,
        )


_NOTHING = Usage()


class Call(Struct, frozen=True, omit_defaults=True):
    """One use of a tool. The loop sets `id`, unique in a conversation, after the model replies."""

    name: str
    args: Json
    provider_id: str | None = None
    id: str = ""

    @property
    def subject(self) -> str:
        """The call's first string argument, such as a path or a query."""
        return next((value for value in self.args.values() if isinstance(value, str)), "")


class Attachment(Struct, frozen=True):
    mime_type: str
    data: bytes


class Outcome(Struct, frozen=True, omit_defaults=True):
    """A call's result. The model gets `text` and `attachments`; the rest is for receipts.

    `evidence` is empty when nothing in the text is data. It is None in a run stored by 0.1.0,
    whose tools declared none. `ignored` are the changed files and folders that git ignores, or
    that are caches. `lost` are the overwritten or deleted files of which no copy was kept. If
    `is_unobserved`, the call may have made changes that are not among `changes`.
    """

    text: str
    is_error: bool = False
    facts: tuple[Fact, ...] = ()
    changes: tuple[Change, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    evidence: tuple[Evidence, ...] | None = None
    ignored: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()
    is_unobserved: bool = False

    def is_cached(self, change: Change) -> bool:
        """Whether the change is to an ignored path of which no copy is kept, as in a cache."""
        is_kept = any(state and state.digest for state in (change.before, change.after))
        return not is_kept and any(
            f"{change.path}/".startswith(f"{each}/") for each in self.ignored
        )

    @classmethod
    def failure(cls, message: str) -> "Outcome":
        return cls(f"Error: {message}", is_error=True, evidence=())


class FinishedCall(Struct, frozen=True):
    call: Call
    outcome: Outcome

    def facts(self, kind: type[_Fact]) -> list[_Fact]:
        return [fact for fact in self.outcome.facts if isinstance(fact, kind)]


def facts_of(calls: Iterable[FinishedCall], kind: type[_Fact]) -> list[_Fact]:
    return [fact for done in calls for fact in done.facts(kind)]


class UserTurn(Struct, frozen=True):
    """The model reads all of `text`, which is not always the user's own.

    The loop writes feedback on an answer, and the summary of a compacted history. It also puts a
    `notice` of any undo at the start of the next goal's text.
    """

    text: str
    is_feedback: bool = False
    is_summary: bool = False
    notice: str = ""

    @property
    def goal(self) -> str:
        """The user's own words in this turn, if any."""
        return "" if self.is_feedback or self.is_summary else self.text.removeprefix(self.notice)


class Reply(Struct, frozen=True, omit_defaults=True):
    """One turn of the model. `raw` is `provider`'s own encoding of it, replayed untouched.

    `usage` includes discarded attempts; `context_tokens` is the length of the one request.
    `steering` names the rules that shaped this reply.
    """

    text: str = ""
    calls: tuple[Call, ...] = ()
    thought: str = ""
    finish: Literal["stop", "truncated", "blocked"] = "stop"
    finish_detail: str = ""
    usage: Usage = _NOTHING
    context_tokens: int = 0
    model: str = ""
    provider: str = ""
    raw: str = ""
    steering: tuple[str, ...] = ()


class Results(Struct, frozen=True):
    """The outcome of each call in the preceding reply, in order."""

    finished: tuple[FinishedCall, ...]


Turn = UserTurn | Reply | Results
