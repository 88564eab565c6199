"""The labelling page in Chromium: no answer is lost, and none goes to a picture that was not on the screen."""

import os
import shutil
import socket
import socketserver
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from browser import on_screen, press, ready, selected, serving, with_mask
from playwright.sync_api import expect

from milcam.cli.init import start_study
from milcam.io.files import read_table, write_table
from milcam.io.images import encode_png
from milcam.page import images


@pytest.fixture
def sheet(example, tmp_path):
    start_study(example / "images", tmp_path)
    header, *rows = (tmp_path / "samples.tsv").read_text().splitlines()
    (tmp_path / "samples.tsv").write_text(f"{header}\tnote\n" + "".join(f"{row}\t\n" for row in rows))
    return tmp_path / "samples.tsv"


@pytest.fixture
def film(example, tmp_path):
    (tmp_path / "sequences.csv").write_text(f"name,frames,points\nfilm,{example / 'images'},points.csv\n")
    with serving(tmp_path, "points", sequences="sequences.csv") as address:
        yield address, tmp_path / "points.csv"


def labels(sheet):
    return {os.path.basename(row["image"]): row["label"] for row in read_table(sheet) if row["label"]}


def with_note(text, name, note):
    return "".join(line[:-1] + note + "\n" if name in line else line for line in text.splitlines(keepends=True))


def test_undo_keeps_a_note_that_was_typed_meanwhile(sheet, opened):
    before = sheet.read_text()
    with serving(sheet.parent) as address:
        name = selected(page := opened(address))
        press(page, "r")
        sheet.write_text(with_note(sheet.read_text(), name, "a drop"))
        page.reload()
        press(ready(page), "u", status="Undone")
    assert sheet.read_text() == with_note(before, name, "a drop")


def test_a_further_point_keeps_the_others_time_and_note(film, opened):
    address, points = film
    points.write_text(before := "VideoWidth:160\r\nframe;time;visible;x;y;note\r\n0;1234;1;0.51234;0.5;blink\r\n")
    page = opened(address)
    page.keyboard.press("Home")
    page.keyboard.down("Shift")
    page.mouse.click(*on_screen(page, 159, 0))
    page.keyboard.up("Shift")
    press(page)
    assert points.read_bytes().decode() == before + "0;0;1;1.0000000;0.0000000;\r\n"
    press(page, "n")
    assert "0;1234;0;0.51234;0.5;blink" in points.read_text()
    press(page, "u", "u", status="Undone")
    assert points.read_bytes().decode() == before


def test_two_tabs_neither_overwrite_nor_undo_each_other(sheet, opened):
    with serving(sheet.parent) as address:
        first, second = opened(address), opened(address)
        name = selected(first)
        second.route("**/state?*", lambda route: None)  # it does not hear of the first tab's answer in time
        press(first, "r")
        press(second, "u", status="Nothing to undo")
        press(second, "s", "u", "s", status="changed in another tab")
        assert labels(sheet) == {name: "root"}

        third = opened(address)
        press(third, "ArrowLeft", "s")
        expect(first.locator("figure [aria-pressed=true]")).to_have_text("soil")
        press(first, "u", status="changed in another tab")
        assert labels(sheet) == {name: "soil"}


def saved_by_libreoffice(path):
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice")
    formats = "--infilter=CSV:9,34,76", "--convert-to", "csv:Text - txt - csv (StarCalc):9,34,76,1,,0,true"
    profile, saved = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}", path.parent / "saved"
    subprocess.run(["soffice", profile, "--headless", *formats, "--outdir", saved, path], check=True)
    return saved / path.name


@pytest.mark.parametrize("saved", [Path, saved_by_libreoffice])
def test_answers_that_a_spreadsheet_wipes_are_put_back(sheet, opened, tmp_path_factory, saved):
    office = tmp_path_factory.mktemp("office")
    with serving(sheet.parent) as address:
        page = opened(address)
        noted = selected(page)
        press(page, "r")
        (office / "open.csv").write_text(with_note(sheet.read_text(), noted, "Größe"))
        press(page, "s", "k", "r")
        given = labels(sheet)
        old_copy = saved(office / "open.csv")
        assert len(labels(old_copy)) == 1
        sheet.write_bytes(old_copy.read_bytes())
        expect(page.locator("#put-back")).to_contain_text("without 3 of your latest answers")
        assert labels(sheet) == given
        assert "Größe" in sheet.read_text()
        page.get_by_role("button", name="take them out").click()
        expect(page.locator("#counts")).to_contain_text("1 root0 soil0 skip")
        assert labels(sheet) == {noted: "root"}


def test_the_page_works_through_a_forwarded_port(sheet, opened):
    def carry(source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    def forward(client, *_):
        with socket.create_connection(("127.0.0.1", urlsplit(address).port)) as server:
            threading.Thread(target=carry, args=[client, server], daemon=True).start()
            carry(server, client)

    with serving(sheet.parent) as address, socketserver.ThreadingTCPServer(("127.0.0.1", 0), forward) as forwarder:
        forwarder.daemon_threads = True
        threading.Thread(target=forwarder.serve_forever, args=[0.02], daemon=True).start()
        page = opened(f"http://localhost:{forwarder.server_address[1]}{urlsplit(address).path}")
        name = selected(page)
        press(page, "s")
        forwarder.shutdown()
    assert labels(sheet) == {name: "soil"}


def test_quick_keys_meet_the_picture_on_the_screen(sheet, opened):
    with serving(sheet.parent) as address:
        page, held = opened(address), []
        name = selected(page)
        page.route("**/answer/*", lambda route: held.append(route), times=1)  # as slow as a large sheet
        press(page, "s", "u", "r", status="Saving")
        while not held:
            page.wait_for_timeout(10)
        held.pop().continue_()
        press(page)
        assert labels(sheet) == {name: "root"}

        page.keyboard.press("z")
        ready(page).route("**/picture/*", lambda route: held.append(route))
        earlier = page.locator("#stage img").get_attribute("src").partition("?")[0]
        press(page, "End", "s", status="still loading")
        # The last image's own picture may have been on its way already.
        expect(page.locator(f'#stage img[src^="{earlier}"]')).to_have_count(0)
        assert labels(sheet) == {name: "root"}


def test_a_click_or_key_too_many_changes_nothing(sheet, opened):
    with serving(sheet.parent) as address:
        page = opened(address)
        page.keyboard.press("z")
        first = selected(ready(page))
        page.locator("#caption").get_by_role("button", name="root").dblclick()
        press(page)
        page.keyboard.press("End")
        last = selected(ready(page))
        press(page, "s")
        press(page, "r", status="Not counted")
    assert labels(sheet) == {first: "root", last: "soil"}


def test_a_click_too_many_marks_no_frame(film, opened):
    address, points = film
    page = opened(address)
    expect(page.locator("#position")).to_have_text("1 of 32")
    page.mouse.dblclick(*on_screen(page, 40, 100), delay=50)
    press(page, "End")
    page.mouse.click(*on_screen(page, 5, 6))
    press(page)
    page.mouse.click(*on_screen(page, 90, 90))
    press(page, status="Not counted")
    assert points.read_text() == "frame,x,y\n0,40,100\n31,5,6\n"


def test_tiles_go_on_past_the_first_images(sheet, opened, monkeypatch):
    monkeypatch.setattr(images, "TILED_AT_ONCE", 3)
    with serving(sheet.parent, "tiles") as address:
        page = opened(address)
        while "+" in page.locator("#position").text_content():
            page.keyboard.press("End")
        expect(page.locator("#position")).to_contain_text(f"of {32 * 4}")


def test_image_and_tile_labels_cannot_contradict_each_other(sheet, opened):
    with serving(sheet.parent) as address, serving(sheet.parent, "tiles") as other:
        whole, tiles = opened(address), opened(other)
        assert selected(whole) == selected(tiles)
        press(tiles, "r")
        press(whole, "s", status="a tile of")
        press(whole, "ArrowRight", "s")
        press(tiles, "r", status="the whole of")
        press(tiles, "ArrowLeft", "s")
        press(whole, "Home", "s")
        press(tiles, "u", status="the whole of")
    assert [row["label"] for row in read_table(sheet.with_name("tile_labels.tsv"))] == ["soil"]


def test_earlier_answers_are_found_again_and_changed(sheet, opened):
    with serving(sheet.parent) as address:
        press(opened(address), "r", "s", "s", "x")
    soil = [name for name, label in labels(sheet).items() if label == "soil"]
    assert [row["unusable"] for row in read_table(sheet)].count("yes") == 1
    with serving(sheet.parent) as address:
        page = opened(address)
        expect(page.locator("figure [aria-pressed=true]")).to_have_text(["root", "soil", "soil"])
        page.get_by_label("Tube").select_option("2")
        expect(page.locator("#position")).to_contain_text("of 4")
        page.get_by_label("Tube").select_option("")
        page.get_by_label("Show").select_option("soil")
        expect(page.locator("figure")).to_have_count(2)
        page.get_by_label("Name").fill(soil[1].upper())
        expect(page.locator("figure")).to_have_count(1)
        press(ready(page), "Enter", "k")
    assert labels(sheet)[soil[1]] == "skip"


def test_a_finished_study_shows_the_models_doubts_and_disagreements(sheet, opened):
    rows = [row | {"label": "soil" if number < 12 else "root"} for number, row in enumerate(read_table(sheet))]
    write_table(sheet, rows)
    names, results = [os.path.basename(row["image"]) for row in rows], sheet.parent / "results"
    bags = {"stage": "crf", "root_bags": 4, "root_right": 0.75, "soil_bags": 2, "soil_right": 1}
    write_table(results / "tables/bag_accuracy.tsv", [bags | {"split": split} for split in ("train", "val")])
    write_table(results / "tables/doubtful_labels.tsv", [{"image": rows[3]["image"], "found": "root"}])
    write_table(results / "predict/review.tsv", [{"image": sheet.parent / rows[7]["image"], "reason": "faint roots"}])
    (results / "masks").mkdir()
    for name in names:
        (results / "masks" / name).with_suffix(".png").write_bytes(encode_png(np.ones((128, 160), bool)))
    with serving(sheet.parent) as address:
        page = opened(address)
        expect(page.locator("#position")).to_have_text("1 of 32")
        expect(page.locator("#finished")).to_have_text("All labelled.")
        expect(page.locator("#agreement")).to_contain_text("agrees with 5 of 6 held-out labels")
        for show, name, note in (("doubt", names[7], "faint roots"), ("disagree", names[3], "the model finds a root")):
            page.get_by_label("Show").select_option(show)
            expect(page.locator("figure .title")).to_have_text([name])
            expect(page.locator("figure .note")).to_have_text(note)
        ready(page).keyboard.press("m")
        expect(page.locator("figure img")).to_have_count(2)

        page.get_by_label("Show").select_option("root")
        expect(page.locator("#position")).to_have_text("1 of 20")
        for _ in range(15):
            ready(page).keyboard.press("s")
        expect(page.locator("#agreement")).to_contain_text(
            "15 of your 15 newest labels wrong, so more labels still help"
        )
        page.keyboard.press("Home")
        for _ in range(15):
            ready(page).keyboard.press("r")
        expect(page.locator("#agreement")).to_contain_text("0 of your 15 newest labels wrong, so more like these teach")


def test_a_sequence_shows_its_frame_count_and_its_tracked_mask(film, opened, example):
    address, points = film
    (masks := points.parent / "results/track/film/masks").mkdir(parents=True)
    (masks / f"{min((example / 'images').iterdir()).stem}.png").write_bytes(encode_png(np.ones((128, 160), bool)))
    page = with_mask(opened(address))
    expect(page.get_by_label("Show")).to_have_text("film (32 frames)")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#overlay")).to_be_hidden()
