"""Calls for a scripted model to make on the real tools, and the signs that its answer gets."""

import pytest

from tallystick.sandbox.detection import detect
from tallystick.testing import call

confined = pytest.mark.skipif(not detect().confines, reason="no sandbox here")


def signs(state):
    """The status and the caveats of each number that has a caveat or no source."""
    found = (each for each in state.stopped.numbers if each.caveats or not each.source)
    return {each.text: (each.status, " ".join(each.caveats)) for each in found}


def read(path):
    return call("get_file_content", file_path=path)


def query(sql):
    return call("query_tables", sql=sql)


def calculate(expression):
    return call("calculator", expression=expression)


def write(path, content):
    return call("write_file", file_path=path, content=content)


def script(code, path="a.py"):
    return write(path, code), call("run_python_file", file_path=path)


def shell(command):
    return [call("run_command", command=command)]


FARMS = """farm,year,crop,buyer,tonnes,rain,income,cost,depth_cm
Ash,2023,oats,Ann,410,61.5,5210.40,3105.10,14.5
Ash,2024,rye,Bob,388,72.5,4980.15,3320.60,15.5
Birch,2023,oats,Ann,275,55.0,3412.75,2011.35,21.0
Birch,2024,oats,Cy,301,58.5,3890.20,2240.80,19.0
Cedar,2023,rye,Bob,122,80.5,1544.90,1210.45,11.5
Cedar,2024,rye,Ann,149,77.0,1873.35,1305.25,12.5
Cedar,2024,oats,Cy,37,66.0,402.10,377.95,13.0
"""
BY_FARM = query(
    "SELECT farm, sum(tonnes) AS tonnes, sum(income) AS income, sum(cost) AS cost "
    "FROM 'farms.csv' GROUP BY 1 ORDER BY 1"
)


def farm_table(heading, *cells):
    rows = (
        f"| {farm} | {cell} |" for farm, cell in zip(("Ash", "Birch", "Cedar"), cells, strict=True)
    )
    return "\n".join([f"| Farm | {heading} |", "|---|---|", *rows])


def run_script(code):
    write = call("write_file", file_path="x.py", content=code)
    return write, call("run_python_file", file_path="x.py")
