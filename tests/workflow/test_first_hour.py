"""A newcomer's way, from an installed wheel outside the checkout: init, labelling in Chromium, and a model."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright
from support import ROOT, TINY

import milcam
from milcam.io.files import read_table

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
needs_a_browser = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")
AWKWARD = "<img src=x onerror=alert(1)> é.JPG"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Starts the wheel's `milcam` in a folder."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index", "--target", folder / "site"]
    subprocess.run([*pip, *folder.glob("*.whl")], check=True)

    def start(place, *arguments):
        words = [sys.executable, folder / "site/bin/milcam", *arguments]
        environment = os.environ | {"PYTHONPATH": str(folder / "site"), "HOME": str(folder)}
        return subprocess.Popen(
            words, cwd=place, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )

    return start


def finished(process):
    output = process.communicate()[0]
    assert process.returncode == 0, output[-5000:]
    return output


@contextmanager
def labelling(installed, study, *arguments):
    """Yield the open page. The server is then killed outright."""
    with installed(study, "label", "--no-browser", *arguments) as server, sync_playwright() as driver:
        try:
            address = re.search(r"http://127\.0\.0\.1:\S+", server.stdout.readline())[0]
            page, problems = driver.chromium.launch(executable_path=CHROMIUM).new_page(), []
            page.on("pageerror", lambda error: problems.append(error))
            page.on("dialog", lambda dialog: problems.append(dialog))
            page.goto(address)
            expect(page.locator("#counts span").first).to_be_visible()
            yield page
            assert not problems
        finally:
            server.kill()


def test_run_finds_the_packaged_recipes_and_profile(installed, study):
    arguments = "--dry-run", "--configfile", "config/paper.yaml", "--config", "samples=samples.tsv"
    assert "site/milcam/packaged/slurm" in finished(installed(study, "run", "--profile", "slurm", "--list-rules"))
    output = finished(installed(study.parent, "run", "unet", "-d", "study", *arguments))
    assert "train_unet" in output
    assert "fetch_weights" not in output


@needs_a_browser
def test_from_a_folder_through_labelling_to_a_model(installed, example, tmp_path):
    photos = shutil.copytree(example / "images", tmp_path / "my photos")
    truth = {os.path.basename(row["image"]): row for row in read_table(example / "samples.tsv")}
    shutil.copy(next(photos.iterdir()), photos / AWKWARD)
    finished(installed(tmp_path, "init", "my photos", "-d", "study"))
    study = tmp_path / "study"

    with labelling(installed, study) as page:
        page.keyboard.press("z")
        expect(page.locator("#stage img")).to_have_js_property("naturalWidth", 160)
        page.keyboard.press("Escape")
        page.keyboard.press("k")
        expect(page.locator("#counts")).to_contain_text("1 skip")
        page.keyboard.press("u")
        expect(page.locator("#counts")).to_contain_text("0 skip")
        given = {}
        for number in range(28):
            cell = page.locator("figure.selected")
            name = cell.locator("figcaption").text_content()
            given[name] = label = truth[name]["label"] if name in truth else "skip"
            if number % 2 or label == "skip":
                cell.get_by_role("button", name=label).click()
            else:
                page.keyboard.press(label[0])
        expect(page.locator("#status")).to_have_text("Saved")
        expect(page.locator("#counts")).to_contain_text(f"{list(given.values()).count('root')} root")
    saved = {os.path.basename(row["image"]): row["label"] for row in read_table(study / "samples.tsv") if row["label"]}
    assert saved == given
    assert given[AWKWARD] == "skip"

    finished(installed(study, "run", "crf", "--configfile", TINY, "--cores", "2"))
    model = milcam.load_model(study / "results/model")
    found = np.stack([model.segment(milcam.read_image(photos / name)) for name in truth])
    true = np.stack([milcam.read_image(example / row["mask"])[..., 0] > 0 for row in truth.values()])
    assert 2 * (found & true).sum() / (found.sum() + true.sum()) > 0.7

    with labelling(installed, study) as page:
        expect(page.locator("figure")).to_have_count(5)
        expect(page.locator("figcaption").first).to_contain_text("unlike the training images")


@needs_a_browser
def test_a_click_on_each_frame_becomes_the_points_file(installed, example, tmp_path):
    (tmp_path / "sequences.csv").write_text(f"name,frames,points\nfilm,{example / 'images'},points.csv\n")
    with labelling(installed, tmp_path, "--sequences", "sequences.csv") as page:
        picture = page.locator("#stage img")
        for frame, x, y, keys in ((0, 40, 100, []), (1, 5, 6, ["Shift"]), (1, 150, 7, ["Shift"])):
            expect(picture).to_have_attribute("src", f"picture/{frame}")
            expect(picture).to_have_js_property("complete", True)
            expect(page.locator("#stage")).to_have_attribute("style", re.compile("width"))
            scale = picture.bounding_box()["width"] / 160
            picture.click(position={"x": (x + 0.5) * scale, "y": (y + 0.5) * scale}, modifiers=keys)
            expect(page.locator("#status")).to_have_text("Saved")
        expect(page.locator("#marks i")).to_have_count(2)
    assert (tmp_path / "points.csv").read_text() == "frame,x,y\n0,40,100\n1,5,6\n1,150,7\n"
