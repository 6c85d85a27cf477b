"""A key stays hidden, even when it comes from the model, its server or a person's reply."""

import random

import pytest

from tallystick.core.events import ApprovalDecided
from tallystick.core.model import TextDelta
from tallystick.core.redaction import Redactor
from tests.doubles.gemini import KEY, call, chunk, error, stream
from tests.driving import Heard, results, run_goal

FLASH = "gemini-3.8-flash"


@pytest.fixture
def leaked(gemini, home):
    def look(heard):
        stored = b"".join(path.read_bytes() for path in home.glob("journal*"))
        return KEY in repr((heard, gemini.requests, stored))

    return look


async def test_a_key_in_a_reply_is_not_shown_stored_written_or_replayed(gemini, folder, leaked):
    write = call("write_file", file_path="k.txt", content=f'key = "{KEY}"\n')
    halves = [{"text": f"It is {KEY[:-1]}"}, {"text": f"{KEY[-1]}, AQ"}]
    answer = stream(chunk(halves[0]), chunk(halves[1], finish="STOP"))
    gemini.script([{"text": KEY, "thought": True}, write], answer)
    state = await run_goal(folder, FLASH, heard=(heard := Heard()))
    streamed = "".join(delta.text for delta in heard.of(TextDelta))
    assert streamed == state.stopped.answer == "It is [key hidden], AQ"
    assert "stands for a secret" in results(state)[0]
    assert (list(folder.iterdir()), leaked(heard), gemini.refusals) == ([], False, [])


async def test_the_stand_in_never_overwrites_the_key_in_a_file(gemini, folder):
    (folder / "c.ini").write_text(f"key={KEY}\nmode=a\n")
    rewrite = call("write_file", file_path="c.ini", content="key=[key hidden]\nmode=b\n")
    edit = call("edit_file", file_path="c.ini", old="mode=a", new="mode=b")
    gemini.script(call("get_file_content", file_path="c.ini"), rewrite, edit, "Done.")
    state = await run_goal(folder, FLASH)
    assert [done.outcome.is_error for done in state.calls] == [False, True, False]
    assert (folder / "c.ini").read_text() == f"key={KEY}\nmode=b\n"


async def test_a_key_in_a_retry_notice_or_a_denial_is_hidden(gemini, folder, leaked):
    async def deny(request):
        return ApprovalDecided(request.call.id, allowed=False, reason=f"Use {KEY}")

    write = call("write_file", file_path="a", content="")
    gemini.script(error(400, f"Corrupted thought signature for {KEY}"), write, "Ok.")
    state = await run_goal(folder, FLASH, heard=(heard := Heard()), approver=deny, ask=True)
    assert (results(state)[0].endswith("Use [key hidden]"), leaked(heard)) == (True, False)


def test_a_stream_is_hidden_alike_however_it_is_cut():
    redact, chance = Redactor(["abababcd", "xyxyxyxyxy"]), random.Random(1)
    text = "ababababcd ab xyxyxyxyxyabababcd xyx"
    for _ in range(200):
        cuts = sorted(chance.sample(range(len(text)), 8))
        shown = held = ""
        for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True):
            safe, held = redact.split(held + text[start:end])
            shown += safe
        assert shown + held == redact(text)


def test_a_key_is_hidden_where_its_characters_are_escaped():
    key = 'pa"ss\\w&rd<1'
    redact = Redactor([key])
    assert redact.struct(TextDelta(f"is {key}")) == TextDelta("is [key hidden]")
    assert redact("<p>pa&quot;ss\\w&amp;rd&lt;1</p>") == "<p>[key hidden]</p>"
    assert redact('1,"pa""ss\\w&rd<1"') == '1,"[key hidden]"'
