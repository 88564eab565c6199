import io

import matplotlib.image
import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

from milcam.errors import InputError
from milcam.io.images import read_mask
from milcam.track.frames import Frames

NUMBERS = np.zeros((40, 60), np.uint8)
NUMBERS[5:35, 8:16], NUMBERS[18:21, 16:40], NUMBERS[4:30, 50] = 3, 1, 2  # a root, its branch, and a thin one
MASK = NUMBERS > 0
WHITE = MASK * np.uint8(255)
SOFT = gaussian_filter((NUMBERS == 3) * 255.0, 1).round().astype(np.uint8)


def coloured(*colours):
    return np.uint8(colours)[NUMBERS]


def indexed(*colours):
    picture = Image.fromarray(NUMBERS)
    picture.putpalette(np.uint8(colours).tobytes())
    return picture


def once_a_jpeg(levels):
    Image.fromarray(levels).save(stream := io.BytesIO(), "JPEG")
    return np.asarray(Image.open(stream))


def with_soil(strokes, alpha):
    strokes = strokes.copy()
    strokes[36:, :] = (0, 255, 0, alpha)
    return strokes


CLEAR, RED = (0, 0, 0, 0), (255, 0, 0, 180)


@pytest.mark.parametrize(
    ("name", "pixels", "expected"),
    [
        ("bit.png", MASK, MASK),
        ("bit.tif", MASK, MASK),
        ("zero_one.png", MASK.astype(np.uint8), MASK),
        ("deep.png", MASK.astype(np.uint16) * 65535, MASK),
        ("blank.png", WHITE * 0, MASK & False),
        ("full.png", WHITE | 255, MASK | True),
        ("fringed.jpg", WHITE, MASK),
        ("fringed.png", once_a_jpeg(WHITE), MASK),
        ("soft.png", SOFT, SOFT > 127),
        ("chances.tif", SOFT / np.float32(255), SOFT > 127),
        ("numbered.png", NUMBERS, MASK),
        ("numbered.tif", NUMBERS.astype(np.float32), MASK),
        ("spread.png", NUMBERS * 85, MASK),
        ("many.png", np.uint16([0, 1, 40, 900])[NUMBERS], MASK),
        ("colours.png", coloured((0, 0, 0), (0, 0, 64), (0, 128, 0), (255, 0, 0)), MASK),
        ("palette.png", indexed((0, 0, 0), (1, 1, 1), (0, 128, 0), (224, 224, 192)), MASK),
        ("palette.tif", indexed((31, 119, 180), (255, 127, 14), (44, 160, 44), (214, 39, 40)), MASK),
        ("on_white.png", coloured((255, 255, 255), *[(255, 0, 0)] * 3), MASK),
        ("painted.png", coloured(CLEAR, *[(0, 255, 255, 178)] * 3), MASK),
        ("black_pen.png", coloured((255, 255, 255, 0), *[(0, 0, 0, 255)] * 3), MASK),
        ("green_pen.png", coloured(CLEAR, *[(0, 255, 0, 255)] * 3), MASK),
        ("opaque.png", coloured((0, 0, 0, 255), *[(255, 255, 255, 255)] * 3), MASK),
        ("clear_margin.png", with_soil(coloured((0, 0, 0, 255), *[(255, 255, 255, 255)] * 3), 0), MASK),
        ("annotation.png", with_soil(coloured(CLEAR, RED, RED, RED), 180), MASK),
        ("all_annotated.png", coloured((0, 255, 0, 180), RED, RED, RED), MASK),
        ("blended.png", coloured((0, 255, 0, 180), RED, (200, 55, 0, 180), RED), MASK),
        ("with_yellow.png", coloured(CLEAR, RED, (0, 255, 0, 180), (255, 255, 0, 180)), MASK),
        ("soil_annotation.png", with_soil(coloured(*[CLEAR] * 4), 180), MASK & False),
    ],
)
def test_masks_are_read_as_meant_for_images_and_sequences_alike(tmp_path, name, pixels, expected):
    (Image.fromarray(pixels) if isinstance(pixels, np.ndarray) else pixels).save(tmp_path / name)
    assert np.array_equal(read_mask(tmp_path / name, MASK.shape), expected)
    assert np.array_equal(list(Frames(tmp_path).masks()), [expected])


@pytest.mark.parametrize("levels", [MASK, NUMBERS])
def test_a_mask_saved_through_a_colour_map(tmp_path, levels):
    matplotlib.image.imsave(tmp_path / "a.png", levels)
    assert np.array_equal(read_mask(tmp_path / "a.png", MASK.shape), MASK)


def test_a_mask_of_another_size_or_of_several_pages_is_refused(tmp_path):
    Image.fromarray(WHITE).save(tmp_path / "a.png")
    with pytest.raises(InputError, match="the mask is 60x40 but its image is 40x60"):
        read_mask(tmp_path / "a.png", (60, 40))
    Image.fromarray(WHITE).save(tmp_path / "a.tif", save_all=True, append_images=[Image.fromarray(SOFT)])
    with pytest.raises(InputError, match="2 pages"):
        read_mask(tmp_path / "a.tif", MASK.shape)
