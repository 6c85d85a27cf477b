"""Loaded by a script's Python where the sandbox has no Unix sockets to offer.

From Python 3.14, `multiprocessing` starts workers through a server that listens on one.
"""

import sys

if sys.version_info >= (3, 14):
    import multiprocessing.context as _context

    # `set_start_method` would make the script's own call to it an error.
    _context._default_context._default_context = _context._concrete_contexts["spawn"]
