import re

import numpy as np
import pytest
from series import shots_of, straight
from support import planned, run

from milcam.io.files import read_table
from milcam.io.images import encode_png, read_mask
from milcam.masks.corrections import Correction, write_correction

ROOTS = [
    straight((50, 200), (290, 215), [1, 1, 1, 1], hidden_at=1),
    straight((60, 50), (260, 70), [0, 0.5, 1, 1]),
    straight((80, 110), (200, 160), [1, 1, 0, 0]),
]


def stem(window, time):
    return f"{'PLOT' if time == 2 else 'plot'}_T003_L00{window}_2024.06.{1 + 7 * time:02}_101500_00{time + 1}_AB"


def save(study, window, shot):
    for folder, pixels in (("photos", shot.image), ("traced", shot.mask)):
        (study / folder).mkdir(exist_ok=True)
        (study / folder / f"{stem(window, shot.time)}.png").write_bytes(encode_png(pixels))


def table(study, name):
    return read_table(study / f"results/turnover/{name}.tsv")


def column(rows, name, window):
    return [float(row[name]) for row in rows if row["window"] == str(window)]


def test_from_the_users_masks_and_a_new_visit_redoes_only_its_window(study):
    first, second = shots_of(ROOTS), shots_of(ROOTS, seed=1)
    second[1].image = first[1].image
    for window, shot in [*((1, shot) for shot in first[:3]), *((2, shot) for shot in second)]:
        save(study, window, shot)
    (study / f"traced/{stem(2, 3)}.png").unlink()
    config = ["images=photos", "masks=traced", "predict={mm_per_px: 0.1}", "summary={by: [window]}"]
    output = run(study, "turnover", config=config)

    assert "1 of the images could not be aligned" in output and "1 of the images could not be read" in output
    alignment, changes = table(study, "alignment"), table(study, "changes")
    assert [row["aligned"] for row in alignment] == ["True"] * 4 + ["False", "True", "False"]
    corner = np.linalg.solve(first[0].onto_soil, first[2].onto_soil)[:2, 2]
    assert [float(alignment[2][axis]) for axis in "xy"] == pytest.approx(corner, abs=1)
    assert column(changes, "produced_mm", 1) == pytest.approx([10, 10], abs=0.6)
    assert column(changes, "lost_px", 1) == pytest.approx([0, 130], abs=6)
    assert column(changes, "days", 2) == [14] and column(changes, "produced_px", 2) == pytest.approx([201], abs=6)
    assert column(table(study, "traits"), "length_px", 1) == pytest.approx([370, 470, 441], rel=0.04)
    assert [row["window"] for row in table(study, "summary")] == ["1", "2"]
    assert [(row["experiment"], row["intervals"]) for row in table(study, "by_tube")] == [("plot", "3")]
    assert (study / "results/turnover/report.html").read_text().count("data:image/jpeg") == 2
    assert not planned(study, "turnover", config=config)

    save(study, 1, first[3])
    struck = first[3].mask & (np.indices(first[3].mask.shape)[0] < 120)
    write_correction(study / f"corrections/{stem(1, 3)}.png", Correction(np.zeros_like(struck), struck))
    run(study, "turnover", config=config)
    assert "1 windows are new or changed, and 1 were done" in (study / "results/logs/follow_roots/0.log").read_text()
    assert column(table(study, "changes"), "lost_px", 1) == pytest.approx([0, 130, 201], abs=6)
    assert np.array_equal(
        read_mask(study / f"results/turnover/masks/{stem(1, 3)}.png", struck.shape), first[3].mask & ~struck
    )
    assert sorted(column(table(study, "roots"), "sightings", 1)) == [2, 2, 4]


def test_from_a_model_it_shares_the_masks_of_predict(trained, study):
    for shot in shots_of(ROOTS):
        save(study, 1, shot)
    (study / f"photos/{stem(2, 0)}.png").write_bytes(b"no picture")
    run(study, "turnover", config=["images=photos", f"model={trained / 'results/model'}"])

    changes, (failure,) = table(study, "changes"), table(study, "failures")
    assert sum(column(changes, "produced_px", 1)) == pytest.approx(201, rel=0.2)
    assert column(changes, "lost_px", 1) == pytest.approx([0, 130, 0], abs=25)
    assert re.search("not a readable image", failure["error"])
    assert (study / "results/stages/predict/results-0.zip").exists() and not (study / "results/model").exists()
