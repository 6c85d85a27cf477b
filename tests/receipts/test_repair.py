"""An answer is handed back for its untraced numbers, and keeps the right ones."""

from tallystick.core.messages import Attachment, Call, Outcome
from tallystick.receipts.repair import repair_feedback
from tallystick.receipts.trace import trace_run
from tests.receipts.runs import calculated, numbers, run, wrote
from tests.receipts.scripted import query, read, signs, write

FILES = {
    "regions.csv": "region,units,amount_eur\nNorth,847,120.50\nSouth,312,340.25\nWest,95,77.10\n",
    "orders.csv": "id,shop,total\n1,Leeds,1100.25\n2,York,820.10\n3,Hull,408.25\n",
    "lines.csv": "id,sku\n1,a\n1,b\n1,c\n2,a\n2,b\n3,c\n",
}
INTEREST = calculated("10000 * 1.05^10", "16288.9462677744140625")
REGIONS = read("regions.csv")
BY_SHOP = query("SELECT shop, total FROM 'orders.csv'")
JOINED = query("SELECT sum(total) FROM 'orders.csv' JOIN 'lines.csv' USING (id)")


def test_feedback_names_each_untraced_number_and_where_it_is():
    found = numbers("$16,288.95, or 4,217, yes 4,217", INTEREST, wrote("report.md", "16485.16"))
    feedback = repair_feedback(found)
    assert "- in your answer: 4,217\n- in report.md: 16485.16\n" in feedback
    assert "Write report.md again" in feedback
    assert repair_feedback(found[:1]) is None
    assert "and 28 more" in repair_feedback(numbers(" ".join(f"${n}.50," for n in range(40))))


def test_no_repair_is_asked_for_what_may_stand_in_an_attachment():
    pdf = Attachment("application/pdf", b"%PDF")
    state = run((Call("get_file_content", {}), Outcome("Attached.", attachments=(pdf,)), "read"))
    found = trace_run(state, "$4,217 is due.")
    assert repair_feedback(found, state.calls) is None
    assert "$4,217" in repair_feedback(found, run(INTEREST).calls)


class TestRepair:
    DRAFT = "Leeds took 1,100.25. York took 820.10, and Hull 480.25."

    async def test_the_model_is_told_what_contradicts_a_number(self, perform):
        state = await perform(REGIONS, "West took $77.10.", "West took €77.10.", numbers="repair")
        feedback = state.transcript[-2].text
        assert "- $77.10 in your answer: " in feedback and "leave" not in feedback
        assert state.stopped.answer == "West took €77.10."

    async def test_right_numbers_that_it_drops_are_put_back(self, perform):
        state = await perform(BY_SHOP, self.DRAFT, "Hull took 408.25.", numbers="repair")
        assert (
            state.stopped.answer == "Hull took 408.25.\n\nLeeds took 1,100.25.\n- York took 820.10"
        )
        assert signs(state) == {}

    async def test_figures_that_a_new_query_replaces_stay_out(self, perform):
        again = query("SELECT sum(total) FROM 'orders.csv'")
        state = await perform(BY_SHOP, self.DRAFT, again, "In all 2,328.60.", numbers="repair")
        assert state.stopped.answer == "In all 2,328.60."

    async def test_sample_data_is_flagged_and_not_handed_back(self, perform):
        state = await perform(write("demo.csv", "a,b\nx,125.75\n"), "Saved.", numbers="repair")
        assert (state.draft, list(signs(state))) == (None, ["125.75"])

    async def test_a_doubt_is_not_handed_back(self, perform):
        state = await perform(JOINED, "It is 5,349.20.", numbers="repair")
        assert (state.draft, list(signs(state))) == (None, ["5,349.20"])
