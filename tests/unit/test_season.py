"""Which images a season holds, and what is known of each."""

import os
from pathlib import Path

import pytest
from support import config_with, edit_sheet

from milcam.cli.init import start_study
from milcam.errors import InputError
from milcam.io.files import read_table, write_table
from milcam.predict.places import depths_cm, described
from milcam.settings.loading import load_settings
from milcam.settings.predict import Predict
from milcam.study.loading import load_study
from milcam.study.manifest import Sample
from milcam.study.season import find_images, load_season
from milcam.study.tracings import read_traced_lengths


@pytest.fixture
def files(tmp_path, monkeypatch):
    def make(*names):
        for name in names:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(os.fsencode(name))

    monkeypatch.chdir(tmp_path)
    return make


def found(folder="photos"):
    return [sample.image for sample in find_images(Path(folder))]


def test_an_unusable_image_is_neither_learned_from_nor_measured(study, monkeypatch):
    monkeypatch.chdir(study)
    marks, count = iter(["blurred", "YES", "no", "0", "NA"]), len(list(study.glob("images/*")))
    edit_sheet(study / "samples.tsv", lambda row: row | {"unusable": next(marks, "")})
    config = config_with(samples="samples.tsv", images="images")
    assert len(load_study(config).samples) == len(load_season(config).samples) == count - 2
    assert [sample.unusable for sample in load_season(config).unusable] == ["blurred", "YES"]


def test_each_image_counts_once_whatever_links_lead_to_it(files):
    files("photos/real/a.jpg", "elsewhere/b.jpg", "beside.jpg")
    for link, target in {"again": "real", "real/loop": "..", "up": "..", "0.jpg": "real/a.jpg"}.items():
        Path("photos", link).symlink_to(target)
    Path("photos/linked").symlink_to("../elsewhere")
    assert found() == ["linked/b.jpg", "real/a.jpg"]


def test_thumbnails_bins_and_a_studys_own_pictures_are_passed_over(files):
    files(*(f"photos/{folder}/a.jpg" for folder in ("@eaDir/a.jpg", "#recycle", "$RECYCLE.BIN", ".cache", "results")))
    files(*(f"photos/study/{folder}/a.png" for folder in (".snakemake", "results", "corrections", "audit", "own")))
    assert found() == ["results/a.jpg", "study/own/a.png"]


def test_what_cannot_be_opened_is_listed_so_that_it_fails_by_name(files, monkeypatch):
    files("photos/a.jpg", "photos/locked/b.jpg", os.fsdecode(b"photos/caf\xe9.jpg"))
    for link, target in {"gone.jpg": "nowhere", "disk": "nowhere else", "self": "self"}.items():
        Path("photos", link).symlink_to(target)

    def scandir(folder, real=os.scandir):  # permissions do not bind the superuser, who may be running this
        if Path(folder).name == "locked":
            raise PermissionError
        return real(folder)

    monkeypatch.setattr(os, "scandir", scandir)
    assert found() == ["a.jpg", r"caf\xe9.jpg", "disk", "gone.jpg", "locked", "self"]
    assert "Found 1 images" in (message := start_study(Path("photos"), Path("study")))
    assert "Left out 5" in message


def test_a_folders_images_get_their_rows_of_the_studys_sheet(files):
    files("photos/a.jpg", "photos/b.jpg", "photos/c.jpg")
    rows = [{"image": "photos/a.jpg", "label": "root", "crop": "oat", "mm_per_px": "0,05"}, {"image": "gone.jpg"}]
    write_table(Path("samples.tsv"), [*rows, {"image": "photos/b.jpg"}])
    splits = [{"image": "photos/a.jpg", "split": "train"}, {"image": "photos/b.jpg", "split": "check"}]
    write_table(Path("results/tables/splits.tsv"), splits)
    config = config_with(samples="samples.tsv", images="photos")
    first, *others = described(load_season(config).samples, config.predict, config.summary)
    assert first == {"image": "a.jpg", "crop": "oat", "mm_per_px": "0.05", "depth_cm": None} | {
        "split": "train",
        "label": "root",
    }
    assert [row["split"] for row in others] == ["check", "new"]


def test_a_second_init_is_measured_too_and_the_users_own_sheets_are_named(files):
    files("may/a.jpg", "june/b.jpg")
    write_table(Path("may/plots.csv"), [{"image": "a.jpg", "crop": "oat"}])
    assert 'set `samples: "may/plots.csv"`' in start_study(Path("may"), Path())
    assert "now measures" not in start_study(Path("may"), Path())
    assert "now measures all of samples.tsv" in start_study(Path("june"), Path())
    assert [sample.image for sample in load_season(load_settings()).samples] == ["may/a.jpg", "june/b.jpg"]
    assert "from the vertical" in Path("config/config.yaml").read_text()
    assert len(read_table(Path("samples.tsv"))) == 2


def test_depth_counts_from_the_first_window_and_the_angle_from_the_vertical():
    def depths(*places, **settings):
        samples = [Sample("", Path(), "", details=(("experiment", name), ("window", at))) for name, at in places]
        return depths_cm(samples, Predict(window_pitch_mm=20, **settings))

    assert depths(("a", "0"), ("a", "1"), ("b", "1"), ("b", "top")) == [1, 3, 1, None]
    assert depths(("a", "3"), tube_angle=60) == [2.5]
    assert depths(("a", "0"), ("a", "2"), surface_window=2) == [-3, 1]


def traced(*rows, folder="2019"):
    write_table(Path("traced.tsv"), [dict(zip(("image", "length_px", "tracer"), row, strict=False)) for row in rows])
    return read_traced_lengths(Path("traced.tsv"), find_images(Path(folder)), has_scale=False)


def test_a_tracing_belongs_to_its_own_image_and_to_no_namesake(files):
    files("2019/a.jpg", "2019/b.jpg", "2019/c.jpg", "2019/d.jpg", "2020/a.jpg")
    Path("copy").mkdir()
    Path("copy/d.jpg").write_bytes(Path("2019/d.jpg").read_bytes())
    others = [("2020/a.jpg", 500), ("2021/a.jpg", 500), ("typo.jpg", 1)]
    tracings = traced(("2019/a.jpg", 1), ("B", 2), (r"C:\data\2019\c.jpg", 3), ("copy/d.jpg", 4), *others)
    lengths = {image: list(own.values()) for image, own in tracings.by_tracer.items()}
    assert lengths == {"a.jpg": [1], "b.jpg": [2], "c.jpg": [3], "d.jpg": [4]}
    assert tracings.unmatched == [image for image, _ in others]
    with pytest.raises(InputError, match=r"row 2: several images are called 'a\.jpg'"):
        traced(("a.jpg", 1), folder=".")


def test_a_negative_length_is_refused_and_a_tracer_counts_once(files):
    files("2019/a.jpg")
    with pytest.raises(InputError, match="row 3: length_px is -9999"):
        traced(("a.jpg", 1), ("a.jpg", -9999))
    assert traced(("a", 1, "x"), ("a", 3, "x"), ("a", 9, "y"), ("a", "NA", "z")).by_tracer == {
        "a.jpg": {"x": 2, "y": 9}
    }
