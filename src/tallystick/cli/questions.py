"""Asking the person at the terminal. Ctrl-C at a question cancels the run."""

import asyncio

from tallystick.cli.display import Display, describe_call
from tallystick.cli.terminal import err, is_interactive, out_diff, visible
from tallystick.core.events import ApprovalDecided, ApprovalRequested
from tallystick.core.model import Confirm


async def ask_approval(request: ApprovalRequested) -> ApprovalDecided:
    from tallystick.cli import keyboard

    keyboard.forget_typed_keys()
    show_request(request)
    call_id = request.call.id
    while True:
        answer = await keyboard.ask("Allow? [y]es, [n]o, [a]lways for this tool: ")
        word, _, reason = answer.replace(",", " ", 1).partition(" ")
        if answer.lower() in ("y", "yes", "a", "always"):
            return ApprovalDecided(call_id, allowed=True, always=answer[0] in "aA")
        if word.lower() in ("n", "no"):
            reason = reason.strip() or await keyboard.ask("Tell the model why (optional): ")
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
    """A yes-or-no prompt, which a model calls from its own thread before a download."""
    if not is_interactive():
        return None
    loop = asyncio.get_running_loop()

    async def ask(question: str) -> bool:
        from tallystick.cli import keyboard

        keyboard.forget_typed_keys()
        with display.paused():
            try:
                return (await keyboard.ask(f"{question} [Y/n] ")).lower() in ("", "y", "yes")
            except asyncio.CancelledError:
                return False

    return lambda question: asyncio.run_coroutine_threadsafe(ask(question), loop).result()
