"""The chat: reading messages, and its slash commands."""

import signal
import sys
from collections.abc import AsyncIterator, Awaitable, Callable

from msgspec.structs import replace

from tallystick.cli.editor import message_editor
from tallystick.cli.mentions import with_mentions
from tallystick.cli.session import Session
from tallystick.cli.show import print_changes
from tallystick.cli.terminal import err, is_interactive, out
from tallystick.cli.undo import print_report
from tallystick.core.errors import TallyError, UsageError
from tallystick.core.messages import Call, Usage
from tallystick.core.state import RunState
from tallystick.runtime.models import absolute_model
from tallystick.user_text import MAX_BYTES, decode_user_text
from tallystick.views import wording
from tallystick.workspace.paths import Workspace

_HELP = """\
!COMMAND       run it in the sandbox yourself; the model sees its output, and /undo takes it back
@FILE          in a message, show the model that file; Tab completes the path
/undo          restore the files that the latest turn changed; again for the turn before
/diff          show those changes
/cost          show what this conversation has used
/model [NAME]  show the model, or switch to another
/new           start a new conversation
/exit          leave; so does Ctrl-D
Alt-Enter starts a new line, and a paste may have many. Ctrl-C cancels a turn."""


async def converse(session: Session) -> int:
    """Without a terminal, the exit status is that of the last message that failed."""
    err(
        f"Tallystick on {session.options.model}, in {session.workspace}. /help lists commands.",
        "dim",
    )
    status, is_typed = 0, is_interactive()
    async for message in _typed(session) if is_typed else _piped():
        word, _, rest = message.partition(" ")
        if word in ("/exit", "/quit"):
            break
        try:
            if word in _COMMANDS:
                await _COMMANDS[word](session, rest.strip())
            elif word.startswith("/") and word[1:].isalpha():
                raise UsageError(f"there is no command {word}; /help lists them")
            elif message.startswith("!"):
                call = Call("run_command", {"command": message[1:]}, id="user_1")
                status = await session.turn(message, [call], is_command=True) or status
            elif message and session.options.files:
                goal, calls = with_mentions(message, _workspace(session))
                status = await session.turn(goal, calls) or status
            elif message:
                status = await session.turn(message) or status
        except TallyError as error:
            err(f"Error: {error}", "bad")
            status = 2 if isinstance(error, UsageError) else 1
        if status == 130 and not is_typed:
            break
    return 0 if is_typed else status


def _workspace(session: Session) -> Workspace:
    return Workspace(session.workspace, session.runs.settings.home)


async def _typed(session: Session) -> AsyncIterator[str]:
    editor = message_editor(session.runs, list(_COMMANDS), _workspace(session))
    while True:
        err()
        try:
            yield (await editor.prompt_async("› ")).strip()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


async def _piped() -> AsyncIterator[str]:
    # Ctrl-C can't interrupt a read in a thread, nor a read here under asyncio's SIGINT handler.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    while sys.stdin and (line := sys.stdin.buffer.readline(MAX_BYTES + 1)):
        yield decode_user_text(line, "the piped input").strip()


async def _turns(session: Session) -> AsyncIterator[RunState]:
    """The state of each run in the conversation, newest first."""
    run_id = session.latest
    while run_id:
        state = await session.runs.state(run_id)
        yield state
        run_id = state.started.parent


async def _latest_with_changes(session: Session) -> RunState:
    async for state in _turns(session):
        if state.changes and not state.is_undone:
            return state
    raise UsageError("this conversation has no changes that still stand")


async def _undo(session: Session, _: str) -> None:
    state = await _latest_with_changes(session)
    print_report(await session.runs.undo(state.run_id, workspace=session.workspace))


async def _diff(session: Session, _: str) -> None:
    print_changes(await _latest_with_changes(session), session.runs.settings)


async def _cost(session: Session, _: str) -> None:
    turns = [state async for state in _turns(session)]
    usage = sum((state.usage for state in turns), Usage())
    cost = wording.dollars(sum(state.known_cost for state in turns))
    if any(state.steps and state.usage.cost_usd is None for state in turns):
        cost += ", and more on a model with no known price"
    out(f"This conversation: {wording.tokens(usage)}, {cost}")


async def _model(session: Session, name: str) -> None:
    if name:
        name = absolute_model(name)
        session.runs.resources.model(name)
        session.options = replace(session.options, model=name)
    out(f"The model is {session.options.model}.")


async def _new(session: Session, _: str) -> None:
    session.latest = None
    out("This is a new conversation.")


async def _help(session: Session, _: str) -> None:
    out(_HELP)


_COMMANDS: dict[str, Callable[[Session, str], Awaitable[None]]] = {
    "/undo": _undo,
    "/diff": _diff,
    "/cost": _cost,
    "/model": _model,
    "/new": _new,
    "/help": _help,
}
