"""Saying when the sandbox may be why a program failed, and which flag helps.

Only the output and the rules are consulted. Looking at the disk would tell a script what exists
outside.
"""

import os
import re
import shlex
import shutil
from collections.abc import Iterator

from tallystick.core.wording import first_few
from tallystick.sandbox.launcher.plan import HIDE, READ, WRITE, Plan, access_to
from tallystick.workspace.names import is_secret

_NETWORK = re.compile(
    r"(?i)network is unreachable|failure in name resolution|name or service not known"
    r"|could(?: not|n't) (?:resolve|connect)|failed to (?:connect|establish)|connection refused"
    r"|\bE(?:AI_AGAIN|NOTFOUND|NETUNREACH|NOTCACHED|CONNREFUSED)\b|(?:listen|connect) EPERM"
    r"|--offline|offline mode|network (?:connectivity is|was) disabled|GOPROXY=off"
    r"|No matching distribution found|socket\.py.*\n.*\n(?:.*\^\n)?PermissionError"
)
_REFUSED = re.compile(
    r"(?i)permission denied|no such file|read-only file system|not permitted|resource busy"
    r"|\bE(?:ACCES|NOENT|ROFS)\b|cannot find module|directory nonexistent"
)
_UNWRITABLE = re.compile(r"(?i)permission denied|read-only|resource busy|EACCES|EROFS")
_PATH = re.compile(r"""(?<![\w.:/~-])(?:\.{0,2}/|\.git\b|\.venv\b)[^\s'"`:,;()‘’]*""")
_NOT_FOUND = re.compile(r"([\w.+-]+): (?:command )?not found")
_MOST_NAMED = 3
_MAX_LINE_CHARS = 1000


def hints_for(plan: Plan, output: str, *, has_failed: bool) -> list[str]:
    if plan.tier == "none":
        return []
    inside = (path for path in plan.rules if path.startswith(f"{plan.folder}/"))
    withheld = [
        os.path.relpath(path, plan.folder)
        for path in sorted(inside)
        if plan.rules[path] == HIDE and is_secret(path)
        if has_failed or os.path.basename(path) in plan.command[-1]
    ]
    hints = [*_about_failure(plan, output, bool(withheld))] if has_failed else []
    if withheld:
        hints.append(
            f"The sandbox withheld {first_few(withheld, _MOST_NAMED)}, which may hold "
            "secrets and read as empty. If one is needed, the user can name it in --allow-read."
        )
    return list(dict.fromkeys(hints))[: _MOST_NAMED + 1]


def _about_failure(plan: Plan, output: str, has_secrets: bool) -> Iterator[str]:
    if _NETWORK.search(output):
        yield (
            "The sandbox has no network. The user can install what is needed beforehand, or pass "
            "--no-sandbox."
        )
    if "not a git repository" in output:
        yield "Git works in the sandbox only if the workspace (-w) is the root of a repository."
    for name in _NOT_FOUND.findall(output)[:_MOST_NAMED]:
        real = os.path.realpath(found) if (found := shutil.which(name)) else ""
        if real and access_to(real, plan.rules) is None:
            yield _outside(name, os.path.dirname(os.path.dirname(real)))
    lines = [line[:_MAX_LINE_CHARS] for line in output.splitlines()]
    # Rust's tools give the cause a few lines below the path.
    for at in (at for at, line in enumerate(lines) if _REFUSED.search(line)):
        text = lines[at] if _PATH.search(lines[at]) else " ".join(lines[max(0, at - 3) : at + 1])
        for path in _PATH.findall(text):
            yield from _about_path(plan, path, bool(_UNWRITABLE.search(lines[at])), has_secrets)


def _about_path(plan: Plan, shown: str, is_denied: bool, has_secrets: bool) -> Iterator[str]:
    path = os.path.normpath(os.path.join(plan.folder, shown))
    access, home = access_to(path, plan.rules), plan.environment["HOME"]
    is_inside = path.startswith(f"{plan.folder}/")
    if path.startswith(f"{home}/"):
        yield _outside(own := "~" + path.removeprefix(home), own)
    elif is_inside and is_denied and access == READ:
        top = os.path.relpath(path, plan.folder).partition("/")[0]
        yield f"The sandbox keeps {top} read-only. The user can do this, or pass --no-sandbox."
    elif is_inside and is_denied and access == WRITE and plan.tier == "B" and has_secrets:
        yield "This sandbox can't run a program that the same command made. Run it again."
    elif path.startswith("/tmp/") and access is None and path.count("/") == 2:
        yield "/tmp is outside the sandbox. Write in $TMPDIR. To read there takes --allow-read."
    elif access is None and not path.startswith(("/bin/", "/lib", "/sbin/", "/dev/", "/proc/")):
        yield _outside(path, path)


def _outside(name: str, path: str) -> str:
    quoted = path if path.startswith("~") else shlex.quote(path)
    return f"{name} is outside the sandbox. To read it, the user can pass --allow-read {quoted}."
