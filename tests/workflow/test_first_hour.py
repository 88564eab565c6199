"""A newcomer's way, from an installed wheel outside the checkout: labels, a model, a correction and an audit."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from browser import chromium, drag, press, ready, selected, tabs_of, with_mask
from playwright.sync_api import expect
from support import ROOT, TINY, job_counts

import milcam
from milcam.io.files import read_table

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
def page_of(installed, study, *arguments):
    """Yield the open page. The server is then killed outright."""
    with chromium() as browser, tabs_of(browser) as opened, installed(study, *arguments, "--no-browser") as server:
        try:
            yield opened(re.search(r"http://127\.0\.0\.1:\S+", server.stdout.readline())[0])
        finally:
            server.kill()


def run_from(page, button):
    page.get_by_role("button", name=button).click()
    expect(page.locator("#run progress")).to_be_visible()
    expect(page.locator("#run progress")).to_be_hidden(timeout=900_000)
    expect(page.locator("#run")).to_contain_text("Finished")


def test_run_finds_the_packaged_recipes_and_profile(installed, study):
    arguments = "--dry-run", "--configfile", "config/paper.yaml", "--config", "samples=samples.tsv"
    assert "site/milcam/packaged/slurm" in finished(installed(study, "run", "--profile", "slurm", "--list-rules"))
    output = finished(installed(study.parent, "run", "unet", "-d", "study", *arguments))
    assert "train_unet" in output
    assert "fetch_weights" not in output


def test_from_a_folder_through_labels_corrections_and_an_audit_to_the_summary(installed, example, tmp_path):
    photos = shutil.copytree(example / "images", tmp_path / "my photos")
    truth = {os.path.basename(row["image"]): row for row in read_table(example / "samples.tsv")}
    shutil.copy(next(photos.iterdir()), photos / AWKWARD)
    finished(installed(tmp_path, "init", "my photos", "-d", "study"))
    study = tmp_path / "study"

    with page_of(installed, study, "label") as page:
        given = {}
        for _ in range(28):
            name = selected(ready(page))
            given[name] = truth[name]["label"] if name in truth else "skip"
            page.keyboard.press({"root": "r", "soil": "s", "skip": "k"}[given[name]])
        press(page)
    saved = {os.path.basename(row["image"]): row["label"] for row in read_table(study / "samples.tsv") if row["label"]}
    assert saved == given
    assert given[AWKWARD] == "skip"

    finished(installed(study, "run", "--configfile", TINY, "--cores", "2"))
    model = milcam.load_model(study / "results/model")
    found = np.stack([model.segment(milcam.read_image(photos / name)) for name in truth])
    true = np.stack([milcam.read_image(example / row["mask"])[..., 0] > 0 for row in truth.values()])
    assert 2 * (found & true).sum() / (found.sum() + true.sum()) > 0.7

    with page_of(installed, study, "review") as page:
        page.get_by_label("Show").select_option("teaching")
        expect(page.locator("#position")).not_to_contain_text("of 33")
        stem = os.path.splitext(selected(with_mask(page)))[0]
        page.keyboard.press("r")
        drag(page, [(20, 10), (60, 12)])
        press(page)
        weights, shown = (study / "results/model/weights.safetensors").read_bytes(), []
        page.on("request", lambda request: shown.append(request.url) if "/mask/" in request.url else None)
        run_from(page, "Relearn")
        assert shown
        page.get_by_role("link", name="Label images").click()
        expect(page.locator("#agreement")).to_contain_text("held-out labels")
        ready(page).keyboard.press("m")
        expect(page.locator("figure.selected img")).to_have_count(2)
    jobs = job_counts((study / "results/logs/page/all.log").read_text())
    assert "relearn" in jobs
    assert "train_unet" not in jobs
    assert (study / "results/model/weights.safetensors").read_bytes() != weights
    assert milcam.read_image(study / f"results/masks/{stem}.png")[11, 20:60].all()

    finished(installed(study, "run", "predict"))
    with page_of(installed, study, "audit", "--config", "audit={size: 10}") as page:
        for number in range(10):
            expect(page.locator("#position")).to_have_text(f"{number + 1} of 10")
            press(with_mask(page), "Enter")
        expect(page.locator("#intervals svg")).to_contain_text("10 answers")
        run_from(page, "Write summary.tsv")
        (row,) = read_table(study / "results/predict/summary.tsv")
        low, total, high = (float(row[f"audited_length_px{ending}"]) for ending in ("_low", "", "_high"))
        assert low <= total < high
        assert total == pytest.approx(float(row["length_px"]), rel=0.1)  # the masks were confirmed as they were
        expect(page.locator("#intervals")).to_contain_text(f"{float(f'{total:.3g}'):,.0f} px")
