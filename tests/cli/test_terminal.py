"""The command on a real pseudo-terminal."""

import asyncio
import os
import pty
import select
import signal
import subprocess
import sys
import termios
import threading
from contextlib import suppress

import pytest
from rich.console import Console

from tallystick.cli.markdown import markdown
from tallystick.cli.terminal import plain
from tests.doubles.gemini import Raw, call, chunk, error, event

_TAKE_TERMINAL = (
    "import fcntl, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0)\n"
    "from tallystick.cli.main import main; main()"
)


class Terminal:
    def __init__(self, args, cwd):
        self._fd, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (40, 120))
        self.process = subprocess.Popen(
            [sys.executable, "-c", _TAKE_TERMINAL, *args],
            cwd=cwd,
            env=os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"},
            start_new_session=True,
            **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
        )
        os.close(theirs)
        self._unread = b""

    def expect(self, text):
        while text not in (screen := plain(self._unread.decode(errors="replace"))):
            data = b""
            with suppress(OSError):
                data = os.read(self._fd, 65536) if select.select([self._fd], [], [], 60)[0] else b""
            assert data, f"{text!r} never came:\n{screen}"
            self._unread += data
        assert "Traceback" not in screen, screen
        self._unread = screen.partition(text)[2].encode()

    def reply(self, prompt, keys):
        self.expect(prompt)
        self.type(keys)

    def type(self, keys):
        os.write(self._fd, keys.encode())

    def say(self, keys):
        """Waits for a new prompt, which follows a blank line, and not a redrawn one."""
        self.reply("\n\n›", keys)

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._fd)


@pytest.fixture
def terminal(folder):
    opened = []

    def start(*args):
        opened.append(Terminal(args, folder))
        return opened[-1]

    yield start
    for each in opened:
        each.close()


def said(gemini):
    return gemini.requests[-1]["contents"][-1]["parts"][0]


def test_a_chat_with_a_paste_an_approval_a_diff_and_an_undo(gemini, terminal, folder, home):
    write = call("write_file", file_path="a.txt", content="hello\n")
    gemini.script(write, write, "Saved.", "Again.")
    chat = terminal("--ask")
    chat.say("\x1b[200~Save this:\nhello\x1b[201~\r")
    chat.expect("+hello")
    chat.reply("Allow?", "n\r")
    chat.reply("why", "Too soon.\r")
    chat.expect("Their reason: Too soon.")
    chat.reply("Allow?", "y\r")
    chat.expect("created a.txt")
    assert gemini.requests[0]["contents"][0]["parts"] == [{"text": "Save this:\nhello"}]
    chat.say("/diff\r")
    chat.expect("+hello")
    chat.say("/undo\r")
    chat.say("/cost\r")
    chat.expect("300 tokens in, 45 out, $0.00")
    assert not (folder / "a.txt").exists()
    chat.say("/model gemini-3.5-flash-lite\r")
    chat.say("Once\x1b\rmore\r")
    chat.expect("Again.")
    assert (len(gemini.requests[-1]["contents"]), "lite" in gemini.urls[-1]) == (7, True)
    assert said(gemini)["text"].endswith("Once\nmore")
    chat.say("\x04")
    assert chat.process.wait(30) == 0
    assert "Save this:" in (home / "chat-history").read_text()


@pytest.mark.parametrize(("with_goal", "during_run"), [("y\r", ""), ("", "y\r"), ("", "y")])
def test_keys_typed_before_a_question_do_not_answer_it(
    gemini, terminal, folder, with_goal, during_run
):
    asked, typed = threading.Event(), threading.Event()

    async def respond(body):
        asked.set()
        await asyncio.to_thread(typed.wait, 60)
        write = call("write_file", file_path="a.txt", content="hello")
        return "Left it." if len(body["contents"]) > 1 else write

    gemini.respond = respond
    chat = terminal("chat", "--ask")
    chat.say(f"Save it\r{with_goal}")
    assert asked.wait(60)
    chat.type(during_run)
    typed.set()
    chat.reply("Allow?", "\rn, too soon\r")
    chat.expect("Left it.")
    assert not (folder / "a.txt").exists()


def test_an_answer_streams_and_ctrl_c_cancels_the_turn_not_the_chat(gemini, terminal):
    gemini.script(Raw([event(chunk({"text": "Once upon"})), 100]), call("file_write"), "Fresh.")
    chat = terminal("chat", "--ask")
    chat.say("Tell a story\r")
    chat.reply("Once upon", "\x03")
    chat.expect("Interrupted.")
    chat.say("Write\r")
    chat.reply("Allow?", "\x03")
    chat.expect("Interrupted.")
    chat.say("/new\r")
    chat.say("Hello\r")
    chat.expect("Fresh.")
    assert len(gemini.requests[-1]["contents"]) == 1


def test_spend_shows_while_the_run_goes_on(gemini, terminal):
    async def respond(body):
        await asyncio.sleep(100 if len(body["contents"]) > 1 else 0)
        return call("get_files_info")

    gemini.respond = respond
    run = terminal("List.")
    run.reply("step 1 · 115 tokens · $0.000", "\x03")
    run.expect("tally resume")
    assert run.process.wait(30) == 130


def test_without_a_terminal_each_line_is_a_message(gemini, tally):
    gemini.script("One.", "Two.")
    done = tally("chat", stdin="Hi\n/nope\n/undo\n/model gpt\n\n/help\n/etc/hosts?\n/exit\nNever\n")
    assert (done.stdout[:5], done.stdout[-5:], said(gemini)) == (
        "One.\n",
        "Two.\n",
        {"text": "/etc/hosts?"},
    )
    assert (done.stderr.count("Error: "), done.returncode) == (3, 2)


def test_piped_messages_are_decoded_and_a_failed_turn_fails_the_chat(gemini, tally):
    gemini.script(error(403, "No."), "Ok.")
    done = tally("chat", stdin="Hi\r\nThe café bill was £5\r\n".encode("cp1252"))
    assert (done.returncode, said(gemini)) == (1, {"text": "The café bill was £5"})


def test_a_chat_does_without_a_history_that_it_cannot_use(gemini, terminal, home):
    (home / "chat-history").mkdir(parents=True)
    gemini.script("Hello there.")
    chat = terminal("chat")
    chat.say("Hi\r")
    chat.expect("Hello there.")


def test_an_unpriced_model_that_counts_no_tokens_is_not_free(gemini, tally):
    gemini.usage = {}
    gemini.script("Ok.")
    assert "no known price" in tally("chat", "-m", "gemini-unpriced", stdin="Hi\n/cost\n").stdout


def test_sigterm_in_a_turn_ends_the_chat(gemini, terminal):
    gemini.script(Raw([event(chunk({"text": "Once upon"})), 100]))
    chat = terminal("chat")
    chat.say("Tell a story\r")
    chat.expect("Once upon")
    chat.process.terminate()
    chat.expect("tally resume")
    assert chat.process.wait(30) == 130


@pytest.mark.parametrize(("sent", "awaited"), [("Hi\nUnsent\n", "Calling"), ("/nope\n", "Error")])
def test_ctrl_c_ends_a_piped_chat_in_a_turn_or_between_them(gemini, folder, sent, awaited):
    gemini.script(call("get_files_info"), Raw([100]))
    command = [sys.executable, "-m", "tallystick", "chat"]
    pipes = dict.fromkeys(("stdin", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=folder, env=os.environ, text=True, **pipes) as chat:
        print(sent, end="", file=chat.stdin, flush=True)
        assert any(awaited in line for line in chat.stderr)
        chat.send_signal(signal.SIGINT)
        assert chat.wait(30) == 130
    assert "Unsent" not in str(gemini.requests)


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("**Total:** *so*", "Total: so"),
        ("2*3*4 and 2**3**2 and (1+2)*3*4", "2*3*4 and 2**3**2 and (1+2)*3*4"),
        ("Run main.py <expression> in __init__.py", "Run main.py <expression> in __init__.py"),
        ("one\ntwo", "one\ntwo"),
        ("[docs](https://a.example) &#27;[2J", "docs (https://a.example) &#27;[2J"),
        ("<ab:%1b[2Jc%07>", "ab:c (ab:%1b%5B2Jc%07)"),
        ("See ![the plot](a/b.png).", "See the plot (a/b.png)."),
        ("42.", "\n42."),
        ("9. a\n2026. b", "\n  9 a\n 2026 b"),
        (f"|a|b|\n|-|-|\n|{'1' * 60}|{'2' * 60}|", f"\na: {'1' * 60}\nb: {'2' * 60}\n"),
        ("|a|b|\n|-|-|\n|1|2|", "\n\n a  b\n ────\n 1  2\n"),
    ],
)
def test_rendering_markdown_loses_no_text(source, shown):
    console = Console(width=100)
    with console.capture() as captured:
        console.print(markdown(source))
    assert "\n".join(line.rstrip() for line in captured.get().splitlines()) == shown
