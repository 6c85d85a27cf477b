"""The receipt and its page lead with the numbers that need a look."""

from tallystick.cli.receipt import receipt_lines
from tallystick.views.receipt_html import render_page
from tests.receipts.scripted import query, read

FILES = {
    "regions.csv": "region,units,amount_eur\nNorth,847,120.50\nSouth,312,340.25\nWest,95,77.10\n",
    "orders.csv": "id,shop,total\n1,Leeds,1100.25\n2,York,820.10\n3,Hull,408.25\n",
    "lines.csv": "id,sku\n1,a\n1,b\n1,c\n2,a\n2,b\n3,c\n",
}
REGIONS = read("regions.csv")
JOINED = query("SELECT sum(total) FROM 'orders.csv' JOIN 'lines.csv' USING (id)")


async def test_the_receipt_leads_with_what_needs_a_look(perform, home):
    everything = query(
        "SELECT id, total * id AS t, total + id AS u, total - id AS v FROM 'orders.csv'"
    )
    sound = "1100.25 1640.20 1224.75 1101.25 822.10 411.25 1099.25 818.10 405.25".replace(" ", "; ")
    answer = f"{sound}.\n\nJoined, it is 5,349.20.\n\nI guess 7,777.77.\n\nWest took $77.10."
    state = await perform(everything, JOINED, REGIONS, answer)
    lines = [line.text for line in receipt_lines(state)]
    assert lines[0].startswith("check    UNTRACED in the answer: $77.10 (")
    assert lines[1].strip() == "UNTRACED in the answer: 7,777.77"
    assert lines[2].strip().startswith("5,349.20 ← row 1") and "repeat" in lines[2]
    assert lines[-2].startswith("numbers  9 traced with no sign: 9 from queries")
    assert len(receipt_lines(state, is_full=True)) == len(lines) + 8
    table = render_page(state, home).partition("<h2>Numbers")[2]
    order = [table.index(each) for each in ("Contradicted", "7,777.77", "5,349.20", "1100.25")]
    assert order == sorted(order)


async def test_an_earlier_query_is_listed_only_if_it_has_a_warning(perform):
    statements = [f"SELECT total * {n} AS t FROM 'orders.csv' WHERE id = 1" for n in range(2, 12)]
    totals = "; ".join(f"{1100.25 * n:.2f}" for n in range(2, 12))
    state = await perform(JOINED, *map(query, statements), f"Joined, it is 5,349.20.\n\n{totals}.")
    lines = [" ".join(line.text.split()) for line in receipt_lines(state)]
    listed = [line for line in lines if line.startswith("SELECT")]
    assert "queries … 2 earlier" in lines
    assert "JOIN" in listed[0] and listed[1:] == statements[2:]
