from functools import partial

import av
import nibabel
import numpy as np
import pytest
import tifffile
from PIL import Image

from milcam.errors import InputError
from milcam.sheets.file_names import frame_files
from milcam.study.points import read_points
from milcam.study.sequences import read_sequences
from milcam.track import frames as frames_module
from milcam.track.frames import Frames

LEVELS = np.stack([np.roll(np.linspace(0, 255, 32 * 48).reshape(32, 48), 3 * index, 0) for index in range(11)])


def as_folder(folder, levels, suffix=".png"):
    for index, frame in enumerate(levels):
        Image.fromarray(frame).save(folder / f"slice {index}{suffix}")
    (folder / "._slice 0.png").write_bytes(b"junk")
    return folder


def as_tiff(folder, levels):
    first, *others = map(Image.fromarray, levels)
    first.save(folder / "stack.TIF", save_all=True, append_images=others, compression="tiff_lzw")
    return folder / "stack.TIF"


def as_volume(folder, levels):
    nibabel.Nifti1Image(np.moveaxis(levels, 0, 2), np.diag([2, 3, 4, 1])).to_filename(folder / "volume.nii.gz")
    return folder / "volume.nii.gz"


def as_stack(folder, levels, axes="TYX", **options):
    tifffile.imwrite(folder / "stack.tif", levels, metadata={"axes": axes}, **options)
    return folder / "stack.tif"


def as_video(folder, levels, layout="bgr0", codec="ffv1", shown=None):
    with av.open(path := folder / "film.mkv", "w") as video:
        stream = video.add_stream(codec, 25, width=48, height=32, pix_fmt=layout)
        if shown:
            stream.set_display_rotation(**shown)
        for frame in levels:
            given = "rgb24" if levels.dtype == np.uint8 else "rgb48le"
            video.mux(stream.encode(av.VideoFrame.from_ndarray(np.dstack([frame] * 3), format=given)))
        video.mux(stream.encode())
    return path


@pytest.mark.parametrize(
    ("save", "levels"),
    [
        (as_folder, LEVELS.astype(np.uint8)),
        (as_folder, (LEVELS * 16).astype(np.uint16)),
        (as_tiff, LEVELS.astype(np.uint8)),
        (as_tiff, (LEVELS * 16 + 1000).astype(np.uint16)),
        (as_tiff, (LEVELS / 1000).astype(np.float32)),
        (as_volume, (LEVELS * 8 - 1000).astype(np.int16)),
        (as_volume, (LEVELS / 50 - 3).astype(np.float32)),
        (as_video, LEVELS.astype(np.uint8)),
        (partial(as_video, layout="gray16le"), (LEVELS * 16).astype(np.uint16)),
        (partial(as_video, layout="gbrp16le"), (LEVELS * 16).astype(np.uint16)),
        (partial(as_video, layout="yuv444p10le"), (LEVELS * 257).astype(np.uint16)),
        (partial(as_stack, imagej=True, truncate=True, byteorder=">"), (LEVELS * 16).astype(np.uint16)),
        (partial(as_stack, axes="TYXS", photometric="rgb"), np.stack([LEVELS * 16] * 3, 3).astype(np.uint16)),
        (partial(as_stack, axes="ZCYX", imagej=True), np.stack([LEVELS] * 3, 1).astype(np.uint8)),
        (partial(as_stack, axes="CTYX", ome=True), np.stack([LEVELS] * 3).astype(np.uint8)),
    ],
)
def test_every_kind_of_sequence_gives_the_same_frames(tmp_path, save, levels):
    frames = Frames(save(tmp_path, levels))
    assert (frames.count, frames.height, frames.width) == LEVELS.shape
    assert np.abs(np.stack(list(frames.pictures())) - LEVELS[..., None]).max() <= 2.5


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [None, "hflip", "vflip"])
def test_a_video_is_turned_and_mirrored_as_a_player_shows_it(tmp_path, degrees, mirrored):
    levels = np.random.default_rng(0).integers(0, 256, (2, 32, 48), np.uint8)
    frames = Frames(as_video(tmp_path, levels, shown={"degrees": degrees} | ({mirrored: True} if mirrored else {})))
    shown = np.flip(np.rot90(levels, degrees // 90, (1, 2)), {None: (), "hflip": 2, "vflip": 1}[mirrored])
    assert (frames.count, frames.height, frames.width) == shown.shape
    assert np.array_equal(np.stack(list(frames.pictures()))[..., 0], shown)


def test_masks_survive_a_lossy_video(tmp_path):
    masks = (LEVELS > 200) & (np.arange(11) % 2 == 0)[:, None, None]
    found = np.stack(list(Frames(as_video(tmp_path, masks * np.uint8(255), "yuv420p", "mpeg4")).masks()))
    assert (found != masks).mean() < 0.002


@pytest.mark.parametrize(("axes", "message"), [("TCYX", "2 channels"), ("TZYX", "axes are TZYX")])
def test_a_hyperstack_is_refused_by_its_axes(tmp_path, axes, message):
    with pytest.raises(InputError, match=message):
        Frames(as_stack(tmp_path, np.stack([LEVELS] * 2, 1).astype(np.uint8), axes, imagej=True))


def test_a_mask_volume_keeps_the_affine_and_drops_the_scaling(tmp_path):
    source = nibabel.Nifti1Image(np.moveaxis(LEVELS, 0, 2), np.diag([2, -3, 4, 1]), dtype=np.int16)
    source.to_filename(tmp_path / "scaled.nii")
    masks = np.moveaxis(LEVELS > 99, 0, 2).astype(np.uint8)
    Frames(tmp_path / "scaled.nii").write_volume(masks, tmp_path / "mask.nii.gz")
    written = nibabel.load(tmp_path / "mask.nii.gz")
    assert np.array_equal(written.affine, source.affine)
    assert np.array_equal(written.get_fdata(), masks)


def test_a_volume_is_loaded_once(tmp_path, monkeypatch):
    loads, load = [], nibabel.arrayproxy.ArrayProxy.__array__
    source = as_volume(tmp_path, LEVELS.astype(np.int16))
    monkeypatch.setattr(nibabel.arrayproxy.ArrayProxy, "__array__", lambda self: loads.append(self) or load(self))
    assert (len(list(Frames(source).pictures())), len(loads)) == (11, 1)


def test_camera_frames_go_by_date(tmp_path):
    names = ["E_T1_L1_30.06.24_120000_1_AB.png", "E_T1_L1_02.07.24_120000_2_AB.png"]
    for name in names:
        (tmp_path / name).touch()
    assert [path.name for path in frame_files(tmp_path)] == names


def test_broken_sequences_are_refused_by_name(tmp_path, monkeypatch):
    (tmp_path / "text.mp4").write_text("not a video")
    with pytest.raises(InputError, match=r"text\.mp4: cannot be read"):
        Frames(tmp_path / "text.mp4")
    volume = as_volume(tmp_path, LEVELS)
    volume.write_bytes(volume.read_bytes()[:-2000])
    with pytest.raises(InputError, match=r"volume\.nii\.gz: cannot be read"):
        list(Frames(volume).pictures())
    as_folder(tmp_path, LEVELS.astype(np.uint8))
    Image.new("L", (5, 5)).save(tmp_path / "slice 4.png")
    with pytest.raises(InputError, match="slice 4 is 5x5"):
        list(Frames(tmp_path).pictures())
    monkeypatch.setattr(frames_module, "MOST_FRAMES", 10)
    with pytest.raises(InputError, match="more than 10 frames"):
        Frames(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "frame,x,y\n0,50,10\n2,100,0\n2,0,40\n3,,\n",
        "Clicks\n\nY;X;Frame\n10,2;49,8;0\n0;100;2\n\n40;0;2\n",
        "VideoWidth:101\nVideoHeight:41\nDisplayWidth:0\nDisplayHeight:0\nframe;time;visible;x;y\n"
        "0;0;1;0.5;0.25\n1;0;0;-1;-1\n2;0;1;1;0\n2;0;1;0;1\n",
        "a;1\nb;2\nc;3\nd;4\ne;5\n\nframe;timestamp;visible;x;y;isFixated\n"
        "0;1;1;0.5;0.25;1\n0;2;1;0.5;0.25;1\n2;3;1;1.0;0.0;0\n2;4;1;0.0;1.0;0\n",
    ],
)
def test_every_points_format_gives_the_same_pixels(tmp_path, text):
    (tmp_path / "points.csv").write_text(text)
    assert read_points(tmp_path / "points.csv", 4, 41, 101) == [(0, 10, 50), (2, 0, 100), (2, 40, 0)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("4,5,5", "row 3: there is no frame 4"),
        ("1,101,5", "row 3: the point .* outside"),
        ("1,5,", "row 3: the point lacks"),
    ],
)
def test_a_bad_point_is_refused_with_its_row(tmp_path, row, message):
    (tmp_path / "points.csv").write_text(f"frame,x,y\n0,5,5\n{row}\n")
    with pytest.raises(InputError, match=message):
        read_points(tmp_path / "points.csv", 4, 41, 101)


def test_shares_in_a_plain_table_are_not_taken_for_pixels(tmp_path):
    (tmp_path / "points.csv").write_text("frame,x,y\n0,0.5,0.25\n")
    with pytest.raises(InputError, match="look like shares"):
        read_points(tmp_path / "points.csv", 4, 41, 101)


@pytest.mark.parametrize("name", ["../up", "report.html", "a{b}", "", "SAME"])
def test_a_name_that_cannot_have_its_own_folder_is_refused(tmp_path, name):
    (tmp_path / "sheet.csv").write_text(f"name,frames,points\nsame,.,p.csv\n{name},.,p.csv\n")
    with pytest.raises(InputError, match="row 3"):
        read_sequences(tmp_path / "sheet.csv")
