import json

from tests.doubles.gemini import KEY, call

WRITE = call("write_file", file_path="a.txt", content="hello\n")


def listed(tally, *flags):
    return json.loads(tally("runs", "--json", *flags).stdout)


def test_runs_are_listed_newest_first_for_the_workspace(gemini, tally, tmp_path):
    gemini.respond = lambda _: "Ok."
    assert "No runs" in tally("runs").stderr
    first = json.loads(tally("First", "--json").stdout)
    tally("Elsewhere", "-w", tmp_path)
    tally("Second")
    assert [run["goal"] for run in listed(tally, "--all")] == ["Second", "Elsewhere", "First"]
    assert listed(tally)[1:] == [first]
    [line] = tally("-w", tmp_path, "runs").stdout.splitlines()
    assert line.split()[3::2] == ["completed", "Elsewhere"]
    assert json.loads(tally("show", first["run_id"][:7], "--json", cwd=tmp_path).stdout) == first
    assert tally("show", "zz").returncode == 2


def test_a_paused_run_is_answered_by_resume_and_show_tells_it_all(gemini, tally, folder):
    gemini.script(WRITE, [{"text": "Trying again."}, WRITE], "Saved.")
    assert tally("Save it.", "--ask").returncode == 3
    assert tally("resume", "--deny", "--reason", "Not yet.").returncode == 3
    assert not (folder / "a.txt").exists()
    assert tally("resume", "--approve").stdout == "Saved.\n"
    assert tally("resume", "--approve").returncode == 2
    shown = tally("show").stdout
    told = [
        "Goal: Save it.",
        "Denied. Not yet.",
        "Trying again.",
        "Approved.",
        "Saved.",
        "+hello",
        "$",
    ]
    assert sorted(told, key=shown.index) == told


def test_continue_follows_up_on_the_same_model_unless_told(gemini, tally):
    gemini.script(call("get_files_info"), "One.", "Two.", "Three.")
    first = json.loads(tally("First", "-m", "gemini-3.5-flash-lite", "--json").stdout)
    tally("Second", "--continue")
    tally("Third", "--continue-run", first["run_id"], "-m", "gemini-3.8-flash")
    assert ["lite" in url for url in gemini.urls] == [True, True, True, False]
    assert [len(each["contents"]) for each in gemini.requests] == [1, 3, 5, 5]


def test_deleting_keeps_a_run_that_a_later_one_follows_up(gemini, tally, home):
    gemini.script(WRITE, "One.", "Two.")
    first = json.loads(tally("A memorable goal", "--json").stdout)["run_id"]
    tally("Second", "--continue")
    assert first in tally("runs", "--delete", first).stderr
    assert tally("runs", "--delete-older-than", "1").stdout == "Deleted 0 runs.\n"
    assert len(listed(tally, "--delete-older-than", "0")["deleted"]) == 2
    assert listed(tally) == []
    assert b"memorable" not in (home / "journal.sqlite").read_bytes()


def test_a_run_goes_on_only_in_its_own_folder_and_while_that_is_there(gemini, tally, folder):
    (folder / "old").mkdir()
    gemini.script(WRITE)
    run = json.loads(tally("Go.", "-w", "old", "--max-steps", "1", "--json").stdout)["run_id"]
    elsewhere = tally("More.", "--continue-run", run, "-w", ".")
    assert (elsewhere.returncode, f"is in {folder / 'old'}," in elsewhere.stderr) == (2, True)
    (folder / "old").rename(folder / "new")
    for done in (tally("resume", run, "--max-steps", "9"), tally("More.", "--continue-run", run)):
        assert (done.returncode, "has been moved or deleted" in done.stderr) == (2, True)
    assert len(gemini.requests) == 1


def test_a_diff_hides_keys_and_cannot_be_given_a_false_line(gemini, tally, folder):
    (folder / "c.ini").write_text(f"key={KEY}\nmode=a\n")
    gemini.script(call("edit_file", file_path="c.ini", old="=a", new="=b\u2028-gone"), "Ok.")
    tally("Go.")
    shown, page = tally("show").stdout, tally("show", "--html").stdout
    assert " key=[key hidden]\n-mode=a\n+mode=b\\u2028-gone\n" in shown
    assert ("[key hidden]" in page, KEY in page) == (True, False)
