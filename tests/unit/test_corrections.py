from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import TINY, config_with

from milcam.errors import InputError
from milcam.io.images import read_image
from milcam.masks.corrections import Correction, corrected, read_correction, write_correction
from milcam.nets.checkpoints import Checkpoint
from milcam.nets.inference import score_images
from milcam.nets.network import new_network
from milcam.scoring.evaluation import traced
from milcam.stages.relearning import relearn
from milcam.study.corrections import with_corrections
from milcam.study.manifest import Sample
from milcam.study.samples import with_unique_names


@given(st.integers(0, 2**32))
def test_a_mask_obeys_its_corrections_and_nothing_else_changes(tmp_path_factory, seed):
    said, mask = np.random.default_rng(seed).integers(3, size=(2, 9, 7))
    write_correction(path := tmp_path_factory.getbasetemp() / "said.png", Correction(said == 1, said == 2))
    assert np.array_equal(corrected(mask > 0, path), np.choose(said, [mask > 0, True, False]))
    assert np.array_equal(np.asarray(Image.open(path)), np.array([[0] * 4, [255, 0, 0, 180], [0, 255, 0, 180]])[said])


@pytest.mark.parametrize(("mode", "ground"), [("RGBA", (255, 0, 0, 0)), ("RGB", "white"), ("RGB", "black"), ("P", 0)])
def test_only_red_and_green_paint_count(mode, ground, tmp_path):
    picture = Image.new("RGBA" if mode == "P" else mode, (4, 2), ground)
    picture.paste("red", (0, 0, 1, 2))
    picture.paste("lime", (2, 0, 4, 1))
    picture.convert(mode).save(tmp_path / "a.png")
    root, soil = read_correction(tmp_path / "a.png", (2, 4))
    assert (root.tolist(), soil.tolist()) == ([[1, 0, 0, 0]] * 2, [[0, 0, 1, 1], [0] * 4])


def test_a_file_that_is_no_correction_of_this_image_is_named(tmp_path):
    Image.new("RGBA", (4, 2)).save(tmp_path / "small.png")
    Image.new("L", (5, 5)).save(tmp_path / "grey.png")
    (tmp_path / "empty.png").touch()
    for name, message in (("small", "is 4x2"), ("grey", "Paint roots red"), ("empty", "not a colour PNG")):
        with pytest.raises(InputError, match=f"{name}.png.*{message}"):
            read_correction(tmp_path / f"{name}.png", (5, 5))


def test_files_find_their_images_or_the_ambiguity_is_named(tmp_path):
    samples = with_unique_names(
        [Sample(image, Path(image), "") for image in ("A.1.jpg", "b.jpg", "x/c.jpg", "y/c.jpg")]
    )
    (tmp_path / "train").mkdir()
    for name in ("train/a.1.PNG", "y__c.png", "other.png", ".b.png"):
        (tmp_path / name).touch()
    found = [sample.correction and sample.correction.name for sample in with_corrections(samples, tmp_path)]
    assert found == ["a.1.PNG", None, None, "y__c.png"]
    for name in ("c.png", "A.1.png"):
        (tmp_path / name).touch()
    with pytest.raises(InputError, match=r"(?s)corrects the same image.*Rename it x__c.png or y__c.png"):
        with_corrections(samples, tmp_path)


def test_pixels_that_taught_the_model_are_not_scored(tmp_path):
    Image.new("L", (4, 2), 255).save(mask := tmp_path / "mask.png")
    write_correction(tmp_path / "a.png", Correction(np.eye(2, 4, dtype=bool), np.eye(2, 4, 2, dtype=bool)))
    for split, counted in (("train", 4), ("test", 8)):
        truth, visible = traced(Sample("", mask, "", split=split, mask=mask, correction=tmp_path / "a.png"))
        assert truth.sum() == visible.sum() == counted


def test_the_network_follows_corrections_in_other_images(example, tiles, cpu, tmp_path):
    """A blue band is like nothing else that it is shown, so only the corrections can say what it is."""
    images, band = [], np.zeros((128, 160), bool)
    band[60:70, 20:140] = True
    for path in sorted(example.glob("images/*"))[:5]:
        Image.fromarray(np.where(band[..., None], np.uint8([40, 60, 200]), read_image(path))).save(
            marked := tmp_path / f"{path.stem}.png"
        )
        images.append(marked)
    config = config_with(TINY)

    def score_after(said):
        write_correction(tmp_path / "said.png", said)
        samples = [Sample("", path, "", correction=tmp_path / "said.png") for path in images[1:]]
        network, settings = new_network(config.classifier, None, 0), config.unet.but(threshold=0.5)
        relearn(network, tiles, tiles, samples, settings, 0, cpu, Checkpoint(tmp_path / "state"))
        return next(score_images(network, [read_image(images[0])], cpu))[band].mean()

    nothing = np.zeros_like(band)
    assert score_after(Correction(band, nothing)) > score_after(Correction(nothing, band)) + 0.5
