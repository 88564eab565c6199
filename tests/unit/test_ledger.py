"""Answers in a sheet that other programs save too."""

import csv
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from milcam.sheets.ledger import Ledger

NAMES = "abcdef"
ANSWERS = st.lists(st.tuples(st.sampled_from(NAMES), st.sampled_from(["root", "soil", ""])), max_size=6)


def opened(path):
    ledger = Ledger(
        path, ["name"], ["label"], lambda row: row.text("name"), lambda rows: [r.text("label") for r in rows]
    )
    ledger.refresh()
    return ledger


def give(ledger, answers):
    for name, label in answers:
        with ledger.held():
            ledger.put({"name": name}, [{"label": label}])


def save_elsewhere(path, text):
    path.with_name("new").write_text(text)
    os.utime(path.with_name("new"), (0, 0))  # long settled
    path.with_name("new").replace(path)


def labels(path):
    return {row["name"]: row["label"] for row in csv.DictReader(path.read_text().splitlines())}


def new_sheet(folder, names=NAMES):
    save_elsewhere(path := Path(folder, "sheet.csv"), "name,label\n" + "".join(f"{name},\n" for name in names))
    return path


@given(ANSWERS, ANSWERS, st.booleans(), st.sampled_from([NAMES, ""]))
def test_an_old_copy_wipes_no_answer_however_often_it_is_saved(earlier, later, restarts, rows):
    with tempfile.TemporaryDirectory() as folder:
        give(ledger := opened(path := new_sheet(folder, rows)), earlier)
        copy = path.read_text() + "typed,soil\n"
        give(ledger, later)
        for _ in range(2):
            save_elsewhere(path, copy)
            (opened(path) if restarts else ledger).refresh()
            assert labels(path) == dict.fromkeys(rows, "") | dict(earlier) | dict(later) | {"typed": "soil"}


@pytest.mark.parametrize(("old", "new"), [("a,root", "a,"), ("c,root", "c,soil"), ("c,root\n", "")])
def test_an_edit_by_hand_stands(tmp_path, old, new):
    give(ledger := opened(path := new_sheet(tmp_path)), [(name, "root") for name in "abc"])
    save_elsewhere(path, edited := path.read_text().replace(old, new))
    ledger.refresh()
    assert (path.read_text(), ledger.put_back) == (edited, [])


def test_a_journal_that_a_kill_has_torn_still_serves(tmp_path):
    give(opened(path := new_sheet(tmp_path)), [("a", "root")])
    with (tmp_path / ".sheet.csv.journal").open("a") as journal:
        journal.write('\n[{"name": "b"}, [{"la')
    give(opened(path), [("c", "soil")])
    opened(new_sheet(tmp_path))
    assert labels(path) == dict.fromkeys(NAMES, "") | {"a": "root", "c": "soil"}


def test_writers_at_the_same_time_lose_nothing(tmp_path):
    path = new_sheet(tmp_path)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: give(opened(path), [(name, "root")]), NAMES))
    assert labels(path) == dict.fromkeys(NAMES, "root")
