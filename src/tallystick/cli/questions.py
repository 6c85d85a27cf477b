"""Asking the person at the terminal. Ctrl-C at a question cancels the run."""

import asyncio
import sys

from tallystick.cli.display import Display, describe_call
from tallystick.cli.terminal import err, is_interactive, out_diff, plain, visible
from tallystick.core.events import ApprovalDecided, ApprovalRequested
from tallystick.runtime.models import Confirm


async def ask_approval(request: ApprovalRequested) -> ApprovalDecided:
    _forget_typed_keys()
    show_request(request)
    call_id = request.call.id
    while True:
        answer = await _ask("Allow? [y]es, [n]o, [a]lways for this tool: ")
        word, _, reason = answer.replace(",", " ", 1).partition(" ")
        if answer.lower() in ("y", "yes", "a", "always"):
            return ApprovalDecided(call_id, allowed=True, always=answer[0] in "aA")
        if word.lower() in ("n", "no"):
            reason = reason.strip() or await _ask("Tell the model why (optional): ")
            return ApprovalDecided(call_id, allowed=False, reason=reason)


def show_request(request: ApprovalRequested) -> None:
    err(f"\nThe model asks to run {describe_call(request.call)}", "bold")
    if request.preview.startswith(("--- ", "diff ")):
        out_diff(request.preview, to_stderr=True)
    else:
        err(visible(request.preview))
    if request.risk:
        err(request.risk, "warn")


def confirmer(display: Display) -> Confirm | None:
    """For a model to call from its own thread, before a download."""
    if not is_interactive():
        return None
    loop = asyncio.get_running_loop()

    async def ask(question: str) -> bool:
        _forget_typed_keys()
        with display.paused():
            try:
                return (await _ask(f"{question} [Y/n] ")).lower() in ("", "y", "yes")
            except asyncio.CancelledError:
                return False

    return lambda question: asyncio.run_coroutine_threadsafe(ask(question), loop).result()


def _forget_typed_keys() -> None:
    """What was typed before a question was shown must not answer it."""
    from prompt_toolkit.application import get_app_session
    from prompt_toolkit.input.typeahead import clear_typeahead

    keyboard = get_app_session().input
    clear_typeahead(keyboard)
    with keyboard.raw_mode():
        while keyboard.read_keys():
            pass


class _Interrupted(Exception):
    pass


async def _ask(question: str) -> str:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.output import create_output

    prompt: PromptSession[str] = PromptSession(
        output=create_output(sys.stderr), interrupt_exception=_Interrupted
    )
    try:
        return (await prompt.prompt_async(plain(question), handle_sigint=False)).strip()
    except (_Interrupted, EOFError):
        raise asyncio.CancelledError from None
