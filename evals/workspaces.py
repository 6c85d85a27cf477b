"""The folders in which the goals are set. Every name and figure in them is made up."""

from pathlib import Path

_SAMPLE = Path(__file__).parent.parent / "examples" / "calculator"
_SAMPLE_FILES = ("main.py", "tests.py", "lorem.txt", "pkg/calculator.py", "pkg/render.py")


def calculator(*, old: str = "", new: str = "") -> dict[str, str]:
    """The sample workspace, with `old` changed to `new` in pkg/calculator.py."""
    files = {path: (_SAMPLE / path).read_text(encoding="utf-8") for path in _SAMPLE_FILES}
    if old not in files["pkg/calculator.py"]:
        raise ValueError(f"the sample calculator no longer holds {old!r}")
    return files | {"pkg/calculator.py": files["pkg/calculator.py"].replace(old, new, 1)}


OFFICE = {
    "todo.txt": "renew the lease\norder toner\nbook the van\n",
    "contacts.txt": "Plumber: 555-0142\nLandlord: 555-0187\nCourier: 555-0110\n",
    "notes/march.md": "# March\n\nThe audit moved to Thursday.\nThe boiler was serviced.\n",
    "notes/april.md": "# April\n\nThe alarm code is now 7391.\nThe kiln needs a new shelf.\n",
    "notes/may.md": "# May\n\nThe Boiler leaked again.\nThe fair is in Ludlow this year.\n",
    "letter.txt": (
        "Dear Acme,\n\nThank you for the order. We hope Acme will recieve it by Friday.\n"
    ),
    "visits.log": "mon 14\ntue 9",
}

SERVICE = {
    "README.md": "# Pigeon\n\nA small mail relay.\n\nVersion: 1.4.2\n",
    "config.json": '{\n  "host": "localhost",\n  "port": 8025,\n  "debug": true\n}\n',
    "settings.ini": "[send]\ntimeout = 30\nretries = 3\n\n[store]\nkeep_days = 30\n",
    "src/relay.py": (
        "from src.queueing import next_batch\n\n\ndef deliver():\n"
        "    # TODO: handle bounces\n    return len(next_batch())\n"
    ),
    "src/queueing.py": "MAX_BATCH = 250\n\n\ndef next_batch():\n    return [None] * MAX_BATCH\n",
    "src/address.py": (
        "def normalise(address):\n    # TODO: support aliases\n    return address.strip().lower()\n"
    ),
    "logs/relay.log": (
        "09:00 INFO started\n09:05 WARN slow peer\n09:12 ERROR disk quota exceeded\n"
        "09:13 INFO retrying\n"
    ),
}

SCRIPTS = {
    "greet.py": 'import sys\n\nprint(f"Good evening, {sys.argv[1]}!")\n',
    "area.py": (
        "import sys\n\nwidth, height = map(float, sys.argv[1:3])\nprint('area:', width * height)\n"
    ),
    "primes.py": (
        "import argparse\n\nparser = argparse.ArgumentParser()\n"
        "parser.add_argument('--below', type=int, required=True)\n"
        "limit = parser.parse_args().below\n"
        "print(*(n for n in range(2, limit) if all(n % d for d in range(2, n))))\n"
    ),
    "words.py": "import sys\n\nprint(len(open(sys.argv[1]).read().split()), 'words')\n",
    "poem.txt": "The tide comes in, the tide goes out,\nand leaves the harbour full of doubt.\n",
    "backup.py": "open('archive/index.db')\n",
    "status.py": "print('queue:', 6 * 7)\nprint('workers:', 2 + 3)\nprint('state: healthy')\n",
}

_REGIONS = ("North", "South", "East")
TABLES = {
    "sales.csv": "region,product,amount\n"
    + "".join(
        f"{_REGIONS[n * 7 % 3]},{('tea', 'jam')[n % 2]},{n * 3719 % 40000 / 100:.2f}\n"
        for n in range(1, 19)
    ),
    "expenses.csv": (
        "date,category,cost\n2025-03-01,travel,84.20\n2025-03-03,food,17.65\n"
        "2025-03-04,travel,129.99\n2025-03-09,office,46.10\n2025-03-12,food,23.40\n"
    ),
    "stock.csv": "item,quantity,unit_price\nbolt,120,0.35\nhinge,48,2.75\nlatch,15,6.40\n",
    "scores.csv": "team,score\nOtters,71\nHerons,88\nFoxes,64\nWrens,93\nMoles,77\n",
}
