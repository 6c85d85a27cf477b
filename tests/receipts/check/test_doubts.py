"""A script's output is doubted once the script has changed."""

from tallystick.testing import call
from tests.receipts.scripted import FARMS, confined, script

FILES = {
    "farms.csv": FARMS,
}


@confined
async def test_output_is_doubted_once_its_script_has_changed(signs_of):
    code = "print(sum(len(line) for line in open('farms.csv') if {!r} in line) / 4)"
    (_, run), (rewrite, _) = script(code.format("oats")), script(code.format("rye"))
    answer = f"It is {sum(len(e) for e in FILES['farms.csv'].splitlines(True) if 'oats' in e) / 4}."
    assert await signs_of(*script(code.format("oats")), answer) == {}
    found = await signs_of(call("get_file_content", file_path="a.py"), run, rewrite, answer)
    assert ["was not run again" in words for _, words in found.values()] == [True]
