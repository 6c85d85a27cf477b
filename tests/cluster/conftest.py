from contextlib import ExitStack

import pytest

from tests.cluster.rig import Rig
from tests.journal.conftest import database, postgres  # noqa: F401
from tests.server.conftest import hold  # noqa: F401
from tests.server.serving import Client, in_thread


@pytest.fixture
def rig(database, gemini, home, tmp_path):  # noqa: F811
    with Rig(database, tmp_path.resolve(), {"TALLY_HOME": str(home)}) as rig:
        yield rig


@pytest.fixture
def serve(rig):
    """Starts another service, in a thread, and gives its client."""
    with ExitStack() as stack:

        def start(**environment):
            url = stack.enter_context(in_thread(rig.workspace, environment))
            return stack.enter_context(Client(url))

        yield start
