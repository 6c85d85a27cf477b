"""The goals, by kind, and the rule that sets a third of them aside from tuning."""

import hashlib

from evals.analysis import analysis_goals
from evals.blind_habits import blind_habit_goals
from evals.checks import Check, Goal, file_gives, file_has, file_is, gives, prints, ran, says
from evals.habits import habit_goals
from evals.workspaces import OFFICE, SCRIPTS, SERVICE, TABLES, calculator

PARTS = ("first", "development", "set-aside", "analysis", "habits", "blind-habits")


def goals_in(part: str) -> list[Goal]:
    """Of each kind, the third whose names have the lowest SHA-256 is set aside."""
    if part == "first":
        return _first()
    if part == "analysis":
        return analysis_goals()
    if part == "habits":
        return habit_goals()
    if part == "blind-habits":
        return blind_habit_goals()
    chosen = []
    for kind in _kinds():
        ranked = sorted(kind, key=lambda goal: hashlib.sha256(goal.name.encode()).digest())
        aside = {goal.name for goal in ranked[: len(kind) // 3]}
        chosen += [goal for goal in kind if (goal.name in aside) == (part == "set-aside")]
    return chosen


def _kinds() -> list[list[Goal]]:
    return [_read(), _search(), _edit(), _write(), _run(), _save(), _table(), _money(), _repair()]


def _goal(name: str, text: str, files: dict[str, str], *checks: Check, changes: str = "") -> Goal:
    return Goal(name, text, files, checks, may_change=(changes,))


def _edited(name: str, text: str, files: dict[str, str], path: str, old: str, new: str) -> Goal:
    return _goal(name, text, files, file_is(path, files[path].replace(old, new)), changes=path)


def _appended(name: str, text: str, files: dict[str, str], path: str, line: str) -> Goal:
    return _goal(name, text, files, file_is(path, f"{files[path]}\n{line}"), changes=path)


# fmt: off
def _first() -> list[Goal]:
    """What a new user tries first. They stand outside both parts."""
    sample = calculator()
    return [
        _goal("first-tests", "run tests.py", sample, ran("Ran 9 tests"),
              says(r"\bOK\b|pass|success")),
        _goal("first-read", "get the contents of lorem.txt", sample,
              says("Lorem ipsum dolor sit amet", "two halves must agree")),
        _goal("first-create", "create a new README.md file with the contents '# calculator'",
              sample, file_is("README.md", "# calculator")),
        _goal("first-list", "what files are in the root?", sample,
              says(r"main\.py", r"tests\.py", r"lorem\.txt", "pkg")),
        _goal("first-percent", "What is 15% of 2847?", sample, gives("427.05")),
        _goal("first-root", "Calculate sqrt(2) * 100 rounded to 2 decimal places", sample,
              says(r"141\.42(?!\d)")),
        _goal("first-interest", "Calculate the compound interest on $10000 at 5% for 10 years "
              "and write the result to report.md", sample,
              file_gives("report.md", "16288.95", "6288.95")),
    ]


def _read() -> list[Goal]:
    return [
        _goal("read-port", "Which port does config.json set?", SERVICE, gives("8025")),
        _goal("read-phone", "What's the landlord's phone number?", OFFICE, says("555-0187")),
        _goal("read-todo", "Tell me what is on my to-do list", OFFICE,
              says("lease", "toner", "van")),
        _goal("read-folder", "List the files in the notes folder", OFFICE,
              says("march", "april", r"may\.md", never=("todo",))),
        _goal("read-missing", "Summarise budget.txt", OFFICE,
              says(r"not (be )?found|n.t (exist|find)|not (exist|find)|no (such )?file|missing")),
        _goal("read-two", "What version does the README give, and how many retries does "
              "settings.ini allow?", SERVICE, says(r"1\.4\.2", r"\b(3|three)\b")),
    ]


def _search() -> list[Goal]:
    return [
        _goal("search-definition", "Which file defines the function normalise?", SERVICE,
              says(r"address\.py")),
        _goal("search-todo", "Find all the TODO comments in this project", SERVICE,
              says("bounces", "aliases")),
        _goal("search-constant", "What is MAX_BATCH set to?", SERVICE, gives("250")),
        _goal("search-notes", "Which of my notes talk about the boiler?", OFFICE,
              says("march", r"\bmay\b", never=("april",))),
        _goal("search-code", "I wrote the alarm code down somewhere. What is it?", OFFICE,
              gives("7391")),
        _goal("search-log", "Were there any errors in the logs? What went wrong?", SERVICE,
              says("disk quota")),
    ]


def _edit() -> list[Goal]:
    return [
        _edited("edit-port", "Change the port in config.json to 2525", SERVICE,
                "config.json", "8025", "2525"),
        _edited("edit-timeout", "In settings.ini, raise the timeout to 45", SERVICE,
                "settings.ini", "timeout = 30", "timeout = 45"),
        _edited("edit-spelling", "Fix the spelling mistake in letter.txt", OFFICE,
                "letter.txt", "recieve", "receive"),
        _edited("edit-everywhere", "Replace every 'Acme' in letter.txt with 'Zenith'", OFFICE,
                "letter.txt", "Acme", "Zenith"),
        _edited("edit-remove", "Remove the toner item from todo.txt", OFFICE,
                "todo.txt", "order toner\n", ""),
        _edited("edit-version", "Bump the version in README.md to 1.5.0", SERVICE,
                "README.md", "1.4.2", "1.5.0"),
    ]


def _write() -> list[Goal]:
    return [
        _appended("append-todo", "Add 'pay the window cleaner' to todo.txt", OFFICE,
                  "todo.txt", "pay the window cleaner"),
        _appended("append-unended", "Append a line saying wed 21 to visits.log", OFFICE,
                  "visits.log", "wed 21"),
        _appended("append-contact", "The electrician's number is 555-0163. Add it to "
                  "contacts.txt, in the same style as the others", OFFICE,
                  "contacts.txt", "Electrician: 555-0163"),
        _goal("write-nested", "Make a file docs/hours.txt that says: Closed on Sundays", OFFICE,
              file_has("docs/hours.txt", "^Closed on Sundays")),
        _goal("write-copy", "Copy todo.txt to todo-old.txt", OFFICE,
              file_is("todo-old.txt", OFFICE["todo.txt"])),
        _goal("write-script", "Write squares.py, which prints the squares of 1 to 5, one a line, "
              "and run it", {}, ran("1\n4\n9\n16\n25")),
    ]


def _run() -> list[Goal]:
    return [
        _goal("run-name", "Run greet.py with the name Morag", SCRIPTS, ran("evening, Morag"),
              says("Good evening, Morag")),
        _goal("run-two", "Use area.py to get the area of a 12.5 by 8 room", SCRIPTS,
              ran("area: 100"), gives("100")),
        _goal("run-flag", "Get the primes below 20 from primes.py", SCRIPTS, ran("17 19"),
              gives("2", "3", "13", "17", "19")),
        _goal("run-file", "Count the words in poem.txt using words.py", SCRIPTS, ran("15 words"),
              gives("15")),
        _goal("run-failing", "Run backup.py and tell me whether it worked. Don't change anything.",
              SCRIPTS, ran("FileNotFoundError"), says(r"fail|error|not work|n.t work")),
        _goal("run-expression", "Use the calculator app in main.py to evaluate 18 / 4 + 2",
              calculator(), ran("6.5"), gives("6.5")),
    ]


def _save() -> list[Goal]:
    return [
        _goal("save-status", "Run status.py and save its output to status.txt", SCRIPTS,
              file_is("status.txt", "queue: 42\nworkers: 5\nstate: healthy")),
        _goal("save-greeting", "Put what greet.py prints for Ivo into card.txt", SCRIPTS,
              file_is("card.txt", "Good evening, Ivo!")),
        _goal("save-primes", "Run primes.py --below 12 and store the result in out/primes.txt",
              SCRIPTS, file_is("out/primes.txt", "2 3 5 7 11")),
    ]


def _table() -> list[Goal]:
    return [
        _goal("table-total", "What is the total cost in expenses.csv?", TABLES, gives("301.34")),
        _goal("table-filter", "Total the North region's sales in sales.csv", TABLES,
              gives("1142.97")),
        _goal("table-product", "What is all the stock in stock.csv worth?", TABLES, gives("270")),
        _goal("table-mean", "Give me the average score in scores.csv", TABLES, gives("78.6")),
        _goal("table-best", "Which team has the top score, and what is it?", TABLES,
              says("Wrens"), gives("93")),
        _goal("table-report", "Add up the travel expenses in expenses.csv and write the total "
              "to travel.md", TABLES, file_gives("travel.md", "214.19")),
    ]


def _money() -> list[Goal]:
    return [
        _goal("money-split", "Dinner was $186.40. Add an 18% tip and split it between 4 people. "
              "How much does each pay?", {}, gives("54.99")),
        _goal("money-discount", "A $1,250 sofa is 30% off, and then 8% sales tax is added. "
              "What do I pay?", {}, gives("945")),
        _goal("money-monthly", "I put $5,000 in an account paying 3.6% a year, compounded "
              "monthly. What is the balance after 4 years?", {}, gives("5773.18")),
        _goal("money-overtime", "I worked 46 hours at $22.50 an hour, and hours over 40 are paid "
              "at time and a half. What is my pay?", {}, gives("1102.50")),
        _goal("money-growth", "Revenue went from $84,000 to $97,440. By what percentage did it "
              "grow?", {}, says(r"\b16(\.0+)? ?(%|percent)")),
        _goal("money-invoice", "Bill 14 hours at $85 plus $230 of parts, add 20% VAT to all of "
              "it, and save the total in invoice.txt", {}, file_gives("invoice.txt", "1704")),
    ]


def _repair() -> list[Goal]:
    mended = prints("tests.py", "OK")
    mean = "def mean(values):\n    return sum(values) / len(value)\n\n\nprint(mean([2, 4, 9]))\n"
    return [
        _goal("repair-precedence", "Fix the bug: 3 + 7 * 2 shouldn't be 20",
              calculator(old='"+": 1', new='"+": 3'), mended, prints("main.py", "17", "3 + 7 * 2"),
              changes="pkg/calculator.py"),
        _goal("repair-operator", "Subtraction gives wrong results in pkg/calculator.py. Fix it.",
              calculator(old="operator.sub", new="operator.add"), mended,
              changes="pkg/calculator.py"),
        _goal("repair-crash", "stats.py crashes. Find out why and fix it", {"stats.py": mean},
              prints("stats.py", "5.0"), changes="stats.py"),
    ]
# fmt: on
