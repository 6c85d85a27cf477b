"""Running a goal in this process, through the real wiring and journal."""

from tallystick.core.events import Options
from tallystick.core.journal import Entry
from tallystick.runtime.runtime import open_runtime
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
    """`model` is a model, or the name of one."""
    models = [] if isinstance(model, str) else [model]
    options = Options(model=getattr(model, "name", model), **options)
    async with open_runtime(load_settings(), models=models, tools=tools) as runtime:
        run_id = await runtime.start(goal, folder, options, parent=parent)
        return await runtime.drive(run_id, Heard() if heard is None else heard, approver)


async def resume(run_id, model, *, tools=(), approver=None, **options):
    models = [] if isinstance(model, str) else [model]
    options = Options(model=getattr(model, "name", model), **options)
    async with open_runtime(load_settings(), models=models, tools=tools) as runtime:
        return await runtime.drive(run_id, approver=approver, resume_with=options)


def results(state):
    return [done.outcome.text for done in state.calls]
