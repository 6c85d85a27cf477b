"""Images and PDFs reach the models that see, and one that is refused doesn't end a conversation."""

import base64
import json

import pytest

from tallystick.core.events import AttachmentsDropped
from tests.doubles.gemini import NEST_NO_MEDIA
from tests.doubles.scripted import call
from tests.driving import Heard, run_goal
from tests.providers.conftest import PNG

FILES = {"good.png": PNG, "bad.png": PNG + b"damaged", "scan.pdf": b"%PDF-1.7\n\0"}


@pytest.fixture(params=["gemini", "anthropic", "openai"])
def seeing(request, start, folder, monkeypatch):
    for name, data in FILES.items():
        (folder / name).write_bytes(data)
    monkeypatch.setenv("TALLY_OPENAI_API", "responses")
    return start(request.param)


def read(name):
    return call("get_file_content", file_path=name)


def held(body):
    return [
        name
        for name, data in FILES.items()
        if f'{base64.b64encode(data).decode()}"' in json.dumps(body)
    ]


async def test_a_refused_file_is_taken_out_for_good_and_the_model_is_told(seeing, folder):
    double = seeing.double
    double.script([read("good.png"), read("scan.pdf")], read("bad.png"), "Seen.", "Still here.")
    state = await run_goal(folder, seeing.model, heard=(heard := Heard()))
    assert (state.stopped.answer, len(heard.of(AttachmentsDropped))) == ("Seen.", 1)
    assert "was taken out" in json.dumps(double.requests[-1])
    state = await run_goal(folder, seeing.model, parent=state.run_id)
    assert (state.stopped.answer, len(double.refusals)) == ("Still here.", 1)
    assert held(double.requests[-1]) == ["good.png", "scan.pdf"]


async def test_a_conversation_that_stopped_at_a_bad_file_can_be_followed_up(seeing, folder):
    seeing.double.script(read("bad.png"), "Better.")
    stuck = await run_goal(folder, seeing.model, max_steps=1)
    state = await run_goal(folder, seeing.model, parent=stuck.run_id)
    assert (state.stopped.answer, held(seeing.double.requests[-1])) == ("Better.", [])


async def test_a_refusal_with_another_cause_still_ends_the_run(seeing, folder):
    seeing.double.script(read("good.png"))
    state = await run_goal(folder, seeing.model)
    assert (state.stopped.error, len(seeing.double.requests)) == ("invalid_request", 3)


@pytest.mark.parametrize("model", NEST_NO_MEDIA)
async def test_older_gemini_models_get_media_beside_the_responses(start, folder, model):
    (folder / "good.png").write_bytes(PNG)
    double = start("gemini").double
    double.script([read("good.png"), call("get_files_info")], "Seen.")
    assert (await run_goal(folder, model)).stopped.answer == "Seen."
    assert held(double.requests[-1]["contents"][-1]) == ["good.png"]
    assert len(double.refusals) == model.endswith("latest")
