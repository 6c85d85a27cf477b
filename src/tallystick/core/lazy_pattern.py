"""A regular expression that is compiled when it is first used.

Receipts have some 300, and one answer needs a third of them. Compiling the others at import would
take 50 ms, an eighth of a short run.
"""

import re
from typing import Any, cast


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        # The method is kept as an attribute, so later calls don't come through here.
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)
        return found


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Use it through its methods: `re.search(it, text)` takes only a real pattern."""
    return cast(re.Pattern[str], _LazyPattern(pattern, flags))
