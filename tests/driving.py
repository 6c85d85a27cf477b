"""Running a goal in this process, through the real runtime and journal."""

from tallystick.core.events import Options
from tallystick.core.journal import Entry
from tallystick.runtime.resuming import Resume
from tallystick.runtime.runs import open_runs
from tallystick.settings import load_settings


class Heard(list):
    """A listener that keeps each event, stored or live."""

    def __call__(self, state, item):
        self.append(item.event if isinstance(item, Entry) else item)

    def of(self, kind):
        return [each for each in self if isinstance(each, kind)]


async def run_goal(
    folder, model, goal="Do it.", *, tools=(), heard=None, approver=None, parent=None, **options
):
    """`model` is a model, or the name of one. An error leaves the run as a crash would."""
    models = [] if isinstance(model, str) else [model]
    options = Options(model=getattr(model, "name", model), **options)
    async with open_runs(load_settings(), models=models, tools=tools) as runs:
        run_id = await runs.start(goal, folder, options, parent=parent)
        return await runs.drive(
            run_id, Heard() if heard is None else heard, approver, is_attended=False
        )


async def resume(run_id, model, *, tools=(), approver=None, decision=None, **options):
    models = [] if isinstance(model, str) else [model]
    options = Options(model=getattr(model, "name", model), **options)
    async with open_runs(load_settings(), models=models, tools=tools) as runs:
        return await runs.drive(
            run_id, approver=approver, resume=Resume(options, decision), is_attended=False
        )


async def undo(run_id):
    async with open_runs(load_settings()) as runs:
        return await runs.undo(run_id)


def results(state):
    return [done.outcome.text for done in state.calls]
