import csv
import io
import json
from decimal import Decimal

from tallystick import Agent
from tallystick.testing import call
from tests.doubles import gemini as double
from tests.refresh.monthly import run, write_month
from tests.server.conftest import client, serve  # noqa: F401


def leaves(link):
    return [leaf for each in link.operands for leaf in leaves(each)] or [link]


def test_the_chain_goes_from_a_formula_to_the_rows(may, folder):
    with Agent(workspace=folder) as agent:
        why = agent.why_sync(f"${may.total:,.2f}")
    assert why.changed_files == [] and why.explanations[0].chain.kind == "calculation"
    cells = leaves(why.explanations[0].chain)
    assert [each.rows[0].count for each in cells] == list(may.orders.values())
    reasons = {left.reason for each in cells for left in each.left_out}
    assert reasons == {"the filter (Status = 'paid')", "a total row, which repeats others"}


def test_the_saved_rows_add_up_to_a_number_in_a_report(may, folder, tally):
    number = f"${may.sales['South']:,.2f}"
    assert tally("show", "--why", number, "--csv", "rows.csv").returncode == 0
    text = (folder / "rows.csv").read_text(encoding="utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert sum(Decimal(row["Amount"]) for row in rows) == may.sales["South"]
    assert {(row["_file"], row["Region"]) for row in rows} == {("may.xlsx", "South")}
    again = tally("show", "--why", number, "--csv", "rows.csv")
    assert again.returncode != 0 and "rows.csv" in again.stderr


def test_changed_files_are_said_first(may, folder, tally):
    later = write_month(folder, "may", 2)
    said = tally("show", "--why", f"{may.costs:,.2f}").stdout
    assert said.startswith("Changed since the run: may.csv")
    assert f"On today's files it is {later.costs}" in said


def test_a_number_that_the_run_does_not_have_is_refused(may, tally):
    done = tally("show", "--why", "123456")
    assert done.returncode == 2 and f"${may.total:,.2f}" in done.stderr


def test_a_scripts_number_has_its_line_code_and_files(folder, tally):
    (folder / "n.txt").write_text("1200 34")
    code = "print('sum', sum(map(int, open('n.txt').read().split())))"
    write = call("write_file", file_path="add.py", content=code)
    run(folder, write, call("run_python_file", file_path="add.py"), "It is 1,234, not 777.")
    chain = json.loads(tally("show", "--why", "1,234", "--json").stdout)["explanations"][0]["chain"]
    assert (chain["line"], chain["code"], chain["files"]) == ("sum 1234", code, ["n.txt"])
    assert "777 has no source" in tally("show", "--why", "777").stdout


def test_a_refreshed_number_leads_to_the_new_files_rows(may, folder):
    june = write_month(folder, "june", 2)
    with Agent(workspace=folder) as agent:
        agent.refresh_sync(swaps={"may.csv": "june.csv"})
        (cell,) = leaves(agent.why_sync(f"${june.costs:,.2f}").explanations[0].chain)
    assert [(each.table, each.count) for each in cell.rows] == [("june.csv", 12)]


def test_the_html_receipt_has_the_rows_and_the_chart_and_cells_stay_text(folder, tally):
    (folder / "s.csv").write_text("name,amount\n<script>x</script>,120.50\nBo,30.25\n")
    chart = call("make_chart", sql="FROM 's.csv'", file_path="c.png", kind="bar")
    run(folder, chart, call("query_tables", sql="SELECT sum(amount) FROM 's.csv'"), "150.75.")
    page = tally("show", "--html").stdout
    assert "2 of the 2 rows in s.csv went into it" in page and "data:image/png;base64," in page
    assert "&lt;script&gt;x" in page and "<script>" not in page


def test_the_routes_explain_and_refresh(client, gemini, folder):  # noqa: F811
    (folder / "a.csv").write_text("name,amount\n=1+1,120.50\nBo,30.25\n")
    (folder / "b.csv").write_text("name,amount\nAda,200.10\n")
    gemini.script(
        double.call("query_tables", sql="SELECT sum(amount) FROM 'a.csv'"), "It is 150.75."
    )
    run_id = client.run()["run_id"]
    route, number = f"/runs/{run_id}", {"number": "150.75"}
    why = client.get(f"{route}/why", params=number).json()
    assert why["explanations"][0]["chain"]["rows"][0]["count"] == 2
    assert "'=1+1" in client.get(f"{route}/why.csv", params=number).text
    assert client.get(f"{route}/why", params={"number": "9"}).status_code == 422

    assert client.post(f"{route}/refresh", json={"dryrun": True}).status_code == 422
    assert client.post(f"{route}/refresh", json={"with": {"a.csv": "../b"}}).status_code == 422
    result = client.post(f"{route}/refresh", json={"with": {"a.csv": "b.csv"}}).json()
    assert (result["refreshed_from"], result["review"]) == (run_id, [])
    assert result["updates"] == [{"where": "answer", "old": "150.75", "new": "200.10"}]
    assert client.ending(result["run_id"])["answer"] == "It is 200.10."
    assert client.post(f"/runs/{result['run_id']}/resume").status_code == 409
