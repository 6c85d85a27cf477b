"""Matching paths against `.gitignore` files and globs, in bounded time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import regex
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from tallystick.core.errors import ToolError
from tallystick.workspace.names import join
from tallystick.workspace.paths import Workspace
from tallystick.workspace.text import text_of

_MATCH_SECONDS = 0.5
_MAX_IGNORE_BYTES = 2**20
_ALTERNATIVES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_AND_ALL_BELOW = "(?P<ps_d>/)"


@dataclass(frozen=True)
class Rule:
    """One line of a `.gitignore`. `prefix` is the path of that file's folder, with its slash.

    Every name that the rule matches starts with `start`, ends with `end` and contains `middle`.
    """

    prefix: str
    source: str
    ignores: bool
    start: str = ""
    end: str = ""
    middle: str = ""

    def matches(self, path: str) -> bool:
        """Raises `TimeoutError`. A folder's path ends in a slash."""
        name = path[len(self.prefix) :]
        return bool(self.pattern and self.pattern.search(name, timeout=_MATCH_SECONDS))

    @cached_property
    def pattern(self) -> regex.Pattern[str] | None:
        """None if invalid. Compiled lazily, as that is slow and most rules are never needed."""
        try:
            return regex.compile(self.source)
        except regex.error:
            return None


class Ignores:
    """The rules in force in one folder."""

    def __init__(self, rules: Sequence[Rule] = ()) -> None:
        self._rules = rules
        # Most names match no rule's `start` or `end`, so only the few general rules apply to them.
        self._ends = tuple({rule.end for rule in rules if rule.end})
        self._starts = tuple({rule.start for rule in rules if rule.start and not rule.end})
        self._general = [rule for rule in rules if not (rule.start or rule.end)]

    def with_file(self, workspace: Workspace, folder: str) -> "Ignores":
        """These rules plus those of the folder's `.gitignore`, if it has a readable one."""
        try:
            with workspace.open(join(folder, ".gitignore")) as file:
                data = file.read(_MAX_IGNORE_BYTES)
        except OSError:
            return self
        text = text_of(data) or ""
        prefix = "" if folder == "." else f"{folder}/"
        rules = (_rule(prefix, line, entry_only=True) for line in text.splitlines())
        return Ignores([*self._rules, *filter(None, rules)])

    def names(self, path: str, is_folder: bool) -> bool:
        """Whether the rules ignore a path. Its parent folders must be known not to be ignored."""
        name = path.rpartition("/")[2]
        is_likely = name.endswith(self._ends) or name.startswith(self._starts)
        for rule in reversed(self._rules if is_likely else self._general):
            fits = rule.middle in name and name.endswith(rule.end) and name.startswith(rule.start)
            if fits and rule.matches(path + "/" * is_folder):
                return rule.ignores
        return False


def glob_rules(glob: str) -> list[Rule]:
    """A glob reads like a line of `.gitignore`, with one `{a,b}` allowed."""
    glob = glob.removeprefix("./")
    if glob in ("", "."):
        return []
    globs = [glob]
    if choice := _ALTERNATIVES.search(glob):
        head, tail = glob[: choice.start()], glob[choice.end() :]
        globs = [head + each + tail for each in choice[1].split(",")]
    # Web frameworks name folders like `[locale]`, so brackets are also tried literally.
    globs += [
        re.sub(r"[\[\]]", r"\\\g<0>", each)
        for each in globs
        if re.search(r"\[.*\]", each) and "\\" not in each
    ]
    rules = [r for each in globs if (r := _rule("", each, entry_only=False)) and r.pattern]
    if not rules:
        raise ToolError(f'"{glob}" is not a valid glob. Try one like *.py or data/**/*.csv.')
    return rules


def is_selected(path: str, rules: list[Rule]) -> bool:
    return not rules or any(rule.matches(path) == rule.ignores for rule in rules)


def _rule(prefix: str, line: str, *, entry_only: bool) -> Rule | None:
    # pathspec translates, but `regex` matches: `re` has no timeout, and `*a*a*a*a*a*b` needs one.
    try:
        source, ignores = GitIgnoreSpecPattern.pattern_to_regex(line)
        if source is None:
            return None
        if entry_only:
            # Otherwise `!build/` would bring back every ignored file below it, unlike in git.
            source = source.replace(_AND_ALL_BELOW, "/$")
            source += "." if source.endswith("/") else ""
        name = line.removeprefix("!").rstrip().rstrip("/").rpartition("/")[2]
        is_plain = entry_only and not re.search(r"\[[^\]]*/|^\s", line)
        parts = re.split(r"[*?]|\[.*\]|\[|\\.?", name) if is_plain else [""]
        return Rule(prefix, source, bool(ignores), parts[0], parts[-1], max(parts, key=len))
    except ValueError:
        return None
