import shutil

import nibabel
import numpy as np
import pytest
from numpy.random import default_rng
from PIL import Image
from support import PAPER, planned, run

from milcam import load_model, read_image
from milcam.io.files import read_table, write_table

SHEET = ["sequences=sequences.tsv"]
AFFINE = np.array([[0, 2, 0, 5], [-1, 0, 0, 6], [0, 0, 3, 7], [0, 0, 0, 1.0]])


def ball_and_twin():
    """A ball that drifts, and, far from it in the last frames, a twin that nobody points at."""
    frame, y, x = np.indices((20, 64, 80))
    ball = (np.hypot(y - 30, x - 22 - frame) < 14) & (frame < 15)
    twin = (np.hypot(y - 50, x - 68) < 8) & (frame > 16)
    rng = default_rng(0)
    points = [
        {"frame": index, "x": 22 + index + rng.integers(-9, 10), "y": 30 + rng.integers(-9, 10)}
        for index in range(15)
        if index not in (6, 7)
    ]
    return 60 + 120 * (ball | twin) + rng.normal(0, 4, ball.shape), ball, points


@pytest.fixture(scope="module")
def sequences(tmp_path_factory):
    folder, (levels, truth, points) = tmp_path_factory.mktemp("sequences"), ball_and_twin()
    for name, stack in (("frames", levels), ("truth", truth * 1)):
        (folder / name).mkdir()
        for index, frame in enumerate(stack):
            Image.fromarray(frame.astype(np.uint8)).save(folder / name / f"t{index}.png")
    nibabel.Nifti1Image(np.moveaxis(levels * 10 - 1000, 0, 2), AFFINE).to_filename(folder / "scan.nii.gz")
    write_table(folder / "points.tsv", points)
    rows = [("time lapse (1)", "frames", "points.tsv", "truth"), ("scan", "scan.nii.gz", "points.tsv", "")]
    write_table(
        folder / "sequences.tsv", (dict(zip(("name", "frames", "points", "truth"), row, strict=True)) for row in rows)
    )
    return folder


@pytest.fixture(scope="module")
def tracked(sequences, tmp_path_factory):
    folder = shutil.copytree(sequences, tmp_path_factory.mktemp("tracked") / "study")
    run(folder, "track", config=SHEET)
    return folder


def f1(found, truth):
    return 2 * (found & truth).sum() / (found.sum() + truth.sum())


def test_both_kinds_of_sequence_get_masks_in_their_own_geometry(tracked):
    truth, results = ball_and_twin()[1], tracked / "results/track"
    masks = np.stack([read_image(results / f"time lapse (1)/masks/t{index}.png")[..., 0] > 0 for index in range(20)])
    volume = nibabel.load(results / "scan/mask.nii.gz")
    assert np.array_equal(volume.affine, AFFINE)
    for found in (masks, np.moveaxis(volume.get_fdata(), 2, 0) > 0):
        assert f1(found, truth) > 0.9
        assert f1(found[6:8], truth[6:8]) > 0.9, "frames with no point are reached by paths"
        assert not found[17:].any(), "no path leads to the twin"
    reported = next(row for row in read_table(results / "scores.tsv") if row["stage"] == "edges")
    assert float(reported["f1"]) == pytest.approx(f1(masks, truth), abs=1e-5)
    assert [int(row["area_px"]) for row in read_table(results / "areas.tsv")[:20]] == masks.sum(axis=(1, 2)).tolist()
    assert (results / "report.html").read_text().count("data:image/webp") == 2


def test_a_change_reruns_only_what_it_touches(tracked, tmp_path):
    changed = planned(tracked, "track", config=[*SHEET, "tracking={edges: {iterations: 1}}"])
    assert changed == {"deliver_sequence", "write_tracking", "track"}
    study = shutil.copytree(tracked, tmp_path / "study")
    write_table(study / "points.tsv", [*ball_and_twin()[2], {"frame": 20, "x": 1, "y": 1}])
    output = run(study, "track", config=SHEET, succeeds=False)
    assert "points.tsv, row 15: there is no frame 20" in output
    assert "describe_superpixels" not in output


def test_tracked_masks_train_a_model(tracked, tmp_path):
    study = shutil.copytree(tracked, tmp_path / "study")
    run(study, "results/model/model.json", config=["samples=results/track/scan/samples.tsv", "supervision=masks"])
    found = load_model(study / "results/model").segment(read_image(study / "frames/t3.png"))
    assert f1(found, ball_and_twin()[1][3]) > 0.8


def test_the_papers_recipe_tracks_the_ball(sequences, tmp_path):
    study = shutil.copytree(sequences, tmp_path / "study")
    write_table(study / "sequences.tsv", read_table(study / "sequences.tsv")[:1])
    run(study, "results/track/scores.tsv", config=SHEET, files=PAPER)
    assert float(read_table(study / "results/track/scores.tsv")[-1]["f1"]) > 0.7
