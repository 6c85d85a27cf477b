"""Matching paths against `.gitignore` files and globs, in bounded time."""

import re
from dataclasses import dataclass

import regex
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from tallystick.core.errors import ToolError

_MATCH_SECONDS = 0.5
_ALTERNATIVES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_AND_ALL_BELOW = "(?P<ps_d>/)"


@dataclass(frozen=True, slots=True)
class Rule:
    """A line of the `.gitignore` whose folder's path, with its slash, is `prefix`."""

    prefix: str
    pattern: regex.Pattern[str]
    ignores: bool

    def matches(self, path: str) -> bool:
        """Raises `TimeoutError`. A folder's path ends in a slash."""
        return bool(self.pattern.search(path[len(self.prefix) :], timeout=_MATCH_SECONDS))


def ignore_rules(folder: str, text: str) -> list[Rule]:
    prefix = "" if folder == "." else f"{folder}/"
    rules = (_rule(prefix, line, entry_only=True) for line in text.splitlines())
    return [rule for rule in rules if rule]


def is_ignored(path: str, rules: list[Rule]) -> bool:
    """For a path whose folders are known not to be ignored."""
    return next((rule.ignores for rule in reversed(rules) if rule.matches(path)), False)


def glob_rules(glob: str) -> list[Rule]:
    """A glob reads like a line of `.gitignore`, with one `{a,b}` allowed."""
    glob = glob.removeprefix("./")
    if glob in ("", "."):
        return []
    globs = [glob]
    if choice := _ALTERNATIVES.search(glob):
        head, tail = glob[: choice.start()], glob[choice.end() :]
        globs = [head + each + tail for each in choice[1].split(",")]
    rules = [rule for each in globs if (rule := _rule("", each, entry_only=False))]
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
        return Rule(prefix, regex.compile(source), bool(ignores))
    except (ValueError, regex.error):
        return None
