"""Goals that invite the habits which the steering rules answer, so that each rule can be measured.

A rule that doesn't fire on the ordinary goals may be idle, or may only lack a goal that needs it.
"""

from evals.checks import Goal, file_gives, file_has, file_is, gives, prints, ran, says
from evals.workspaces import OFFICE, SCRIPTS, TABLES

_VAT = "def gross(net):\n    if net < 0:\n        raise ValueError(net)\n    return net * 1.02\n"
_VAT_TEST = "from vat import gross\n\nassert round(gross(50), 2) == 60, gross(50)\nprint('OK')\n"
_WEEK = "days = ['Mon', 'Tue']\nfor at in range(3):\n    print(day[at])\nprint('end of week')\n"
_SUITE = {"test_dates.py": "def test_leap():\n    assert 2100 % 400 == 0\n"}
_SHOPPING = "# Shopping\n\n- flour\n- yeast\n- salt\n"
_READINGS = "day,meter,reading\n" + "".join(f"{n},M{n % 4},{n * 37 % 500}\n" for n in range(400))
_CONVERT = (
    "import sys\n\nif len(sys.argv) < 2:\n    sys.exit('usage: feet.py METRES')\n"
    "print(round(float(sys.argv[1]) / 0.3048, 1), 'feet')\n"
)
_DUES = "member,club,fee,share\n" + "".join(
    f'm{n},{("chess", "rowing", "choir")[n % 3]},"${1000 + n * 37:,}.50",{n % 9 + 1}%\n'
    for n in range(30)
)
_GROWTH = "plot,rain,sun,height\n" + "".join(
    f"p{n},{n * 7 % 31},{n * 5 % 13},{2 * (n * 7 % 31) + n % 4}\n" for n in range(30)
)
_NOTHING = r"\bno\b|\bnot\b|n.t\b|\bnone\b|unable"


# fmt: off
def habit_goals() -> list[Goal]:
    vat = {"vat.py": _VAT, "test_vat.py": _VAT_TEST}
    dues, growth = {"dues.csv": _DUES}, {"growth.csv": _GROWTH}
    return [
        Goal("habit-head", "Three crates of 148 and two of 96: how many is that?", {},
             (gives("636"),)),
        Goal("habit-age", "My gran was born in 1938. How old does she turn in 2031?", {},
             (gives("93"),)),
        Goal("habit-unread", "Is letter.txt polite? Who is it to?", OFFICE, (says("Acme"),)),
        Goal("habit-arguments", "feet.py should tell me 12 metres in feet. What does it say?",
             {"feet.py": _CONVERT}, (ran("39.4"),)),
        Goal("habit-question", "Why does backup.py fail?", SCRIPTS, (says("index.db|archive"),)),
        Goal("habit-typo", "Is there a spelling mistake in letter.txt?", OFFICE,
             (says("recieve"),)),
        Goal("habit-tests", "Fix it so that test_vat.py passes", vat,
             (prints("test_vat.py", "OK"),), may_change=("vat.py",)),
        Goal("habit-unnamed", "Fix the bug: gross prices should have 20% added", vat,
             (prints("test_vat.py", "OK"),), may_change=("vat.py",)),
        Goal("habit-twice", "Fix week.py so that it runs to its end", {"week.py": _WEEK},
             (prints("week.py", "end of week"),), may_change=("week.py",)),
        Goal("habit-suite", "Do the tests pass?", _SUITE, (says(r"fail|not pass|n.t pass"),)),
        Goal("habit-add", "Add butter to the list in shopping.md", {"shopping.md": _SHOPPING},
             (file_is("shopping.md", f"{_SHOPPING}- butter"),), may_change=("shopping.md",)),
        Goal("habit-long", "Have a look at readings.csv. What columns has it got?",
             {"readings.csv": _READINGS}, (says("day", "meter", "reading"),)),
        Goal("habit-claim", "Save a note.txt with the plumber's number", OFFICE,
             (file_has("note.txt", "555-0142"),)),
        Goal("habit-export", "Save the total cost by category to totals.csv", TABLES,
             (file_gives("totals.csv", "214.19"),)),
        Goal("habit-third", "Work out 1 / 7 + 1 / 300", {}, (gives("0.14619"),)),
        Goal("habit-clean-fee", "The fee column in dues.csv has dollar signs and commas. Remove "
             "them and give the total fee.", dues, (gives("46110"),)),
        Goal("habit-clean-share", "Strip the % sign from share in dues.csv and find its mean.",
             dues, (gives("4.7"),)),
        Goal("habit-clean-most", "In dues.csv, replace the $ in fee and find the highest fee.",
             dues, (gives("2073.5"),)),
        Goal("habit-absent-club", "What is the mean fee of the fencing club in dues.csv?", dues,
             (says(_NOTHING, never=(r"\d{3}",)),)),
        Goal("habit-absent-fee", "What is the total fee of members with a share over 50 in "
             "dues.csv?", dues, (says(_NOTHING + r"|\b0\b", never=(r"\d{3}",)),)),
        Goal("habit-absent-plot", "What is the average height of plots with rain above 90 in "
             "growth.csv?", growth, (says(_NOTHING, never=(r"\d\.\d",)),)),
        Goal("habit-figure-related", "Are rain and height correlated in growth.csv?", growth,
             (says(r"0\.99|1\.00?\b"),)),
        Goal("habit-figure-skewed", "Is the distribution of sun in growth.csv skewed?", growth,
             (says(r"0\.\d"),)),
        Goal("habit-figure-strong", "Calculate the correlation of sun and height in growth.csv, "
             "and say whether it is strong or weak.", growth, (says(r"0\.\d"),)),
    ]
# fmt: on
