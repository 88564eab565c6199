import numpy as np
from pydensecrf import densecrf, utils
from scipy.ndimage import gaussian_filter
from support import ROOT, config_with

from milcam.example import PALE, photograph
from milcam.masks import crf, finding


def swollen_root():
    photo, mask = photograph((200, 160), 2, PALE, np.random.default_rng(1))
    truth = np.asarray(mask) > 0
    return np.array(photo), truth, (gaussian_filter(truth.astype(np.float32), 1.5) * 12 - 3.5).astype(np.float32)


def test_the_papers_settings_give_pydensecrfs_own_2d_result():
    image, _, logits = swollen_root()
    field = densecrf.DenseCRF2D(200, 160, 2)
    field.setUnaryEnergy(utils.unary_from_labels((logits > 0).astype(int), 2, gt_prob=0.7, zero_unsure=False))
    field.addPairwiseGaussian(sxy=3, compat=3)
    field.addPairwiseBilateral(sxy=80, srgb=13, rgbim=image, compat=10)
    expected = np.argmax(field.inference(2), axis=0).reshape(160, 200) > 0
    assert expected.any()
    assert np.array_equal(crf.refine(image, logits, config_with(ROOT / "config/paper.yaml").crf, 4), expected)


def test_the_band_and_the_blocks_barely_change_the_result(monkeypatch):
    image, truth, logits = swollen_root()
    settings = config_with().crf.but(iterations=2, threshold=0.3, follow_crests=False)
    whole = crf.refine(image, logits, settings.but(band=None), 4)
    assert (whole != truth).sum() < (crf.refine(image, logits, settings.but(iterations=0), 4) != truth).sum()
    monkeypatch.setattr(finding, "BLOCK", 64)
    assert (crf.refine(image, logits, settings, 4) != whole).sum() < 0.03 * whole.sum()


def test_an_image_with_no_candidate_is_all_soil():
    image, _, logits = swollen_root()
    assert not crf.refine(image, np.full_like(logits, -9), config_with().crf, 4).any()
