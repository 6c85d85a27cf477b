"""Fetching the model, against a hub on loopback."""

import asyncio
import sys
import threading

import pytest
from aiohttp.test_utils import TestServer, unused_port

from tallystick.core.errors import ModelError, UsageError
from tallystick.core.model import Notice
from tallystick.models.local import LocalModel
from tallystick.models.local.weights import SMOLLM3, obtain
from tests.local import tiny
from tests.local.conversations import request
from tests.local.hub_double import HubDouble

READY_MADE = "/".join(SMOLLM3.ready_made[:2])
WEIGHTS = bytes(range(256)) * 40


def ignore(item):
    pass


@pytest.fixture
async def hub(cache, monkeypatch):
    double = HubDouble()
    double.files[READY_MADE] = WEIGHTS
    async with TestServer(double.app) as server:
        monkeypatch.setenv("HF_ENDPOINT", str(server.make_url("/")))
        yield double


@pytest.fixture
def mirror(hub, tmp_path):
    """It refuses the ready-made file, and has the publisher's."""
    script = tiny.chain(" I think.\n", "Answer:", " Hello")
    source = tiny.publish(tmp_path / "published", script, shards=SMOLLM3.shards)
    hub.files = {f"{SMOLLM3.repository}/{f.name}": f.read_bytes() for f in source.iterdir()}
    return hub


async def interrupt(when):
    reached = asyncio.Event()
    task = asyncio.create_task(obtain(SMOLLM3, None, lambda item: when(item) and reached.set()))
    await reached.wait()
    task.cancel()
    await asyncio.wait([task])
    assert not SMOLLM3.path.exists()


def kept(cache):
    return [path.name for path in (cache / "models").rglob("*") if path.suffix != ".lock"]


async def test_the_ready_made_file_is_announced_fetched_once_and_kept_alone(hub, cache):
    live = []
    for _ in range(2):
        assert (await obtain(SMOLLM3, None, live.append)).read_bytes() == WEIGHTS
    assert "SmolLM3-3B (Apache-2.0), needs a download" in live[0].message
    assert str(cache / "models") in live[0].message
    assert live[-1].progress == 1
    assert len(hub.downloads) == 1
    assert kept(cache) == ["SmolLM3-3B.gguf"]
    assert hub.revisions == {SMOLLM3.ready_made[2]} != {"main"}


async def test_the_token_goes_to_the_hub_and_not_to_its_store(hub, cache, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_0123456789")
    store = HubDouble()
    store.files = hub.files
    async with TestServer(store.app) as server:
        hub.store = str(server.make_url(""))
        assert (await obtain(SMOLLM3, None, ignore)).read_bytes() == WEIGHTS
    assert (hub.tokens, store.tokens) == ({"hub": "Bearer hf_0123456789"}, {"store": None})


def test_without_its_engine_the_model_says_what_else_to_use(monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    with pytest.raises(UsageError, match=r"Windows on ARM or macOS 12.*ollama:"):
        LocalModel()


async def test_a_mirrors_safetensors_are_converted_and_the_remark_is_made_once(mirror, cache):
    live, questions = [], []
    for _ in range(2):
        model = LocalModel(confirm=lambda question: questions.append(question) or True)
        assert (await model.reply(request("hi"), live.append)).text == "Hello"
        await model.close()
    notices = [item.message for item in live if isinstance(item, Notice)]
    assert ["It is converted there" in question for question in questions] == [True]
    assert sum("small model" in each and "GEMINI_API_KEY" in each for each in notices) == 1
    assert kept(cache) == ["SmolLM3-3B.gguf"]


async def test_declining_downloads_nothing(hub):
    with pytest.raises(ModelError, match="GEMINI_API_KEY") as caught:
        await obtain(SMOLLM3, lambda question: False, ignore)
    assert caught.value.code == "download_declined"
    assert hub.downloads == []


async def test_an_unanswered_question_can_be_cancelled(hub):
    asked, answered = threading.Event(), threading.Event()
    task = asyncio.create_task(obtain(SMOLLM3, lambda _: asked.set() or answered.wait(), ignore))
    await asyncio.to_thread(asked.wait)
    task.cancel()
    await asyncio.wait([task])
    answered.set()
    assert task.cancelled()
    assert hub.downloads == []


async def test_an_interrupted_download_carries_on_where_it_stopped(hub):
    hub.faults = ["stall"]
    await interrupt(lambda notice: notice.progress)
    live = []
    assert (await obtain(SMOLLM3, None, live.append)).read_bytes() == WEIGHTS
    assert [start for _, start in hub.downloads] == [0, 1000]
    assert "has already arrived" in live[0].message


async def test_part_of_an_older_version_is_not_built_on(hub):
    hub.faults = ["stall"]
    await interrupt(lambda notice: notice.progress)
    hub.files[READY_MADE] = WEIGHTS[::-1]
    assert (await obtain(SMOLLM3, None, ignore)).read_bytes() == WEIGHTS[::-1]


async def test_an_interrupted_conversion_needs_no_second_download(mirror):
    await interrupt(lambda notice: notice.message.startswith("Converting"))
    assert (await obtain(SMOLLM3, None, ignore)).read_bytes().startswith(b"GGUF")
    assert len(mirror.downloads) == len(mirror.files)


@pytest.mark.parametrize(
    ("faults", "starts"),
    [(["cut"] * 4, [0, 1000, 2000, 3000, 4000]), (["cut", "no ranges"], [0, 0]), ([503], [0, 0])],
)
async def test_a_broken_connection_is_taken_up_again(hub, faults, starts):
    hub.faults = faults
    assert (await obtain(SMOLLM3, None, ignore)).read_bytes() == WEIGHTS
    assert [start for _, start in hub.downloads] == starts


@pytest.mark.parametrize(
    ("faults", "cause"),
    [(["garble"], "arrived damaged"), ([403], "answered 403"), ([503] * 3, "Service Unavailable")],
)
async def test_a_failed_download_names_its_cause_and_the_next_succeeds(hub, faults, cause):
    hub.faults = faults
    with pytest.raises(ModelError, match=cause):
        await obtain(SMOLLM3, None, ignore)
    assert (await obtain(SMOLLM3, None, ignore)).read_bytes() == WEIGHTS


async def test_two_first_uses_at_once_share_one_download(hub):
    live = []
    await asyncio.gather(*(obtain(SMOLLM3, None, live.append) for _ in range(2)))
    assert len(hub.downloads) == 1
    assert any("Waiting for another process" in notice.message for notice in live)


async def test_weights_that_cannot_be_converted_are_reported(mirror):
    mirror.files[f"{SMOLLM3.repository}/config.json"] = b'{"model_type": "mamba"}'
    with pytest.raises(ModelError, match=r"could not be converted .*mamba"):
        await obtain(SMOLLM3, None, ignore)


async def test_no_hub_offline_mode_and_an_unusable_cache_are_each_named(cache, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{unused_port()}")
    with pytest.raises(ModelError, match="could not be downloaded: Cannot connect"):
        await obtain(SMOLLM3, None, ignore)
    (cache / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache / "file"))
    with pytest.raises(ModelError, match="can't be kept in"):
        await obtain(SMOLLM3, None, ignore)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(ModelError, match="HF_HUB_OFFLINE is set"):
        await obtain(SMOLLM3, None, ignore)
