"""What the agent tells the launcher: the command, its limits, and who may touch which path."""

WRITE = "write"
READ = "read"
HIDE = "hide"

# The Landlock versions of Linux 5.19, 6.12 and 7.1.
ABI_MOVES_FILES = 2
ABI_SCOPES_SIGNALS = 6
ABI_GUARDS_UNIX_SOCKETS = 9


class Plan:
    """`rules` maps real paths to an access, and the deepest rule above a path decides for it.

    `links` are the symbolic links through which those paths are usually reached. `scratch` is the
    script's private folder, which the launcher removes. `abi` is the Landlock version to use.
    `token` is a folder that exists for as long as the agent holds the workspace.
    """

    def __init__(
        self,
        *,
        command: list[str],
        folder: str,
        environment: dict[str, str],
        scratch: str,
        tier: str,
        abi: int,
        rules: dict[str, str],
        links: dict[str, str],
        seconds: float,
        memory: int,
        processes: int,
        token: str | None,
    ) -> None:
        self.command = command
        self.folder = folder
        self.environment = environment
        self.scratch = scratch
        self.tier = tier
        self.abi = abi
        self.rules = rules
        self.links = links
        self.seconds = seconds
        self.memory = memory
        self.processes = processes
        self.token = token


def path_and_parents(path: str) -> list[str]:
    """An absolute path and the folders above it, deepest first, without the root."""
    paths = []
    while path:
        paths.append(path)
        path = path.rpartition("/")[0]
    return paths


def access_to(path: str, rules: dict[str, str]) -> str | None:
    return next((rules[each] for each in path_and_parents(path) if each in rules), None)


def immovable_paths(rules: dict[str, str]) -> set[str]:
    """The paths that must stay where they are: moving one would take a file out of its rule."""
    return {each for path in rules for each in path_and_parents(path)}
