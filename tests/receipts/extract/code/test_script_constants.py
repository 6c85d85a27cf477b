"""A figure that a script or a command brings is found, however it gets into the result."""

import pytest

from tallystick.receipts.extract.code.command_text import command_constants
from tallystick.receipts.extract.code.script_constants import script_constants


@pytest.mark.parametrize(
    "code",
    [
        "t.loc[late, 'pay'] *= 1.27\nprint(t)",
        "print(t.pay * np.where(t.late, 1.27, 1))",
        "print(t.pay * np.select([early, late], [1.27, 1], 1))",
        "print(t.pay * t.rate.fillna(1.27))",
        "print(t.pay.multiply(1.27))",
        "print(pay * rates.get(code, 1.27))",
        "rates.setdefault('CHF', 1.27)\nprint(pay * rates[code])",
        "print(t.eval('pay * 1.27'))",
        "print(db.execute('select sum(pay) * 1.27 from t').fetchone())",
        "print(t.groupby('k').agg(v=('pay', lambda s: s.sum() * 1.27)))",
        "print('{} {}'.format(n, pay * 1.27))",
        "pprint(pd.concat([a, b * 1.27]))",
        "for r in rows:\n    if r.gust * 1.27 > 20:\n        n += 1\nprint(n)",
        "if rate := 1.27:\n    print(pay * rate)",
        "print(sum(map(float, ['1.27', '3.5'])))",
        "print(sum(map(float, '1.27 3.5'.split())))",
        "print(np.asarray([1.27, 3.5]).sum())",
    ],
)
def test_an_operand_is_followed_to_the_output(code):
    assert "1.27" in script_constants(code).operands


@pytest.mark.parametrize(
    "code",
    [
        "print(t[t.pay > 1.27].pay.sum())",
        "print(t.query('pay > 1.27').pay.sum())",
        "print(t.pay.clip(upper=1.27).sum())",
        "print(t[t.pay.isin([1.27])].pay.sum())",
        "print(pd.cut(t.pay, [0, 1.27, 9]).value_counts().sum())",
        "print(t.pay.sum(), t.plot(figsize=(1.27, 4)))",
    ],
)
def test_a_threshold_or_a_setting_is_no_operand(code):
    assert "1.27" not in script_constants(code).operands


@pytest.mark.parametrize(
    "code",
    [
        "pd.DataFrame.from_records([{'v': 430.25}]).to_json('o.json')",
        "t.loc[len(t)] = ['Total', 430.25]\nt.to_csv('o.csv')",
        "import openpyxl\nfor at, v in {'B2': 430.25}.items():\n    sheet[at] = v",
        "out.writerows([['B', '430.25']])",
        "out.writelines(['k,v', 'B,430.25'])",
    ],
)
def test_a_typed_figure_is_followed_into_its_file(code):
    assert "430.25" in script_constants(code).typed


@pytest.mark.parametrize(
    ("command", "operands", "typed"),
    [
        ("awk -v r=1.27 '{t += $2 * r} END {print t}' a.csv", ("1.27",), ()),
        ("awk -v least=1.27 '$2 > least' a.csv", (), ()),
        ("bc <<< '500*1.27'", ("500", "1.27"), ()),
        ("echo $((500*127))", ("500", "127"), ()),
        ("echo B,430.25 >> o.csv", (), ("430.25",)),
        ("printf '%s\\n' 'k,v' 'B,430.25' > o.csv", (), ("430.25",)),
    ],
)
def test_a_command_brings_figures_too(command, operands, typed):
    found = command_constants(command)
    assert (found.operands, found.typed) == (operands, typed)
