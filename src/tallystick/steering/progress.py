"""What the goal seems to ask for, and what has been done about it so far.

The goal is classified by English keywords. If none match, the model is not steered by it.
"""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass

from tallystick.core.facts import ScriptRan
from tallystick.core.files import FileRead
from tallystick.core.messages import FinishedCall, Results, Turn, UserTurn
from tallystick.core.shortening import is_clipped
from tallystick.steering.listing import FILE_NAME, Listing

WRITERS = frozenset({"write_file", "edit_file"})
SAVERS = frozenset({"save_table", "make_chart"})

_REPAIR_VERBS = "fix|repair|correct|debug|mend"
_CHANGE_VERBS = (
    f"{_REPAIR_VERBS}|save|append|replace|rename|edit|update|change|remove|delete|insert"
)
_CREATE_VERBS = "write|put|add|create|make|store|record|copy|set|note"
_CLAUSE_START = r"(?:^|[.,;:!?]\s+|\n|\b(?:and|then|please|also|now|you)\s+)"
_ASKS_FOR_A_CHANGE = (
    rf"{_CLAUSE_START}(?:(?:{_CHANGE_VERBS})\b"
    rf"|(?:{_CREATE_VERBS})\b.{{0,200}}?{FILE_NAME.pattern})"
)
_ASKS_FOR_A_REPAIR = rf"{_CLAUSE_START}(?:{_REPAIR_VERBS})\b"
_ASKS_TO_CALCULATE = rf"{_CLAUSE_START}(?:calculate|compute|work out|figure out|evaluate)\b"
_ASKS_TO_BE_TOLD = (
    r"(?:^\W*|[.!]\s+)(?:what|which|who|when|where|why|how|is|are|was|were|does|did"
    r"|run|get|show|list|tell|read|count|find|explain|summari[sz]e)\b"
)
_MAY_MEAN_A_CHANGE = (
    rf"(?<!n.t )(?<!not )\b(?:{_CHANGE_VERBS}"
    rf"|{_CREATE_VERBS}|into|pass|working|modify|rewrite|sort|rid)\b"
    rf"|\b(?:and|then) (?!tell|show|say|report|give|how|what)|\bto {FILE_NAME.pattern}"
)
_ASKS_FOR_A_FIGURE = (
    r"\b(?:totals?|sum|add up|average|mean|median|count|how (?:many|much)|most|least|top|worth"
    r"|(?:high|low|larg|small|bigg)est|max(?:imum)?|min(?:imum)?|calculate|compute)\b"
    r"|\b(?:percent|share|correlat|deviation|varian|skew|outlier|distribut|chart|plot|graph)"
)


@dataclass(frozen=True, slots=True)
class Progress:
    """`calls` are the whole conversation's, and `recent` those since the goal was given."""

    goal: str
    calls: list[FinishedCall]
    recent: list[FinishedCall]
    turns: Sequence[Turn]
    tools: Set[str]
    listing: Listing

    @classmethod
    def of(cls, turns: Sequence[Turn], tools: Set[str], listing: Listing | None) -> "Progress":
        # A summary of earlier turns, whose calls can no longer be seen, has no goal.
        start, goal = max(
            (index, turn.goal)
            for index, turn in enumerate(turns)
            if isinstance(turn, UserTurn) and not turn.is_feedback
        )
        recent = calls_in(turns[start:])
        return cls(goal, calls_in(turns), recent, turns, tools, listing or Listing())

    @property
    def asks_for_a_change(self) -> bool:
        return bool(self.tools & WRITERS) and self.goal_has(_ASKS_FOR_A_CHANGE)

    @property
    def asks_for_a_repair(self) -> bool:
        return bool(self.tools & WRITERS) and self.goal_has(_ASKS_FOR_A_REPAIR)

    @property
    def asks_only_to_add(self) -> bool:
        takes_away = r"\b(?:replace|overwrite|rewrite|remove|delete|clear|empty|instead|only)\b"
        adds = rf"{_CLAUSE_START}(?:add|append)\b(?! up)"
        return self.goal_has(adds) and not self.goal_has(takes_away)

    @property
    def asks_only_to_be_told(self) -> bool:
        return self.goal_has(_ASKS_TO_BE_TOLD) and not self.goal_has(_MAY_MEAN_A_CHANGE)

    @property
    def asks_for_arithmetic(self) -> bool:
        """Whether the goal asks for arithmetic on its own numbers, not on a file or script."""
        has_figures = len(re.findall(r"\d[\d.,]*", self.goal)) > 1
        has_source = self.goal_has(r"\.(?:py|[ct]sv|json)\b|\b(?:script|app|in the|from the)\b")
        return has_figures and not has_source and self.goal_has(_ASKS_TO_CALCULATE)

    @property
    def asks_for_a_figure(self) -> bool:
        return self.goal_has(_ASKS_FOR_A_FIGURE)

    @property
    def named_files(self) -> list[str]:
        return FILE_NAME.findall(self.goal)

    @property
    def unused_files(self) -> list[str]:
        """The files that the goal names, and that no call has used."""
        used = " ".join(str(d.call.args) for d in self.calls if d.call.name != "search_files")
        meant = map(self.listing.matching, self.named_files)
        return [paths[0] for paths in meant if paths and not any(path in used for path in paths)]

    @property
    def has_feedback(self) -> bool:
        return isinstance(turn := self.turns[-1], UserTurn) and turn.is_feedback

    def recent_calls(self, *tools: str) -> list[FinishedCall]:
        return [done for done in self.recent if done.call.name in tools]

    def just_called(self, *tools: str) -> FinishedCall | None:
        """The last call, if it was of one of these tools and nothing was said since."""
        is_latest = self.recent and isinstance(self.turns[-1], Results)
        return self.recent[-1] if is_latest and self.recent[-1].call.name in tools else None

    def text_of(self, path: str) -> str:
        """The file's text, if the last call on the file read all of it, or else ""."""
        about = [d for d in self.calls if path_of(d) == path and not d.outcome.is_error]
        reads = about[-1].facts(FileRead) if about else []
        if not (reads and reads[0].start == 0 and reads[0].reached_end):
            return ""
        text = about[-1].outcome.text.replace("\r\n", "\n")
        return "" if is_clipped(text) else text

    def paths(self, *tools: str) -> set[str]:
        """The files that these tools have been used on."""
        return {path_of(done) for done in self.calls if done.call.name in tools}

    def goal_has(self, pattern: str) -> bool:
        return re.search(pattern, self.goal, re.IGNORECASE) is not None


def calls_in(turns: Sequence[Turn]) -> list[FinishedCall]:
    return [done for turn in turns if isinstance(turn, Results) for done in turn.finished]


def path_of(done: FinishedCall) -> str:
    return str(done.call.args.get("file_path", "")).removeprefix("./")


def is_a_change(done: FinishedCall) -> bool:
    """Whether the call changed files. A write that left the file as it was counts too."""
    wrote = done.call.name in WRITERS | SAVERS and not done.outcome.is_error
    return bool(done.outcome.changes) or wrote


def script_failed(done: FinishedCall) -> bool:
    return any(fact.exit_code != 0 for fact in done.facts(ScriptRan))
