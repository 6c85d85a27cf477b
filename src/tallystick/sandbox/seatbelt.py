"""The rules as a profile for macOS's `sandbox-exec`, in which a later rule beats an earlier one."""

from tallystick.sandbox.launcher.plan import HIDE, READ, WRITE, immovable_paths

_BASE = """(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-sem file-read-metadata)
(allow signal process-info* (target same-sandbox))
(deny sysctl-read (sysctl-name-prefix "kern.proc"))
(allow file-read-data (literal "/"))
(allow file-read-data file-write-data (subpath "/dev/fd"))
(allow system-socket (socket-domain AF_UNIX))
(allow network-bind network-inbound network-outbound (subpath (param "scratch")))"""

# Order counts only among rules for the same operation: one that names it beats any wildcard. So
# each clause names the same ones, and a workspace inside a hidden folder can still be read.
_READING = "file-read-data file-read-xattr file-map-executable"
_CLAUSES = {
    WRITE: f"(allow {_READING} file-write* {{0}})",
    READ: f"(allow {_READING} {{0}})\n(deny file-write* {{0}})",
    HIDE: f"(deny {_READING} file-write* {{0}})",
}


def wrap(command: list[str], rules: dict[str, str], scratch: str) -> list[str]:
    """Paths are parameters, so that no file's name is ever read as part of the profile."""
    lines, parameters = [_BASE], {"scratch": scratch}

    def parameter(path: str) -> str:
        name = f"p{len(parameters)}"
        parameters[name] = path
        return f'(param "{name}")'

    lines += [
        _CLAUSES[rules[path]].format(f"(subpath {parameter(path)})") for path in sorted(rules)
    ]
    guarded = immovable_paths({path: access for path, access in rules.items() if access != WRITE})
    for path in sorted(guarded):
        lines.append(f"(deny file-write-unlink (literal {parameter(path)}))")
    definitions = [word for name, path in parameters.items() for word in ("-D", f"{name}={path}")]
    return ["/usr/bin/sandbox-exec", "-p", "\n".join(lines), *definitions, "--", *command]
