import os
import time

import pytest

from tallystick.receipts.replay.verify import verify
from tallystick.testing import ScriptedModel
from tests.driving import run_goal
from tests.tables.folder import Tables


@pytest.fixture
def after(folder, home):
    """What becomes of a run's numbers when its files are replaced. A dict is a workbook."""

    tables = Tables(folder, home)

    def put(files, at):
        for name, content in files.items():
            if isinstance(content, dict):
                tables.workbook(name, **content)
            else:
                tables.write(name, content)
            os.utime(folder / name, (at, at))

    async def check(files, script, changed, goal="Do it."):
        put(files, time.time() - 10)
        started_at = time.time()
        state = await run_goal(folder, ScriptedModel(*script), goal, numbers="flag")
        before = await verify(state, home, started_at=started_at)
        assert {each.status for each in before.numbers} == {"holds"}
        put(changed, started_at + 10)
        report = await verify(state, home, started_at=started_at)
        return [(each.status, each.now) for each in report.numbers if each.where == "answer"]

    return check
