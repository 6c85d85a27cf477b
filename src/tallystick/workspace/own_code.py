"""Where Tallystick's own code lies. It runs unconfined, so a run must not change it."""

import functools
import os
import site
import sys

_PARTS_OF_A_PYTHON = ("bin", "lib", "lib64", "Lib", "Scripts", "DLLs", "pyvenv.cfg")


@functools.cache
def own_code() -> tuple[str, ...]:
    """The code's real paths. Never a whole Python prefix, which may be a project or home folder."""
    package = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
    paths = [os.path.dirname(package), package]
    for prefix in (sys.prefix, sys.base_prefix):
        paths += [os.path.join(prefix, part) for part in _PARTS_OF_A_PYTHON]
    if site.ENABLE_USER_SITE:
        paths.append(site.getusersitepackages())
    return tuple({os.path.realpath(path) for path in paths if os.path.exists(path)})
