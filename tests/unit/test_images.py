from contextlib import nullcontext

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps
from scipy.ndimage import gaussian_filter

from milcam.errors import InputError
from milcam.io import decoding
from milcam.io.images import image_shape, page_count, read_image
from milcam.io.maps import decode_map, encode_map, rounded

RGB = np.random.default_rng(0).integers(0, 250, (12, 20, 3), np.uint8)
GREY = RGB[..., 0]


def deep(levels, bits):
    return np.rint(levels / 255 * (2**bits - 1)).astype(np.uint16)


def save(path, levels, **options):
    if path.suffix == ".png":
        cv2.imwrite(str(path), levels[..., ::-1] if levels.ndim == 3 else levels)
    else:
        tifffile.imwrite(path, levels, **options)
    return path


def distance(path, expected):
    return np.abs(read_image(path) - np.atleast_3d(expected).astype(int)).max()


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("a.bmp", "RGB", {}),
        ("a.PNG", "RGBA", {}),
        ("a.webp", "RGB", {"lossless": True}),
        *(("a.png", mode, {}) for mode in ("1", "L", "LA", "P")),
        *(("a.tif", mode, {}) for mode in ("1", "L", "LA", "P", "RGBA", "CMYK")),
        *(("a.tif", "RGB", {"compression": kind}) for kind in ("tiff_lzw", "tiff_adobe_deflate", "packbits", "zstd")),
        ("a.tif", "1", {"compression": "group4"}),
    ],
)
def test_lossless_formats_give_what_pillow_shows(tmp_path, name, mode, options):
    picture = Image.fromarray(RGB).convert(mode)
    picture.save(tmp_path / name, **options)
    assert np.array_equal(read_image(tmp_path / name), picture.convert("RGB"))


@pytest.mark.parametrize(("mode", "compression"), [("RGB", "jpeg"), ("YCbCr", "jpeg"), ("YCbCr", None), ("LAB", None)])
def test_other_colour_spaces_become_rgb(tmp_path, mode, compression):
    smooth = gaussian_filter(RGB, (4, 4, 0)) // np.uint8([1, 2, 4])
    Image.fromarray(smooth).convert(mode).save(tmp_path / "a.tif", compression=compression)
    assert distance(tmp_path / "a.tif", smooth) <= 6


@pytest.mark.parametrize("name", ["a.tif", "a.png"])
@pytest.mark.parametrize("levels", [RGB, GREY])
@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
def test_every_depth_is_rescaled_not_clipped(tmp_path, name, levels, bits):
    assert distance(save(tmp_path / name, deep(levels, bits)), levels) == 0


@pytest.mark.parametrize(
    ("levels", "options", "expected"),
    [
        (np.moveaxis(deep(RGB, 16), 2, 0), {"photometric": "rgb", "planarconfig": "separate"}, RGB),
        (np.moveaxis(deep(RGB, 16), 2, 0), {"imagej": True, "metadata": {"axes": "CYX"}}, RGB),
        (deep(RGB, 16), {"byteorder": ">", "compression": "lzw", "predictor": True, "tile": (16, 16)}, RGB),
        (deep(255 - GREY, 16), {"photometric": "miniswhite"}, GREY),
        (deep(255 - GREY, 12), {"photometric": "miniswhite"}, GREY),
        (deep(GREY, 15).astype(np.int16), {}, GREY),
        (GREY * np.uint32(0x01010101), {}, GREY),
        (255 - GREY, {"photometric": "miniswhite", "bigtiff": True}, GREY),
        (GREY // 17, {"bitspersample": 4}, GREY // 17 * 17),
        ((RGB / 255).astype(np.float32), {"photometric": "rgb"}, RGB),
        (GREY.astype(np.float64), {}, GREY),
        (deep(GREY, 12).astype(np.float32), {}, GREY),
        # Too dark to show their depth, so the file must state it.
        (deep(GREY // 9, 12), {"bitspersample": 12}, GREY // 9),
        (deep(GREY // 9, 14), {"extratags": [(281, "H", 1, 16383)]}, GREY // 9),
        (deep(GREY // 9, 12), {"ome": True, "metadata": {"SignificantBits": 12}}, GREY // 9),
        (deep(GREY // 9, 16), {}, GREY // 9),
    ],
)
def test_tiff_layouts_and_stated_depths(tmp_path, levels, options, expected):
    path = save(tmp_path / "a.tif", levels, **options)
    assert (page_count(path), image_shape(path), distance(path, expected)) == (1, GREY.shape, 0)


@pytest.mark.parametrize("suffix", [".tif", ".png"])
@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_one_cameras_pictures_share_a_scale(tmp_path, suffix, bits):
    for dimming in (1, 3, 5, 40):
        save(tmp_path / f"{dimming}{suffix}", deep(RGB / dimming, bits))
    save(tmp_path / f"other camera{suffix}", deep(RGB[1:] / 1.01, 16))
    assert all(distance(path, RGB / int(path.stem)) <= 1 for path in tmp_path.glob("[0-9]*"))


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.jpg"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_what_a_viewer_shows(tmp_path, name, orientation):
    picture = Image.fromarray(GREY // 200 * np.uint8(255))
    picture.getexif()[0x0112] = orientation
    picture.save(tmp_path / name, exif=picture.getexif())
    shown = np.asarray(ImageOps.exif_transpose(picture))
    assert image_shape(tmp_path / name) == shown.shape
    assert distance(tmp_path / name, shown) < 100


def test_a_deep_png_is_turned_too(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(deep(GREY, 16)).save(tmp_path / "a.png", exif=exif)
    assert distance(tmp_path / "a.png", np.rot90(GREY, -1)) == 0


@pytest.mark.parametrize(
    ("parts", "count"),
    [
        ([(RGB, {}), (RGB[::3, ::2], {"subfiletype": 1})], 1),
        ([(RGB[::2, ::2], {"subfiletype": 1}), (RGB, {})], 1),
        ([(RGB, {}), (RGB[::2, ::2], {}), (RGB[::4, ::4], {})], 1),
        ([(RGB, {"subifds": 1}), (RGB[::2, ::2], {"subfiletype": 1})], 1),
        ([(RGB, {}), (RGB[::-1], {}), (RGB[1:], {})], 3),
    ],
)
@pytest.mark.parametrize("metadata", [None, {}])
def test_thumbnails_and_pyramids_are_not_pages(tmp_path, parts, count, metadata):
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        for levels, options in parts:
            tiff.write(levels, metadata=metadata, **options)
    assert page_count(tmp_path / "a.tif") == count
    with pytest.raises(InputError, match="holds 3 pages") if count > 1 else nullcontext():
        assert distance(tmp_path / "a.tif", RGB) == 0


def test_a_cameras_preview_is_not_a_page(tmp_path):
    Image.fromarray(RGB).save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=[Image.fromarray(RGB[::2])])
    assert page_count(tmp_path / "a.jpg") == 1


def test_an_ome_file_holds_only_its_own_planes(tmp_path):
    planes = "".join(
        f'<TiffData FirstT="{time}" PlaneCount="1"><UUID FileName="{time}.tif">urn:uuid:{time}</UUID></TiffData>'
        for time in range(2)
    )
    sizes = 'SizeX="20" SizeY="12" SizeZ="1" SizeC="1" SizeT="2" DimensionOrder="XYZCT" Type="uint8"'
    for time in range(2):
        xml = f'<?xml version="1.0"?><OME UUID="urn:uuid:{time}"><Image><Pixels {sizes}>{planes}</Pixels></Image></OME>'
        save(tmp_path / f"{time}.tif", RGB[..., time], description=xml, metadata=None)
    assert (page_count(tmp_path / "1.tif"), distance(tmp_path / "1.tif", RGB[..., 1])) == (1, 0)


@pytest.mark.parametrize(
    ("name", "levels", "options"),
    [
        ("a.png", deep(RGB, 16), {}),
        ("a.tif", RGB, {}),
        ("a.tif", RGB, {"compression": "lzw"}),
        ("a.tif", np.stack([GREY] * 5), {}),
        ("a.tif", np.stack([GREY] * 5), {"imagej": True, "truncate": True, "metadata": {"axes": "TYX"}}),
    ],
)
@pytest.mark.parametrize("share", [0.01, 0.2, 0.7])
def test_a_file_that_is_cut_short_is_refused(tmp_path, name, levels, options, share):
    content = save(tmp_path / name, levels, **options).read_bytes()
    (tmp_path / name).write_bytes(content[: round(len(content) * share)])
    with pytest.raises(InputError, match="not a readable image"):
        read_image(tmp_path / name)


def test_an_image_past_the_limit_is_refused_from_its_header(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "MOST_PIXELS", 100)
    for name in ("a.png", "a.tif"):
        with pytest.raises(InputError, match="Cut it into parts"):
            image_shape(save(tmp_path / name, RGB))


def test_a_stored_map_comes_back_as_rounded():
    logits = np.random.default_rng(0).normal(0, 20, (9, 9)).astype(np.float32)
    assert np.array_equal(decode_map(encode_map(logits)), rounded(logits))
    assert np.abs(rounded(logits) - logits.clip(-32, 32)).max() <= 1 / 64
