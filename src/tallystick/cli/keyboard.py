"""Reading one answer from the keyboard."""

import asyncio
import sys

from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app_session
from prompt_toolkit.input.typeahead import clear_typeahead
from prompt_toolkit.output import create_output

from tallystick.cli.terminal import plain


def forget_typed_keys() -> None:
    """What was typed before a question was shown must not answer it."""
    keyboard = get_app_session().input
    clear_typeahead(keyboard)
    with keyboard.raw_mode():
        while keyboard.read_keys():
            pass


class _Interrupted(Exception):
    pass


async def ask(question: str) -> str:
    prompt: PromptSession[str] = PromptSession(
        output=create_output(sys.stderr), interrupt_exception=_Interrupted
    )
    try:
        return (await prompt.prompt_async(plain(question), handle_sigint=False)).strip()
    except (_Interrupted, EOFError):
        raise asyncio.CancelledError from None
