import pytest

from tallystick.core.errors import ModelError, UsageError
from tallystick.testing import ScriptedModel, call
from tests.driving import resume, run_goal

SUM = call("calculator", expression="10000 * 1.05^10")
GOAL = "Grow $10000 at 5% for 10 years."
RIGHT, WRONG = "It comes to $16,288.95.", "It comes to $16,485.16."
SCHEMA = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}


def statuses(state):
    return [(number.text, number.status) for number in state.stopped.numbers]


async def test_a_traced_answer_costs_no_extra_request(folder):
    model = ScriptedModel(SUM, RIGHT)
    assert statuses(await run_goal(folder, model, GOAL)) == [("$16,288.95", "traced")]
    assert len(model.requests) == 2


async def test_an_untraced_number_goes_back_once(folder):
    model = ScriptedModel(SUM, WRONG, RIGHT)
    assert (await run_goal(folder, model, GOAL)).stopped.answer == RIGHT
    assert "16,485.16" in model.requests[2].history.turns[-1].text


@pytest.mark.parametrize(
    ("replies", "options", "requests"),
    [
        ([WRONG, WRONG], {}, 3),
        ([WRONG], {"numbers": "flag"}, 2),
        ([WRONG], {"numbers": "strict"}, 2),
        ([WRONG], {"max_steps": 2}, 2),
        ([WRONG, call("get_files_info")], {"max_steps": 3}, 3),
        ([WRONG, ModelError("model_unavailable", "Down.")], {}, 3),
    ],
)
async def test_what_is_not_repaired_is_kept_and_flagged(folder, replies, options, requests):
    model = ScriptedModel(SUM, *replies)
    state = await run_goal(folder, model, GOAL, **options)
    assert (state.status, state.stopped.answer) == ("completed", WRONG)
    assert (statuses(state), len(model.requests)) == ([("$16,485.16", "untraced")], requests)


async def test_tracing_can_be_switched_off(folder):
    assert statuses(await run_goal(folder, ScriptedModel(WRONG), numbers="off")) == []


async def test_typed_output_is_repaired_until_it_fits(folder):
    model = ScriptedModel("Yes!", '{"ok": "yes"}', '```json\n{"ok": true}\n```')
    state = await run_goal(folder, model, output_schema=SCHEMA)
    assert state.stopped.output == {"ok": True}
    assert "$.ok: 'yes' is not of type 'boolean'" in model.requests[2].history.turns[-1].text


async def test_output_repair_is_bounded(folder):
    model = ScriptedModel("a", "b", "c", '{"ok": false}')
    state = await run_goal(folder, model, output_schema=SCHEMA)
    assert (state.status, state.stopped.error, state.steps) == ("failed", "invalid_output", 3)
    assert (await resume(state.run_id, model, output_schema=SCHEMA)).stopped.output == {"ok": False}


async def test_a_bad_schema_is_refused_before_any_request(folder):
    with pytest.raises(UsageError, match=r"not valid at \$\.type"):
        await run_goal(folder, ScriptedModel(), output_schema={"type": "integre"})


async def test_a_schema_cannot_make_the_agent_fetch_a_url(folder, gemini):
    schema = {"$ref": f"{gemini.url}/v1beta/models"}
    state = await run_goal(folder, ScriptedModel("{}"), output_schema=schema, max_steps=1)
    assert "references can't be followed" in state.stopped.error_message
