"""`python -m tallystick` is `tally`."""

import os
import sys

if __name__ == "__main__":
    if not sys.flags.safe_path and sys.path[0] == os.path.abspath("."):
        # Python has put the current folder first, so a file that a run wrote could be imported.
        del sys.path[0]

    from tallystick.cli.main import main

    main()
