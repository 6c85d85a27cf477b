"""The kinds of confinement, and what each promises and leaves open."""

from dataclasses import dataclass
from typing import Literal

from tallystick.sandbox.launcher.plan import ABI_GUARDS_UNIX_SOCKETS, ABI_SCOPES_SIGNALS

Tier = Literal["A", "B", "seatbelt", "none"]

_MECHANISMS: dict[Tier, str] = {
    "A": "namespaces, Landlock and seccomp",
    "B": "Landlock and seccomp",
    "seatbelt": "sandbox-exec",
    "none": "scripts run unconfined, and only when you allow it",
}


@dataclass(frozen=True, slots=True)
class Sandbox:
    """`abi` is the kernel's Landlock version; `reason` says why no stronger tier is in use."""

    tier: Tier
    abi: int = 0
    reason: str = ""

    @property
    def confines(self) -> bool:
        return self.tier != "none"

    @property
    def has_unix_sockets(self) -> bool:
        return self.tier != "B" or self.abi >= ABI_GUARDS_UNIX_SOCKETS

    @property
    def mechanism(self) -> str:
        return _MECHANISMS[self.tier]

    @property
    def gaps(self) -> list[str]:
        """What a script can still do."""
        if not self.confines:
            return ["everything that you can: read your files and keys, and use the network"]
        gaps = ["change files that you later run yourself", "fill the disk"]
        if self.tier == "A" and self.abi < ABI_GUARDS_UNIX_SOCKETS:
            gaps.append("connect to a Unix socket that another program keeps in the workspace")
        if self.tier == "B":
            gaps.append("learn the size and times of a file outside")
            gaps.append("lower the priority of your other processes")
            gaps.append("list the names in TALLY_HOME, if that is inside the workspace")
            if self.abi < ABI_SCOPES_SIGNALS:
                gaps.append(
                    "signal your other processes, and outlive its run by killing its watcher"
                )
        if self.tier == "seatbelt":
            gaps.append("learn the size and times of a file outside")
            gaps.append("use any amount of memory")
            gaps.append("leave behind a process that has detached itself, still confined")
        return gaps
