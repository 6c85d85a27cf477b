"""A run without a model: the test makes its calls, through the real tools and ledger."""

import os
import resource
import stat
import uuid
from contextlib import contextmanager

from tallystick.core.errors import ToolError
from tallystick.core.events import ModelReplied, Options, RunStarted, ToolFinished, ToolStarted
from tallystick.core.journal import Entry
from tallystick.core.messages import Call, Outcome, Reply
from tallystick.core.state import RunState
from tallystick.core.tool import ToolContext
from tallystick.tools import files, search
from tallystick.workspace.ledger import WorkspaceLedger
from tallystick.workspace.undo import undo

TOOLS = {tool.name: tool for tool in files.TOOLS + search.TOOLS}


class ListLease:
    def __init__(self):
        self.events = []

    async def append(self, event):
        self.events.append(event)
        return Entry(len(self.events), 0.0, event)

    async def check(self):
        pass


class Run:
    def __init__(self, folder, home, *, limits=None, run_id=None, **context):
        started = RunStarted("goal", str(folder), Options(model="none"))
        self.state = RunState(run_id or uuid.uuid4().hex, started)
        self.context = ToolContext(folder, home, facts=self.state.facts, **context)
        self.ledger = WorkspaceLedger(home, folder, limits)
        self.lease = ListLease()

    async def call(self, name, **args):
        tool = TOOLS[name]

        async def act():
            try:
                return await tool.run(self.context, args)
            except ToolError as error:
                return Outcome.failure(str(error))

        call_id = self.open_call(tool.effect)
        if tool.effect == "read":
            return self.finish(call_id, await act())
        path = args.get(tool.path_argument, "")
        return self.finish(call_id, await self.transact(call_id, path, act))

    async def text(self, name, **args):
        return (await self.call(name, **args)).text

    async def script(self, work):
        """`work` stands for a script: it changes the folder in any way that it likes."""

        async def act():
            work()
            return Outcome("ran")

        call_id = self.open_call("execute")
        return self.finish(call_id, await self.transact(call_id, None, act))

    def open_call(self, effect):
        call = Call("tool", {}, id=f"call-{self.state.steps}")
        self.state.apply(ModelReplied(Reply(calls=(call,))))
        self.state.apply(ToolStarted(call, effect))
        return call.id

    def transact(self, call_id, path, action):
        return self.ledger.transact(self.state.run_id, call_id, path, action)

    def finish(self, call_id, outcome):
        self.state.apply(ToolFinished(call_id, "tool", outcome))
        return outcome

    async def undo(self, **options):
        return await undo(self.state, self.lease, self.context.home, **options)


def fill(folder, contents):
    for path, content in contents.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)


def picture(folder):
    """Everything that an undo must restore, observed without any of the product's code."""
    seen = {}
    for parent, folders, names in os.walk(folder):
        for path in (os.path.join(parent, name) for name in folders + names):
            mode, content = os.lstat(path).st_mode, None
            if stat.S_ISLNK(mode):
                content = os.readlink(path)
            elif stat.S_ISREG(mode):
                with open(path, "rb") as file:
                    content = file.read()
            seen[os.path.relpath(path, folder)] = (stat.filemode(mode), content)
    return seen


def kinds(outcome):
    return {change.path: change.kind for change in outcome.changes}


def paths(items):
    return [item.path for item in items]


@contextmanager
def no_room_for_files_over(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
