"""`tally calc`, run as a user runs it."""

import json


def test_the_value_goes_to_stdout_and_notes_to_stderr(tally):
    done = tally("calc", "-2^2", "+", "1")
    assert (done.returncode, done.stdout) == (0, "-3\n")
    assert done.stderr.startswith("Note: a power comes before a sign")


def test_an_expression_may_start_like_an_option(tally):
    assert tally("calc", "-cosh(0)/3", "--digits", "3").stdout == "-0.333\n"
    assert tally("calc", "--", "--5").stdout == "5\n"
    assert tally("calc", "--digits", "-1", "2").returncode == 2


def test_json_has_the_result_or_the_error(tally):
    done = tally("calc", "--json", "2 + 3")
    expected = {"expression": "2 + 3", "result": 5, "text": "5", "exact": True}
    assert json.loads(done.stdout) == expected
    done = tally("calc", "--json", "10 / 0")
    assert done.returncode == 1
    assert json.loads(done.stdout)["error"].startswith("division by zero")


def test_a_refusal_goes_to_stderr(tally):
    done = tally("calc", "10 / 0")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("Error: division by zero at position 4")


def test_each_line_of_stdin_gets_one_line(tally):
    done = tally("calc", stdin="\ufeff1 + 1\r\n1 / 0\r\n\r\n# sums\r\n6 × 7".encode())
    first, second, third = done.stdout.splitlines()
    assert (first, third, done.returncode) == ("2", "42", 1)
    assert second.startswith("Error: division by zero")


def test_bytes_that_are_not_utf8_are_refused_by_line(tally):
    done = tally("calc", "--json", stdin=b"6 \xd7 7\n1\n")
    bad, good = map(json.loads, done.stdout.splitlines())
    assert "UTF-8" in bad["error"]
    assert good["result"] == 1
