import json
import os
import shutil
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from PIL import Image
from support import masks_of, planned, run

import milcam
from milcam.io.files import read_table, write_table
from milcam.io.images import decode_png
from milcam.scoring.scores import Counts

FIRST = "example_T001_L002_2026.06.15_120000_001_EX"


@pytest.fixture
def season(example, trained, tmp_path):
    """A study folder with only a copied model, and a folder whose name Snakemake would read as a number."""
    shutil.copytree(trained / "results/model", tmp_path / "model")
    (tmp_path / "2026_06/tube 1").mkdir(parents=True)
    for image in (example / "images").glob("*_T001_*"):
        shutil.copy(image, tmp_path / "2026_06/tube 1")
    return tmp_path


def predict(season, *config, **options):
    return run(season, "predict", config=["model=model", "images=2026_06", *config], **options)


def table(season, name):
    return read_table(season / f"results/predict/{name}.tsv")


def test_a_folder_becomes_traits_and_a_new_visit_redoes_nothing(season, example):
    (season / "2026_06/._hidden.jpg").write_text("resource fork")
    (season / "2026_06/Thumbs.db").write_text("thumbnails")
    (season / "2026_06/broken [é].JPG").write_text("not a picture")
    (season / "2026_06/gone.jpg").symlink_to("nowhere")
    (season / os.fsdecode(b"2026_06/caf\xe9.jpg")).write_text("not a picture")
    assert "3 of the images could not be read" in predict(season)
    assert [row["image"] for row in table(season, "failures")] == ["broken [é].JPG", r"caf\xe9.jpg", "gone.jpg"]
    assert "predict_images" in planned(season, "predict", config=["model=model", "images=2026_06"])
    traits = table(season, "traits")
    assert [(row["tube"], row["window"], row["date"]) for row in traits] == [
        ("1", str(n), "2026-06-15") for n in (1, 2, 3, 4)
    ]
    assert traits[0]["length_mm"] == ""
    assert (specks := float(traits[0]["length_px"])) < 20, "it holds no root"
    true_length = milcam.measure(np.asarray(Image.open(example / f"masks/{FIRST}.png")))["length_px"]
    assert float(traits[1]["length_px"]) == pytest.approx(true_length, rel=0.15)
    assert (
        len(masks_of(season, "results/predict/masks")) == len(list(season.glob("results/predict/overlays/*.jpg"))) == 4
    )
    assert all((season / "results/predict" / row["image"]).exists() for row in table(season, "review"))

    for failed in season.glob("2026_06/[bcg]*"):
        failed.unlink()
    season = shutil.move(season, season.with_name(f"{season.name} moved"))
    Image.open(example / f"images/{FIRST}.jpg").save(season / "2026_06/example_T001_L001_29.06.26_120000_002_EX.png")
    Image.new("RGB", (160, 128), "white").save(season / "2026_06/glare.jpg")
    kept, lost = (season / f"results/predict/masks/{name}.png" for name in (FIRST, "of an image that is gone"))
    written = kept.stat().st_mtime_ns
    lost.touch()
    output = predict(season, "predict={mm_per_px: 0.1, window_pitch_mm: 20, tube_angle: 60}")
    assert "1 images are new, and 4 were done before" in output
    assert "could not be read" not in output
    assert "overexposed or dark: 1 image (glare.jpg)" in output
    assert (kept.stat().st_mtime_ns, lost.exists()) == (written, False)
    grown = table(season, "by_depth")[1]
    assert (grown["date"], grown["days_since_last"], grown["depth_cm"]) == ("2026-06-29", "14", "0.5")
    assert float(grown["change_mm"]) == pytest.approx(0.1 * (float(traits[1]["length_px"]) - specks), rel=1e-4)
    (summary,) = table(season, "summary")
    assert (summary["images"], summary["windows"], summary["tubes"]) == ("5", "4", "1")
    assert float(summary["length_px"]) == pytest.approx(
        sum(float(row["length_px"]) for row in table(season, "traits")), rel=1e-4
    )

    overlays = {path: path.read_bytes() for path in season.glob("results/predict/overlays/*")}
    for folder in ("stages/predict/store", "predict/overlays"):
        shutil.rmtree(season / "results" / folder)
    assert "are new" not in predict(season, "predict={mm_per_px: 0.1}", "summary={by: [Date]}")
    assert [row["images"] for row in table(season, "summary")] == ["4", "1"]
    assert all(path.read_bytes() == content for path, content in overlays.items())


def test_a_sheet_with_exclusions_tracings_and_exports(season):
    images = sorted(str(path.relative_to(season)) for path in season.glob("2026_06/*/*"))
    write_table(season / "sheet.tsv", [{"image": image, "mm_per_px": "0,1", "note": "=cmd"} for image in images])
    write_table(
        season / "traced.tsv", [{"image": image, "length_mm": n % 2 * 10 + n} for n, image in enumerate(images)]
    )
    tape = np.zeros((128, 160), np.uint8)
    tape[:64] = 255
    Image.fromarray(tape).save(season / "tape.png")
    write_table(season / "tubes.tsv", [{"tube": "001", "exclude": "tape.png"}])
    sheets = ["images=sheet.tsv", "exclusions=tubes.tsv", "traced_lengths=traced.tsv"]
    predict(season, *sheets, "predict={exports: [rhizovision, rootpainter, rsml]}", "summary={by: note}")

    folder, traits = season / "results/predict", table(season, "traits")
    assert {table(season, name)[0]["note"] for name in ("summary", "by_depth", "compared_lengths")} == {"'=cmd"}
    mask = np.asarray(Image.open(folder / f"masks/{FIRST}.png"))
    assert mask[64:].any()
    assert not mask[:64].any()
    assert (traits[1]["visible_area_px2"], traits[1]["note"]) == (str(64 * 160), "'=cmd")
    assert np.array_equal(np.asarray(Image.open(folder / f"rhizovision/{FIRST}.png")), 255 - mask)
    painted = np.asarray(Image.open(folder / f"rootpainter/{FIRST}.png"))
    assert np.array_equal(painted, (mask > 0)[..., None] * [0, 255, 255, 178])
    roots = ElementTree.parse(folder / f"rsml/{FIRST}.rsml").iter("polyline")
    lines = [np.array([[float(point.get(axis)) for axis in "xy"] for point in root]) for root in roots]
    length = sum(np.linalg.norm(np.diff(line, axis=0), axis=1).sum() for line in lines)
    assert length == pytest.approx(float(traits[1]["length_px"]), rel=0.02)
    ours = [float(row["length_mm"]) for row in traits]
    assert float(table(season, "agreement")[0]["r2"]) == pytest.approx(
        np.corrcoef(ours, [0, 11, 2, 13])[0, 1] ** 2, rel=1e-4
    )


def test_a_rerun_that_failed_is_taken_up_again(season):
    predict(season)
    (season / "results/stages/predict/records-0.json").unlink()  # as Snakemake does to a failed job's
    assert "write_prediction" in planned(season, "predict", config=["model=model", "images=2026_06"])


def test_predict_never_retrains(trained):
    rules = planned(trained, "predict", config=["images=images", "unet={rounds: [1]}"])
    assert rules == {"predict_images", "write_prediction", "predict"}


def test_it_fails_only_if_no_image_can_be_read(season):
    for image in season.glob("2026_06/*/*"):
        image.write_text("")
    output = predict(season, succeeds=False)
    assert "No image could be read" in output
    assert "Traceback" not in output


def test_the_api_gives_exactly_the_masks_of_the_training_run(trained):
    model = milcam.load_model(trained / "results/model", device="cpu")
    for path in (trained / "images").iterdir():
        delivered = np.asarray(Image.open(trained / f"results/masks/{path.stem}.png")) > 0
        assert np.array_equal(model.segment(milcam.read_image(path)), delivered)
    assert model.segment(np.zeros((1, 3, 3), np.uint8)).shape == (1, 3)
    with pytest.raises(ValueError, match="x 3 of uint8"):
        model.segment(np.zeros((9, 9)))


def test_a_damaged_or_newer_model_is_refused(season):
    description = json.loads((season / "model/model.json").read_text())
    (season / "model/cpu.onnx").write_bytes(b"cut short")
    with pytest.raises(milcam.InputError, match="damaged"):
        milcam.load_model(season / "model")
    (season / "model/model.json").write_text(json.dumps(description | {"format_version": 99}))
    with pytest.raises(milcam.InputError, match="Upgrade milcam"):
        milcam.load_model(season / "model")
    assert "not a milcam model" in predict(season, "model=gone", succeeds=False)


def test_every_way_of_saving_a_picture_gives_its_mask(season, example):
    photo, folder = Image.open(example / f"images/{FIRST}.jpg"), season / "forms"
    (folder / "nested [1]").mkdir(parents=True)
    upright, grey, few_colours = Image.Exif(), photo.convert("L"), photo.quantize(255)
    upright[0x0112] = 6
    photo.save(folder / "plain.png")
    photo.save(folder / "lzw.TIF", compression="tiff_lzw")
    photo.save(folder / "deflate.tiff", compression="tiff_adobe_deflate")
    photo.save(folder / "nested [1]/é v1.2.bmp")
    photo.convert("RGBA").save(folder / "rgba.png")
    photo.rotate(90, expand=True).save(folder / "turned.png", exif=upright)
    cv2.imwrite(folder / "deep.tif", np.asarray(photo)[..., ::-1].astype(np.uint16) * 257)
    grey.save(folder / "grey.png")
    Image.fromarray(np.asarray(grey).astype(np.uint16) * 257).save(folder / "deep grey.tif")
    few_colours.save(folder / "palette.png")
    few_colours.convert("RGB").save(folder / "palette as rgb.png")
    photo.crop((0, 0, 7, 3)).save(folder / "tiny.png")
    (folder / ".DS_Store").write_text("finder")
    predict(season, "images=forms")
    masks = {name.removesuffix(".png"): mask for name, mask in masks_of(season, "results/predict/masks").items()}
    assert decode_png(masks["plain"]).any()
    assert {masks[name] for name in ("lzw", "deflate", "é v1.2", "rgba", "turned", "deep")} == {masks["plain"]}
    assert (masks["deep grey"], masks["palette"]) == (masks["grey"], masks["palette as rgb"])
    assert decode_png(masks["tiny"]).shape == (3, 7)
    assert not table(season, "failures")


def test_a_root_is_found_in_a_scan_of_a_hundred_megapixels(trained, example):
    model, photo = milcam.load_model(trained / "results/model"), milcam.read_image(example / f"images/{FIRST}.jpg")
    scan, place = (
        np.empty((10_000, 10_000, 3), np.uint8),
        np.s_[7616:7744, 5040:5200],
    )  # across a corner of the CRF's blocks
    scan[:] = np.median(photo, axis=(0, 1))
    scan[place] = photo
    mask = model.segment(scan)
    assert Counts.of(mask[place], model.segment(photo)).metrics()["f1"] > 0.85
    assert mask.sum() < 1.2 * mask[place].sum()
