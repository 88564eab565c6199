"""Correcting and auditing in Chromium, on masks whose faults are known."""

import base64
import shutil
import subprocess

import numpy as np
import pytest
from browser import drag, on_screen, press, ready, running, serving, with_mask
from playwright.sync_api import expect
from series import shots_of, soil, straight

from milcam.audit.units import TRACED, UNITS, Unit, save_units
from milcam.cli.init import start_study
from milcam.cli.run import snakemake_command
from milcam.io.archives import write_archive
from milcam.io.boxes import Box
from milcam.io.files import read_table, write_json
from milcam.io.images import decode_png, encode_png, read_mask
from milcam.masks.corrections import Correction, read_correction, write_correction
from milcam.traits.measure import measure

SHAPE = (128, 160)
ROOT, MISSED, FALSE = np.zeros((3, *SHAPE), bool)
ROOT[20:27, 10:150] = MISSED[70:79, 10:150] = FALSE[100:110, 30:40] = True
NAMES = [f"a_T1_L{window}_2026.06.{day}" for window in range(1, 7) for day in (10, 20)]


@pytest.fixture
def study(tmp_path):
    """Every image is the same, and so is its mask."""
    for folder in ("photos", "results/masks"):
        (tmp_path / folder).mkdir(parents=True)
    for name in NAMES:
        (tmp_path / f"photos/{name}.png").write_bytes(encode_png(np.dstack([np.uint8(90 + 80 * (ROOT | MISSED))] * 3)))
        (tmp_path / f"results/masks/{name}.png").write_bytes(encode_png(ROOT | FALSE))
    start_study(tmp_path / "photos", tmp_path)
    return tmp_path


def put_right(page):
    page.mouse.click(*on_screen(with_mask(page), 35, 105))
    drag(page, [(14, 72), (80, 76), (145, 73)])


def layer(page):
    """What the page has drawn over the picture."""
    address = with_mask(page).locator("#overlay").evaluate("canvas => canvas.toDataURL()")
    return decode_png(base64.b64decode(address.partition(",")[2])).astype(int)


def looks_like(page, earlier):
    return (np.abs(layer(page) - earlier)[..., 3] > 15).mean() < 0.0005


def overlap(mask, other):
    return (mask & other).sum() / (mask | other).sum()


def test_gestures_become_a_correction_and_are_undone_one_by_one(study, opened):
    file = study / f"corrections/{NAMES[0]}.png"
    with serving(study, "review") as address:
        page = with_mask(opened(f"{address}?name={NAMES[0]}"))
        untouched = layer(page)
        put_right(page)
        press(page)
        assert overlap(read_correction(file, SHAPE).applied_to(ROOT | FALSE), ROOT | MISSED) > 0.95
        fixed = file.read_bytes()

        page.keyboard.press("z")
        page.keyboard.press("s")
        drag(page, [(80, 60), (80, 90)])
        press(page, "e")
        page.mouse.click(*on_screen(page, 80, 88))
        press(page, "Escape")
        marks = read_correction(file, SHAPE)
        assert marks.soil[60:84, 80].all()
        assert not (marks.root[74, 80] or marks.soil[88, 80] or marks.soil[74, 85])
        patched = layer(page)
        page.reload()
        assert looks_like(page, patched)
        assert not looks_like(page, untouched)

        press(page, "u", "u", status="Undone")
        assert file.read_bytes() == fixed
        press(page, "u", "u", status="Undone")
        assert not file.exists()
        assert looks_like(page, untouched)
        page.mouse.click(*on_screen(page, 80, 50))
        press(page, status="No piece there")


def test_two_tabs_keep_each_others_strokes_and_rootpainters(study, opened):
    file = study / f"corrections/train/{NAMES[0]}.png"
    write_correction(file, Correction(MISSED, FALSE))
    with serving(study, "review") as address:
        first, second = (with_mask(opened(f"{address}?name={NAMES[0]}")) for _ in range(2))
        second.route("**/state?*", lambda route: None)  # it does not hear of the first tab's stroke in time
        first.mouse.click(*on_screen(first, 80, 23))
        press(first)
        second.keyboard.press("r")
        second.mouse.click(*on_screen(second, 80, 23))
        press(second, status="changed in another tab")
    assert np.array_equal(read_correction(file, SHAPE).applied_to(ROOT | FALSE), MISSED)


def test_erasing_a_correction_shows_the_models_own_mask_again(study, opened):
    with serving(study, "review") as address:
        untouched = layer(opened(f"{address}?name={NAMES[0]}"))
    write_correction(study / f"corrections/{NAMES[0]}.png", Correction(np.zeros_like(FALSE), FALSE))
    write_archive(study / "results/stages/crf/main/masks-0.zip", [(NAMES[0], encode_png(ROOT | FALSE))])
    shutil.rmtree(study / "results/masks")
    (study / "results/masks").mkdir()
    (study / f"results/masks/{NAMES[0]}.png").write_bytes(encode_png(ROOT))  # as a run delivers it
    with serving(study, "review") as address:
        page = with_mask(opened(f"{address}?name={NAMES[0]}"))
        for key in "e]]]]]]":
            page.keyboard.press(key)
        page.mouse.click(*on_screen(page, 35, 105))
        press(page)
        assert looks_like(page, untouched)
    assert not list((study / "corrections").glob("*.png"))


def test_after_turnover_the_next_visit_shows_the_same_soil_in_the_same_place(tmp_path, opened):
    shots = shots_of([straight((50, 200), (290, 215), [1, 1, 1]), straight((60, 50), (260, 70), [0, 1, 1])])
    shots[1].image = soil(seed=1)[: len(shots[1].image), : shots[1].image.shape[1]]  # it cannot be aligned
    for folder, layer_of in (("photos", lambda shot: shot.image), ("traced", lambda shot: shot.mask)):
        (tmp_path / folder).mkdir()
        for day, shot in enumerate(shots, start=10):
            (tmp_path / f"{folder}/a_T1_L1_2026.06.{day}.png").write_bytes(encode_png(layer_of(shot)))
    command = snakemake_command(["turnover", "--config", "images=photos", "masks=traced"])
    subprocess.run(command, cwd=tmp_path, check=True)
    with serving(tmp_path, "review") as address:
        page = with_mask(opened(f"{address}?name=06.10"))
        expect(page.locator("#run button")).to_have_text("Measure with the corrections")
        page.keyboard.press("z")
        place = on_screen(page, 150, 100)
        for day, state in ((11, "not aligned"), (12, "aligned")):
            ready(page).keyboard.press("ArrowDown")
            expect(page.locator("#caption")).to_contain_text(f"2026-06-{day}")
            expect(page.locator("#aligned")).to_have_text(state)
        moved = (np.linalg.solve(shots[2].onto_soil, shots[0].onto_soil) @ (150, 100, 1))[:2]
        assert np.hypot(*(moved - (150, 100))) > 4
        assert on_screen(page, *moved) == pytest.approx(place, abs=4)  # a pixel of the image

        page.keyboard.press("Escape")
        page.mouse.click(*on_screen(with_mask(page), *np.argwhere(shots[2].mask)[0, ::-1].tolist()))
        press(page)
    left = read_correction(tmp_path / "corrections/a_T1_L1_2026.06.12.png", shots[2].mask.shape).applied_to(
        shots[2].mask
    )
    assert np.array_equal(left, shots[2].mask & (np.indices(left.shape)[0] > 130))


@pytest.fixture
def predicted(study):
    (study / "results/predict").mkdir()
    (study / "results/masks").rename(study / "results/predict/masks")
    (study / "results/predict/traits.tsv").touch()
    own, whole = measure(ROOT | FALSE)["length_px"], Box(0, 0, 160, 128)
    save_units([Unit(n, n, f"photos/{n}.png", 1, None, whole, own, None, ()) for n in NAMES], study / UNITS)
    return study


def test_a_kill_loses_no_stroke_and_no_confirmed_mask(predicted, opened):
    with running(predicted, "audit", "--config", "audit={size: 5}") as (address, server):
        audit, review = opened(address), opened(f"{address}?tab=review&name={NAMES[0]}")
        put_right(audit)
        press(audit, "Enter")
        audit.mouse.click(*on_screen(with_mask(audit), 35, 105))
        review.mouse.click(*on_screen(with_mask(review), 80, 23))
        for page in (audit, review):
            press(page)
        drawn = layer(audit)
        drag(review, [(14, 72), (145, 73)])  # this one may be on its way
        server.kill()
        expect(review.locator("#status")).to_contain_text("milcam has stopped")
    assert read_correction(predicted / f"corrections/{NAMES[0]}.png", SHAPE).soil[ROOT].all()
    (answer,) = (predicted / "audit/answers").glob("*.png")
    assert overlap(read_mask(answer, SHAPE), ROOT | MISSED) > 0.95
    with serving(predicted, "audit") as address:
        page = opened(address)
        expect(page.locator("#position")).to_have_text("2 of 5")
        assert looks_like(page, drawn)


def test_a_tab_cannot_confirm_a_mask_that_another_has_changed(predicted, opened):
    with serving(predicted, "audit") as address:
        first, second = (with_mask(opened(address)) for _ in range(2))
        second.route("**/state?*", lambda route: None)  # it does not hear of the first tab's stroke in time
        first.mouse.click(*on_screen(first, 35, 105))
        press(first)
        press(second, "Enter", status="changed in another tab")
    assert not list(predicted.glob("audit/answers/*.png"))


def test_traced_lengths_count_as_answers(predicted, opened):
    write_json(predicted / TRACED, ["length_px", dict.fromkeys(NAMES, 500)])
    with serving(predicted, "audit") as address:
        page = opened(address)
        expect(page.locator("#counts")).to_contain_text("12 traced0 to do")
        expect(page.locator("#intervals")).to_contain_text("6,000 px")


def test_an_audit_bounds_the_total_and_can_be_enlarged(predicted, opened):
    study = predicted
    with serving(study, "review") as address:
        page = opened(address)
        page.get_by_role("link", name="Audit").click()
        expect(page.locator("#empty")).to_contain_text("No sample")
        page.get_by_label("How many more").fill("9")
        page.get_by_role("button", name="Draw").click()
        for _ in range(9):
            put_right(ready(page))
            press(page, "Enter")
        expect(page.locator("#intervals svg")).to_contain_text("9 answers")
        answers = [read_mask(path, SHAPE) for path in (study / "audit/answers").glob("*.png")]
        assert [overlap(mask, ROOT | MISSED) > 0.95 for mask in answers] == [True] * 9
        expect(page.locator("#intervals")).to_contain_text(
            f"{round(12 * measure(answers[0])['length_px'], -1):,.0f} px"
        )
        press(page, "u", status="Undone")
        expect(page.locator("#counts")).to_contain_text("8 confirmed")
        page.get_by_role("button", name="Draw").click()
        expect(page.locator("#position")).to_have_text("9 of 12")
        press(page, "x")
    assert [row["unusable"] for row in read_table(study / "samples.tsv")].count("yes") == 1
    assert not list(study.glob("corrections/*.png"))
