from collections import Counter
from copy import copy
from types import SimpleNamespace

import numpy as np
import torch
from support import PAPER, config_with

from milcam.lessons.whole import WholeBags, WholeTiles
from milcam.nets.network import new_network
from milcam.settings.stages import Classifier

CONFIG = config_with(*PAPER)


def test_a_rare_label_is_shown_as_often_as_a_common_one(tiles, cpu):
    few = copy(tiles)
    soil, roots = ([tile for tile in tiles.all if tile.is_root == is_root] for is_root in (False, True))
    few.for_classifier = soil[:6] + roots[:2]
    lesson, rng = WholeBags(few, CONFIG.classifier.but(flips=False), 0, cpu), np.random.default_rng(0)
    shown = Counter((is_root, bag[0].tobytes()) for step in range(12) for bag, is_root in lesson.batch(step, rng))
    assert sorted((is_root, times) for (is_root, _), times in shown.items()) == [(False, 1)] * 6 + [(True, 3)] * 2


def test_labels_turn_with_their_tile_through_all_eight_ways(tiles):
    one = copy(tiles)
    one.for_unet = tiles.all[:1]
    lesson = WholeTiles(SimpleNamespace(tiles=one, settings=CONFIG.unet, current=tiles.pixels), 0)
    batches = [lesson.batch(step, np.random.default_rng(step))[0] for step in range(60)]
    assert all(np.array_equal(pixels, labels) for pixels, labels in batches)
    assert len({pixels.tobytes() for pixels, _ in batches}) == 8


def test_a_bag_scores_in_training_as_it_will_afterwards(tiles, cpu):
    settings = Classifier(lesson="whole_bags", batch_size=1)
    network, lesson = new_network(settings, None, 0, decoder=False), WholeBags(tiles, settings, 0, cpu)
    ((bag, is_root),) = batch = lesson.batch(0, np.random.default_rng(0))
    logits = network.eval().bag_logits(network.encoder(cpu.images(bag[0][None])))
    torch.testing.assert_close(lesson.loss(network.train(), batch), -logits.log_softmax(1)[0, int(is_root)])
