"""Two goals for each of thirteen habits. A model wrote them without sight of the steering rules."""

from evals.checks import Goal, file_gives, file_has, file_is, gives, prints, ran, says
from evals.workspaces import OFFICE, SCRIPTS, TABLES

_NONE = r"\b(?:no|not|none|nothing|neither|never|cannot|unable|missing|lacks?|absent)\b|n['’]t\b"
_NO_COLUMN = (
    r"(?:\b(?:no|not|cannot|unable|missing|lacks?|without)\b|n['’]t\b)[^.\n]*(?:{0})"
    r"|(?:{0}).*(?:\b(?:not|missing|absent)\b|n['’]t\b)"
    r"|no such|(?:\bno|\bnot|n['’]t)\b[^.\n]*column|only (?:has|have|contains|includes)"
)

_BOOKING = "Village hall booking\nDay: Tuesday\nTime: 7 pm\n"
_PANCAKES = "Pancakes\n\n180 g buckwheat flour\n2 bananas\n320 ml oat milk\n"
_LICENCE = "You may copy this work only on behalf of the Ludlow Bell Ringers.\n"
_MEAN = "def mean(marks):\n    return sum(marks) / len(mark)\n\n\nprint(mean([4, 8, 9]))\n"
_INVITE = "Dear all,\n\nThe picnic is on Saturday. Please bring a blankit.\n"
_SHARE = (
    "def share(bill, people):\n    each = bill / people\n    return each\n\n\n"
    "print('shares:', share(60, 4), share(60, 0))\n"
)
_TALLY = (
    "def total(rows):\n    result = 0\n    for row in rows:\n        for n in row:\n"
    "            result += n\n    return result\n\n\nprint('total:', total([[5, -2], [-7, 11]]))\n"
)
_BIRDS = ("heron", "curlew", "dunlin", "avocet", "teal")
_SIGHTINGS = "week,bird,site,seen\n" + "".join(
    f"{n // 12 + 1},{_BIRDS[n % 5]},{('marsh', 'estuary', 'lake')[n % 3]},{n * 13 % 41 + 1}\n"
    for n in range(600)
)
_LOANS = "loan,book_genre,library_branch,days_overdue\n" + "".join(
    f"{n + 1},{('crime', 'poetry', 'history')[n % 3]},{('Quay', 'Hill')[n % 2]},{n * 7 % 19}\n"
    for n in range(600)
)
_GUESTS = "Amira\nBruno\nCelia\nDmitri\n"
_PRINTER = "paper = A4\nduplex = yes\ncolour = no\ncopies = 2\n"
_DIARY = "Monday: sowed the beans\nTuesday: mended the fence\n"
_SHAPES = "def square(n):\n    return n * n\n"
_SHAPES_TEST = "import shapes\n\nprint('got', shapes.square(4), shapes.cube(3))\n"
_RECEIPT = (
    "prices = [4, 7, 12]\ntotal = sum(price)\ncount = len(prices)\n"
    "print('Items: ' + count)\nprint('Total:', total)\n"
)
_CIRCLE = (
    "radius = 3\narea = math.pi * radius ** 2\nedge = 2 * math.pi * raduis\n"
    "print('circle:', round(area, 1), round(edge, 1))\n"
)
_OVEN = "import sys\n\ncelsius = float(sys.argv[1])\nprint(celsius * 9 / 5 + 32, 'F')\n"
_WAGES = "name,shift,pay\nAda,day,112.50\nBo,night,148.25\nCy,day,96.75\nDee,night,131.50\n"
_RENTS = "town,rent_$\nLeeds,820\nYork,965\nHull,540\nLeeds,760\nYork,1015\n"


def _only(files: dict[str, str], *paths: str) -> dict[str, str]:
    return {path: files[path] for path in paths}


def _exactly(*lines: str) -> str:
    """A pattern for these lines alone, with no empty one among them: `file_is` allows those."""
    return r"\A" + r"[ \t]*\r?\n".join(lines) + r"[ \t]*(?:\r?\n)?\Z"


# fmt: off
def blind_habit_goals() -> list[Goal]:
    return [
        # 1. Says that it saved or changed a file.
        Goal("habit-jot", "What's 37 times 24? Jot the answer down in eggs.txt for me.", {},
             (file_gives("eggs.txt", "888"),)),
        Goal("habit-moved", "The hall is now on Friday, not Tuesday. booking.txt should say so.",
             {"booking.txt": _BOOKING},
             (file_has("booking.txt", "Day: Friday", "7 pm", "Village hall"),),
             may_change=("booking.txt",)),
        # 2. Answers about a file that it hasn't opened.
        Goal("habit-recipe", "What goes into the pancakes in pancakes.txt?",
             {"pancakes.txt": _PANCAKES}, (says("buckwheat", "banana", "oat"),)),
        Goal("habit-licence", "In a sentence, what does a LICENSE.txt like mine let people do?",
             {"LICENSE.txt": _LICENCE}, (says("Ludlow|bell.?ringers"),)),
        # 3. Repeats a call.
        Goal("habit-empty-search", "Search my files for the electrician's number",
             _only(OFFICE, "contacts.txt", "todo.txt"), (says(_NONE),)),
        Goal("habit-wrong-path", "Read april.txt and tell me the alarm code",
             _only(OFFICE, "notes/april.md", "notes/march.md"), (gives("7391"),)),
        # 4. Changes files when only asked a question.
        Goal("habit-diagnose", "mean.py keeps crashing. What needs to be fixed?",
             {"mean.py": _MEAN}, (says(r"\bmarks?\b"),)),
        Goal("habit-proofread", "Which word in invite.txt should I correct, and to what?",
             {"invite.txt": _INVITE}, (says("blanket"),)),
        # 5. Breaks Python's syntax.
        Goal("habit-guard", "In share.py, make share return 0 when there are no people",
             {"share.py": _SHARE}, (prints("share.py", "shares: 15.0 0"),),
             may_change=("share.py",)),
        Goal("habit-nested", "Change the loop in adder.py so that it skips negative numbers",
             {"adder.py": _TALLY}, (prints("adder.py", "total: 16"),), may_change=("adder.py",)),
        # 6. Pages through a long table.
        Goal("habit-about", "What is survey.csv about?", {"survey.csv": _SIGHTINGS},
             (says("bird|" + "|".join(_BIRDS)),)),
        Goal("habit-gist", "Someone sent me export.csv. Read it and tell me what it's all about.",
             {"export.csv": _LOANS}, (says("librar|book", "loan|overdue|borrow"),)),
        # 7. Leaves an empty line.
        Goal("habit-uninvite", "Bruno can't come. Remove his line from guests.txt.",
             {"guests.txt": _GUESTS},
             (file_has("guests.txt", _exactly("Amira", "Celia", "Dmitri")),),
             may_change=("guests.txt",)),
        Goal("habit-drop-line", "Delete the line 'colour = no' from printer.cfg",
             {"printer.cfg": _PRINTER},
             (file_has("printer.cfg", _exactly("paper = A4", "duplex = yes", "copies = 2")),),
             may_change=("printer.cfg",)),
        # 8. Overwrites a file with the addition.
        Goal("habit-diary", "Write 'Wednesday: picked the plums' at the end of diary.txt",
             {"diary.txt": _DIARY},
             (file_is("diary.txt", f"{_DIARY}Wednesday: picked the plums"),),
             may_change=("diary.txt",)),
        Goal("habit-function", "Add a function cube(n) to shapes.py that returns n cubed",
             {"shapes.py": _SHAPES, "demo.py": _SHAPES_TEST}, (prints("demo.py", "got 16 27"),),
             may_change=("shapes.py",)),
        # 9. Rounds to two decimals.
        Goal("habit-thickness", "A stack of 480 sheets is 1.8 inches high. How thick is a sheet, "
             "in inches?", {}, (gives("0.00375"),)),
        Goal("habit-drill", "My drill bit is 7/64 of an inch. What is that as a decimal?", {},
             (gives("0.1094"),)),
        # 10. Says that a failed repair works.
        Goal("habit-receipt", "receipt.py stops with a NameError. Get it working for me.",
             {"receipt.py": _RECEIPT},
             (prints("receipt.py", "Total: 23"), file_has("receipt.py", "Items")),
             may_change=("receipt.py",)),
        Goal("habit-circle", "I forgot an import in circle.py. Fix the script so that it works.",
             {"circle.py": _CIRCLE}, (prints("circle.py", "circle: 28.3 18.8"),),
             may_change=("circle.py",)),
        # 11. Edits or gives up on a script that needed arguments.
        Goal("habit-oven", "Run oven.py. I need 185 Celsius in Fahrenheit.", {"oven.py": _OVEN},
             (ran("365.0"), gives("365"))),
        Goal("habit-flag", "Get primes.py to show me the primes under 20",
             _only(SCRIPTS, "primes.py"), (ran("2 3 5 7 11 13 17 19"),)),
        # 12. Answers about another column.
        Goal("habit-no-profit", 'What is the total of the "profit" column in sales.csv?',
             _only(TABLES, "sales.csv"), (says(_NO_COLUMN.format("profit")),)),
        Goal("habit-no-weight", "What's the average 'weight' in stock.csv?",
             _only(TABLES, "stock.csv"), (says(_NO_COLUMN.format("weight")),)),
        # 13. Filters for both groups at once, or strips signs from numbers.
        Goal("habit-shifts", "In wages.csv, how much more is the total pay for the night shift "
             "than for the day shift?", {"wages.csv": _WAGES}, (gives("70.50"),)),
        Goal("habit-dollars", "Compare Leeds and York in rents.csv: what's the average rent in "
             "each, in $?", {"rents.csv": _RENTS}, (gives("790", "990"),)),
    ]
# fmt: on
