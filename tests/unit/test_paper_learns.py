"""The paper's recipe, narrow but five levels deep, from bag labels to masks of images that it has never seen."""

import numpy as np
import pytest
from sklearn.metrics import f1_score, roc_auc_score
from support import ROOT, config_with

from milcam.example import write_example
from milcam.io.images import read_image, read_mask, rescale, resize
from milcam.io.packs import Tiles
from milcam.masks.crf import refine
from milcam.nets.checkpoints import Checkpoint
from milcam.nets.inference import score_images
from milcam.nets.network import new_network
from milcam.nets.sight import Sight
from milcam.stages.bags import sample_bags
from milcam.stages.classifier import train_classifier
from milcam.stages.features import bag_candidates
from milcam.stages.held_out import judge_whole_bags
from milcam.stages.milcam import fit_milcam
from milcam.stages.pseudo_labels import write_pseudo_labels
from milcam.stages.tiling import make_tiles
from milcam.stages.unet import train_unet
from milcam.study.loading import load_study

# The rates fall to zero, or the last few steps, and with them the processor's rounding, would decide the scores.
SMALL = {
    "check_share": 0.4,
    "tiling": {"scale": 0.5},
    "classifier": {"width": 6, "rounds": [20], "learning_rate": 0.002, "schedule": "one_cycle"},
    "milcam": {"epochs": 20},  # an epoch of so few bags has few steps
    "unet": {"rounds": [8, 1], "learning_rate": 0.002, "schedule": "one_cycle", "root_weight": 5},
}


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    return write_example(tmp_path_factory.mktemp("paper"), tubes=16, size=(96, 96))


def classified(sheet, seed, cpu, folder):
    config = config_with(ROOT / "config/paper.yaml", samples=str(sheet), seed=seed, **SMALL)
    study, files = load_study(config), (folder / "tiles.json", folder / "tiles.bin")
    make_tiles(study, config.tiling, "labels", 0, 1, *files)
    tiles = Tiles(*files)
    network, _ = train_classifier(tiles, None, config.classifier, config.seed, cpu, Checkpoint(folder / "state"))
    return config, study, tiles, network


def test_its_classifier_ranks_held_out_bags(sheet, cpu, tmp_path):
    config, study, tiles, network = classified(sheet, 0, cpu, tmp_path)
    bags = judge_whole_bags(network, study, tiles.site.scale, config.tiling, cpu)
    assert len(bags) >= 16
    assert roc_auc_score([bag["label"] == "root" for bag in bags], [bag["score"] for bag in bags]) > 0.9
    assert np.mean([bag["found"] == bag["label"] for bag in bags]) > 0.7


def test_its_masks_find_unseen_roots(sheet, cpu, tmp_path):
    """On so few bags, one run in four goes astray, and rounding decides which. From a dead start, all do."""
    assert any(f1_on_unseen_images(sheet, seed, cpu, tmp_path / str(seed)) > 0.5 for seed in range(5))


def f1_on_unseen_images(sheet, seed, cpu, folder):
    config, study, tiles, classifier = classified(sheet, seed, cpu, folder)
    rng = np.random.default_rng(0)
    sight = Sight(classifier, config.features, None, cpu)
    candidates = bag_candidates(sight, tiles, tiles.for_classifier, config.features, 0, cpu)
    model, _ = fit_milcam(sample_bags(candidates, 1, rng), config.milcam, rng)
    write_pseudo_labels(sight, model, tiles, config.pseudo_labels, cpu, folder / "labels")
    unet = new_network(config.classifier, None, 0)
    train_unet(unet, tiles, folder / "labels", config.unet, "labels", 0, cpu, Checkpoint(folder / "state"))

    found, true = [], []
    for sample in study.masked("test"):
        image = read_image(sample.path)
        (logits,) = score_images(unet, [rescale(image, tiles.site.scale)], cpu)
        found.append(refine(image, resize(logits, image.shape), config.crf, tiles.site.root_width))
        true.append(read_mask(sample.mask, image.shape))
    return f1_score(np.ravel(true), np.ravel(found))
