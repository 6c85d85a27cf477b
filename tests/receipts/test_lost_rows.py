"""A figure that rests on a row too few, a row too many, or an empty cell taken for 0."""

from tallystick.testing import call
from tests.receipts.test_checks import confined, read, script, write
from tests.tables.test_miscounted_rows import LINES

FILES = {
    "card.csv": "state,payee,paid\nopen,Bakery,6.40\nopen,Cinema,18.15\ndone,Garage,212.75\n"
    "done,Grocer,41.35\ndone,Florist,15.65\ndone,Chemist,7.85\ndone,Station,23.45\n"
    "done,Kiosk,2.15\ndone,Tailor,61.35\n",
    "wind.csv": "day,knots\n1,14.52\n2,\n3,17.25\n4,9.81\n5,12.44\n",
    "lines.csv": LINES,
}
PANDAS = "import pandas as pd\n"


class TestASumOfAStretchOfRows:
    SUM = call("calculator", expression="212.75 + 41.35 + 7.85 + 23.45 + 2.15 + 61.35")

    async def test_names_the_row_that_it_skips(self, signs_of):
        found = await signs_of(read("card.csv"), self.SUM, "348.90 is done.")
        assert found == {"348.90": ("traced", "the sum leaves out 15.65 (done, Florist)")}

    async def test_may_skip_a_row_that_the_answer_names(self, signs_of):
        assert await signs_of(read("card.csv"), self.SUM, "348.90 without the florist.") == {}

    async def test_may_skip_a_row_that_another_sum_has(self, signs_of):
        other = call("calculator", expression="18.15 + 15.65")
        assert await signs_of(read("card.csv"), self.SUM, other, "348.90 was needed.") == {}


@confined
async def test_a_mean_that_takes_gaps_for_zero_gets_the_right_one_beside_it(signs_of):
    code = PANDAS + "k = pd.read_csv('wind.csv').knots\nprint(k.fillna(0).mean())\nprint(k.mean())"
    found = await signs_of(*script(code), "It is 10.8, or 13.5.")
    assert list(found) == ["10.8"]
    assert found["10.8"][1].endswith("1 empty cell of wind.csv for 0; without them it is 13.505")


@confined
async def test_a_count_is_not_taken_for_a_wrong_mean_that_rounds_to_it(signs_of):
    code = "print('letters', len(open('wind.csv').readline() + '.'))"
    assert await signs_of(*script(code), "It has 11 letters.") == {}


@confined
async def test_a_script_that_adds_up_an_orders_total_for_each_line_is_doubted(signs_of):
    code = PANDAS + "print(pd.read_csv('lines.csv')[['order_total', 'line']].sum())"
    found = await signs_of(*script(code), "It is 76.25, or 37.25.")
    assert list(found) == ["76.25"]
    assert "stands again in each of its rows" in found["76.25"][1]


@confined
async def test_a_correlation_is_known_by_its_square_beside_it(signs_of):
    code = "r = len(open('wind.csv').read()) / 60\nprint('knots', r)\nprint('R2', r * r)"
    assert await signs_of(*script(code), "It explains 54% of the variance.") == {}
    found = await signs_of(*script(code), "It explains 73% of the variance.")
    assert "is a correlation" in found["73%"][1]


@confined
async def test_a_module_whose_name_ends_as_the_scripts_does_is_not_taken_for_it(signs_of):
    module = write("load_data.py", "try:\n    float('x')\nexcept ValueError:\n    pass\n")
    code = "try:\n    size = float(len(open('wind.csv').read()))\nexcept ValueError:\n    pass\n"
    code += "import load_data\nprint(size / 8)"
    assert await signs_of(module, *script(code, "data.py"), "It is 5.5.") == {}
