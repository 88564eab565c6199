"""These call the library directly, and need no download, pydensecrf or Snakemake."""

import numpy as np
import pytest
import torch
from support import PAPER, TINY, config_with

from milcam.io.images import read_image, read_mask, rescale, resize
from milcam.nets.checkpoints import Checkpoint
from milcam.nets.device import choose_device
from milcam.nets.inference import score_images
from milcam.nets.network import new_network
from milcam.nets.sight import Sight
from milcam.scoring.scores import Counts
from milcam.stages.bags import sample_bags
from milcam.stages.classifier import train_classifier
from milcam.stages.features import bag_candidates
from milcam.stages.milcam import fit_milcam
from milcam.stages.pseudo_labels import write_pseudo_labels
from milcam.stages.student import train_student
from milcam.stages.unet import train_unet

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
# The CPU cases keep these tests working where there is no GPU.
DEVICES = [pytest.param("cuda", marks=needs_gpu), "cpu"]


def train_all_stages(config, tiles, device, folder):
    rng = np.random.default_rng(0)
    network, _ = train_classifier(tiles, None, config.classifier, 0, device, Checkpoint(folder / "a"))
    sight = Sight(network, config.features, None, device)
    candidates = bag_candidates(sight, tiles, tiles.for_classifier, config.features, 0, device)
    model, _ = fit_milcam(sample_bags(candidates, 1, rng), config.milcam, rng)
    write_pseudo_labels(sight, model, tiles, config.pseudo_labels, device, folder / "labels")
    if config.unet.start == "fresh":
        network = new_network(config.classifier, None, 0)
    return network, train_unet(
        network, tiles, folder / "labels", config.unet, "labels", 0, device, Checkpoint(folder / "b")
    )


@needs_gpu
def test_auto_takes_the_gpu_with_mixed_precision():
    device = choose_device("auto")
    assert device.is_gpu
    assert device.precision in (torch.bfloat16, torch.float16)


@needs_gpu
@pytest.mark.parametrize("files", [(TINY,), PAPER])
def test_gpu_scores_agree_with_the_cpus(files, cpu):
    network = new_network(config_with(*files).classifier, None, 0)
    image = np.random.default_rng(0).integers(0, 256, (1700, 300, 3), np.uint8)
    (expected,), (found,) = (list(score_images(network, [image], device)) for device in (cpu, choose_device("cuda")))
    np.testing.assert_allclose(found, expected, atol=0.1)


@pytest.mark.parametrize("request_", DEVICES)
def test_the_default_recipe_learns(request_, tiles, example, tmp_path):
    device, counts = choose_device(request_), Counts()
    teacher, _ = train_all_stages(config := config_with(TINY), tiles, device, tmp_path)
    network, _ = train_student(teacher, tiles, tiles, config.unet.student, 0, device, Checkpoint(tmp_path / "c"))
    for path in (example / "images").iterdir():
        image = read_image(path)
        (logits,) = score_images(network, [rescale(image, tiles.site.scale)], device)
        counts += Counts.of(resize(logits, image.shape) > 0, read_mask(example / f"masks/{path.stem}.png", image.shape))
    assert counts.metrics()["f1"] > 0.55  # with no relabelling and no fitted threshold


@pytest.mark.parametrize("request_", DEVICES)
def test_the_paper_recipe_trains_in_mixed_precision(request_, tiles, tmp_path):
    config, device = config_with(*PAPER), choose_device(request_)
    network, curve = train_all_stages(config, tiles, device, tmp_path)
    assert np.isfinite([point["loss"] for point in curve]).all()
    assert not torch.equal(network.pixel_head.weight.cpu(), new_network(config.classifier, None, 0).pixel_head.weight)
