import cv2
import numpy as np
import pytest
from PIL import Image

from milcam.errors import InputError
from milcam.io import images
from milcam.io.images import image_shape, read_image, read_mask
from milcam.io.maps import decode_map, encode_map, rounded

RGB = np.random.default_rng(0).integers(0, 256, (12, 20, 3), np.uint8)
MASK = np.pad(np.ones((8, 8), bool), ((2, 2), (3, 9)))


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("a.bmp", "RGB", {}),
        ("a.PNG", "RGBA", {}),
        ("a.tif", "RGB", {"compression": "tiff_lzw"}),
        ("a.tiff", "RGB", {"compression": "tiff_adobe_deflate"}),
    ],
)
def test_lossless_formats_give_the_same_pixels(tmp_path, name, mode, options):
    Image.fromarray(RGB).convert(mode).save(tmp_path / name, **options)
    assert np.array_equal(read_image(tmp_path / name), RGB)


def test_grey_and_palette_pictures_become_rgb(tmp_path):
    Image.fromarray(RGB[..., 0]).save(tmp_path / "grey.png")
    assert np.array_equal(read_image(tmp_path / "grey.png"), RGB[..., [0, 0, 0]])
    indexed = Image.fromarray(np.arange(240, dtype=np.uint8).reshape(12, 20))
    indexed.putpalette(RGB.tobytes())
    indexed.save(tmp_path / "palette.png")
    assert np.array_equal(read_image(tmp_path / "palette.png"), RGB)


@pytest.mark.parametrize("name", ["a.tif", "a.png"])
@pytest.mark.parametrize("channels", [[0, 1, 2], [1]])
def test_sixteen_bits_are_rescaled_not_clipped(tmp_path, name, channels):
    cv2.imwrite(str(tmp_path / name), RGB[..., channels[::-1]].astype(np.uint16) * 257)
    assert np.array_equal(read_image(tmp_path / name), np.broadcast_to(RGB[..., channels], RGB.shape))


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.jpg"])
def test_exif_rotation_is_applied(tmp_path, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(MASK * np.uint8(255)).convert("RGB").save(tmp_path / name, exif=exif)
    assert image_shape(tmp_path / name) == (20, 12)
    assert np.array_equal(read_image(tmp_path / name)[..., 0] > 127, np.rot90(MASK, -1))


@pytest.mark.parametrize(
    ("name", "pixels"),
    [
        ("bit.png", MASK),
        ("zero_one.png", MASK.astype(np.uint8)),
        ("deep.png", MASK.astype(np.uint16) * 65535),
        ("fringed.jpg", MASK * np.uint8(255)),
        ("painted.png", MASK[..., None] * np.array([0, 255, 255, 178], np.uint8)),
        ("opaque.png", np.dstack([MASK * np.uint8(255)] * 3 + [np.full(MASK.shape, 255, np.uint8)])),
    ],
)
def test_masks_are_read_as_meant(tmp_path, name, pixels):
    Image.fromarray(pixels).save(tmp_path / name)
    assert np.array_equal(read_mask(tmp_path / name, MASK.shape), MASK)


def test_an_image_past_the_limit_is_refused_from_its_header(tmp_path, monkeypatch):
    Image.fromarray(RGB).save(tmp_path / "a.png")
    monkeypatch.setattr(images, "MOST_PIXELS", 100)
    with pytest.raises(InputError, match="Cut it into parts"):
        image_shape(tmp_path / "a.png")


def test_a_stored_map_comes_back_as_rounded():
    logits = np.random.default_rng(0).normal(0, 20, (9, 9)).astype(np.float32)
    assert np.array_equal(decode_map(encode_map(logits)), rounded(logits))
    assert np.abs(rounded(logits) - logits.clip(-32, 32)).max() <= 1 / 64
