"""The scratch copy in which scripts run again."""

import errno
import os

import pytest

from tallystick.receipts.replay.sources.scratch import Scratch
from tallystick.workspace.paths import Workspace


def _copy_while_a_listing_fails(tmp_path, monkeypatch, number):
    for name in ("work/data", "home", "copy"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "work/a.py").write_text("print(1)\n")
    (tmp_path / "work/data/sales.csv").write_text("amount\n5\n")
    entries = Workspace.entries

    def failing(self, resolved="."):
        if resolved == "data":
            raise OSError(number, os.strerror(number))
        return entries(self, resolved)

    monkeypatch.setattr(Workspace, "entries", failing)
    return Scratch(tmp_path / "work", tmp_path / "home", tmp_path / "copy").copy_all()


@pytest.mark.parametrize("number", [errno.EACCES, errno.ENOENT])
def test_a_folder_that_no_script_could_read_is_left_out(tmp_path, monkeypatch, number):
    assert list(_copy_while_a_listing_fails(tmp_path, monkeypatch, number)) == ["a.py"]


@pytest.mark.parametrize("number", [errno.EIO, errno.EMFILE])
def test_any_other_error_fails_the_copy(tmp_path, monkeypatch, number):
    with pytest.raises(OSError, match=os.strerror(number)):
        _copy_while_a_listing_fails(tmp_path, monkeypatch, number)
