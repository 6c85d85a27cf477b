import json

import genai_prices
import pytest

from tallystick.core.messages import Usage
from tallystick.core.model import Notice
from tallystick.models.prices import look_up
from tests.doubles.gemini import call
from tests.driving import Heard, resume, run_goal

FLASH = "gemini-3.8-flash"


@pytest.mark.parametrize("model", [FLASH, "gemini-3.1-pro-preview", "gemini-flash-latest"])
@pytest.mark.parametrize("input_tokens", [5_000, 200_000, 200_001, 900_000])
def test_a_remembered_price_gives_what_the_library_gives(model, input_tokens):
    theirs = genai_prices.Usage(
        input_tokens=input_tokens, output_tokens=700, cache_read_tokens=4096
    )
    expected = genai_prices.calc_price(theirs, model, provider_id="google").total_price
    ours = look_up("google", model).cost(Usage(input_tokens, 700, 4096))
    assert ours == pytest.approx(float(expected))


async def test_the_cost_cap_counts_thinking_caching_and_resumes(gemini, folder):
    gemini.usage = {
        "promptTokenCount": 100_000,
        "cachedContentTokenCount": 60_000,
        "candidatesTokenCount": 1_000,
        "thoughtsTokenCount": 9_000,
    }
    step = look_up("google", FLASH).cost(Usage(100_000, 10_000, 60_000))
    gemini.script(*(call("calculator", expression=f"{n} + 1") for n in range(3)), "Done.")
    state = await run_goal(folder, FLASH, max_cost=1.5 * step)
    assert (state.stopped.error, state.steps) == ("max_cost_reached", 2)
    assert (await resume(state.run_id, FLASH, max_cost=1.5 * step)).steps == 2
    state = await resume(state.run_id, FLASH, max_cost=10 * step)
    assert (state.status, state.usage.cost_usd) == ("completed", pytest.approx(4 * step))


async def test_a_model_with_no_price_says_so_and_is_not_free(gemini, folder):
    gemini.script(call("get_files_info"), "Done.")
    heard = Heard()
    state = await run_goal(folder, "gemini-unpriced", heard=heard)
    assert state.usage == Usage(200, 30, 0, None)
    assert ["no known price" in each.message for each in heard.of(Notice)] == [True]


async def test_a_price_is_remembered_for_the_day_only(gemini, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    gemini.respond = lambda _: "Hi."
    real = (await run_goal(folder, FLASH)).usage.cost_usd
    path = tmp_path / "tallystick/prices-v2.json"
    stored = json.loads(path.read_text())
    stored["prices"][f"google {FLASH}"] = {
        key: [[-1, 1e6]] for key in ("input", "cached", "output", "cache_write")
    }
    path.write_text(json.dumps(stored))
    assert (await run_goal(folder, FLASH)).usage.cost_usd == 115
    path.write_text(json.dumps(stored | {"day": "2020-01-01"}))
    assert (await run_goal(folder, FLASH)).usage.cost_usd == real
