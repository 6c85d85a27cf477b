"""A pattern is compiled on first use, so a broken one would otherwise wait for a user."""

import importlib
import pkgutil
import re

from tallystick import receipts
from tallystick.core.lazy_pattern import lazy_pattern


def test_every_pattern_compiles():
    names = (each.name for each in pkgutil.walk_packages(receipts.__path__, "tallystick.receipts."))
    values = (value for name in names for value in vars(importlib.import_module(name)).values())
    lazy = [each for each in values if type(each) is type(lazy_pattern(""))]
    assert len(lazy) > 200 and all(each.flags & re.UNICODE for each in lazy)
