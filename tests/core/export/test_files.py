import csv
import errno
import io
import itertools
import os

import numpy as np
import pytest

from encounter_kit.core import EncounterError
from encounter_kit.core.export.files import Drafts
from encounter_kit.core.export.motions import Curve
from encounter_kit.core.export.table import table_chunks


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def write(*paths):
    with Drafts() as drafts:
        for path in paths:
            with drafts.open(path) as file:
                file.write(b"new")


def test_files_are_replaced_and_no_draft_is_left(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    write(tmp_path / "a", tmp_path / "b")
    assert contents(tmp_path) == {"a": b"new", "b": b"new"}


def test_a_full_disk_is_named_and_leaves_the_earlier_file_whole(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    with (
        pytest.raises(EncounterError, match=r"a \(No space left on device\): free some space"),
        Drafts() as drafts,
        drafts.open(tmp_path / "a") as file,
    ):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert contents(tmp_path) == {"a": b"old"}


def test_a_failure_on_the_second_file_leaves_the_first_as_it_was(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    (tmp_path / "b").mkdir()
    with pytest.raises(EncounterError, match="Cannot write"):
        write(tmp_path / "a", tmp_path / "b")
    assert contents(tmp_path) == {"a": b"old", "b": False}


def fail_to_replace(monkeypatch, *calls):
    """Makes these calls of `os.replace`, counted from 0, fail as Windows does on an open file."""
    replace, counter = os.replace, itertools.count()

    def failing(source, destination):
        if next(counter) in calls:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, destination)

    monkeypatch.setattr(os, "replace", failing)


@pytest.mark.parametrize("call", range(4))
def test_a_failure_at_any_point_of_replacing_leaves_the_earlier_set(tmp_path, monkeypatch, call):
    for name in "ac":
        (tmp_path / name).write_text(name)
    fail_to_replace(monkeypatch, call)
    with pytest.raises(EncounterError, match="close it in other programs"):
        write(*(tmp_path / name for name in "abc"))
    assert contents(tmp_path) == {"a": b"a", "c": b"c"}


def test_an_earlier_file_that_cannot_be_put_back_is_kept_and_named(tmp_path, monkeypatch):
    (tmp_path / "a").write_bytes(b"old")
    fail_to_replace(monkeypatch, 2, 3)
    with pytest.raises(EncounterError, match="is kept as") as refusal:
        write(tmp_path / "a", tmp_path / "b")
    assert (tmp_path / str(refusal.value).split()[-1]).read_bytes() == b"old"


@pytest.mark.skipif(os.name != "nt", reason="only Windows refuses to replace an open file")
@pytest.mark.parametrize("held", "abc")
def test_a_file_that_is_held_open_leaves_the_earlier_set(tmp_path, held):
    for name in "abc":
        (tmp_path / name).write_text(name)
    with (tmp_path / held).open("rb"), pytest.raises(EncounterError, match="close it in other"):
        write(*(tmp_path / name for name in "abc"))
    assert contents(tmp_path) == {"a": b"a", "b": b"b", "c": b"c"}


@pytest.mark.skipif(os.name == "nt", reason="needs links and file modes")
def test_a_link_and_a_files_mode_are_kept(tmp_path):
    (tmp_path / "real").write_bytes(b"old")
    (tmp_path / "real").chmod(0o640)
    (tmp_path / "link").symlink_to(tmp_path / "real")
    write(tmp_path / "link")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "real").read_bytes() == b"new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("owner", ["=1+1", "+a", "-a", "@a", " =a", "＝a"])
def test_a_spreadsheet_takes_no_name_for_a_formula(owner):
    times = np.array([0, 0.5])
    data = b"".join(table_chunks(times, [Curve(owner, "drag", times, np.array([-1, 1e-5]), False)]))
    rows = list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))
    assert rows == [["Name", "0", "0.5"], [f"'{owner}.drag", "-1", "0.00001"]]


@pytest.mark.parametrize("divider", ",;\t")
@pytest.mark.parametrize("owner", ["a;=1+1;", 'a;"=1+1";', "a,b; @c", "\t=a", "a\t-b", "a\n+b"])
def test_no_cell_is_a_formula_whatever_divides_the_cells(owner, divider):
    times = np.array([0, 0.5])
    text = b"".join(table_chunks(times, [Curve(owner, "drag", times, times, False)])).decode()
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE):
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=divider, quoting=quoting)
        cells = [cell.lstrip('" \t') for row in rows for cell in row]
        assert [cell for cell in cells if cell.startswith(tuple("=+-@"))] == []
    assert owner in text.replace("'", "").replace('""', '"')
