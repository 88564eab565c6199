"""The page's server, as a page or another site would call it."""

import http.client
import json
import subprocess
import sys
from contextlib import chdir
from urllib.parse import urlsplit

import pytest
from browser import serving

from milcam.cli.init import start_study
from milcam.cli.run import snakemake_command
from milcam.errors import InputError
from milcam.io.files import read_table
from milcam.page.finding import spread
from milcam.page.images import ImageTask, TileTask
from milcam.page.library import Photo
from milcam.page.points import PointTask
from milcam.page.running import Runner
from milcam.page.study import OpenStudy
from milcam.settings.loading import load_settings
from milcam.study.loading import load_study
from milcam.study.manifest import Sample
from milcam.study.points import read_points
from milcam.study.samples import read_samples


@pytest.fixture
def new_study(example, tmp_path):
    start_study(example / "images", tmp_path / "study")
    with chdir(tmp_path / "study"):
        yield tmp_path / "study"


def study_with(*layers):
    return OpenStudy(load_settings(*layers), Runner(snakemake_command, {}))


def answer(task, position, given):
    """To the item at that position among the unlabelled ones."""
    item = task.item(task.listing({"show": "open"})["names"][position])
    return task.save(item, task.answer(item), given)


def test_only_its_own_page_can_read_or_write(new_study):
    def call(path, body=None, key=None, **headers):
        connection = http.client.HTTPConnection(own.netloc)
        headers = {"Origin": f"http://{own.netloc}", "Content-Type": "application/json"} | headers
        connection.request("POST" if body else "GET", f"{key or own.path}{path}", body and json.dumps(body), headers)
        return connection.getresponse().status

    before, root = (new_study / "samples.tsv").read_bytes(), {"seen": "", "answer": "root"}
    with serving(new_study) as address:
        own = urlsplit(address)
        assert call("images/picture/0") == 200
        assert call("images/picture/0", key="/guess/") == call("images/answer/0", root, key="/guess/") == 403
        assert call("images/answer/0", root, Origin="http://elsewhere.example") == 403
        assert call("images/list", Host="elsewhere.example:80") == 403
        for path in ("-1", "32", "0-150-0-20-20", "../../samples.tsv"):
            assert call(f"images/picture/{path}") == 404
        assert call("../samples.tsv") == call("server.py") == call("other/list") == 404
        assert call("images/answer/0", root | {"answer": "=1+1"}) == call("images/answer/0", ["root"]) == 400
        assert (new_study / "samples.tsv").read_bytes() == before
        assert call("images/answer/0", root) == 200
    assert [row["label"] for row in read_table(new_study / "samples.tsv")].count("root") == 1


def test_the_page_starts_without_heavy_libraries():
    code = "import sys, milcam.cli.opening; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "onnxruntime", "scipy", "skimage", "sklearn", "matplotlib", "av", "snakemake"} & set(loaded)


def test_a_users_own_sheet_keeps_all_but_the_changed_cell(new_study, example):
    first, second = sorted((example / "images").iterdir())[:2]
    text = f'Größe 2026\r\n\r\nNote;Image;Label;\r\n  à voir;"{first}";;x\r\n\r\n"1;\n5";{second};YES;'
    (sheet := new_study / "mine.csv").write_bytes(text.encode("cp1252"))
    task = ImageTask(study_with({"samples": "mine.csv"}))
    assert task.summary()["counts"] == {"root": 1, "soil": 0, "skip": 0}
    sheet.write_bytes((text := text.replace("voir", "revoir")).encode("cp1252"))
    undoings = [answer(task, 0, "soil").undo, task.save(task.item("1"), "root", "skip").undo]
    assert sheet.read_bytes().decode("utf-8-sig") == text.replace(";;x", ";soil;x").replace("YES", "skip")
    for undo in undoings:
        undo()
    assert sheet.read_bytes().decode("utf-8-sig") == text


def test_a_workbook_is_not_written_to(new_study):
    import openpyxl

    book = openpyxl.Workbook()
    for row in (["image", "label"], [read_table(new_study / "samples.tsv")[0]["image"]]):
        book.active.append(row)
    book.save(new_study / "mine.xlsx")
    with pytest.raises(InputError, match="Save it as CSV"):
        ImageTask(study_with({"samples": "mine.xlsx"})).listing({})


def test_tile_answers_are_what_training_reads_and_are_not_asked_again(new_study):
    task = TileTask(study_with(), 80)
    for given in ("root", "soil", "skip", "soil"):
        answer(task, 0, given)
    answer(task, 0, "root").undo()
    regions = [region for own in load_study(load_settings()).regions.values() for region in own]
    assert sorted((each.is_root, *each.box[2:]) for each in regions) == [(False, 80, 64)] * 2 + [(True, 80, 64)]
    listing = TileTask(study_with(), 80).listing({})
    assert (listing["start"], len(listing["names"])) == (4, 32 * 4)
    assert len(read_table(new_study / "tile_labels.tsv")) == 4


def test_the_first_images_cover_every_tube_and_date():
    places = [(tube, date, window) for tube in "abcdef" for date in "123" for window in range(9)]
    photos = [Photo(0, "", Sample(str(place), None, ""), {"tube": place[0], "date": place[1]}) for place in places]
    ordered = spread(photos)
    assert sorted(ordered, key=photos.index) == photos
    assert len({each.details["tube"] for each in ordered[:6]}) == 6
    assert len({each.details["date"] for each in ordered[:3]}) == 3
    assert len({str(each.details) for each in ordered[:18]}) == 18


def test_a_click_is_written_in_the_points_files_own_format(new_study, example):
    (new_study / "sequences.csv").write_text(f"name,frames,points\nfilm,{example / 'images'},gaze.csv\n")
    (new_study / "gaze.csv").write_text("VideoWidth:160\nframe;time;visible;x;y\n0;0;1;0.5;0.5\n1;0;1;0;1\n")
    task = PointTask(new_study / "sequences.csv")
    task.save(task.item("0-0"), [[80, 64]], [[159, 3], [7, 100]])
    assert read_points(new_study / "gaze.csv", 32, 128, 160) == [(0, 3, 159), (0, 100, 7), (1, 127, 0)]
    with pytest.raises(ValueError, match="inside the frame"):
        task.save(task.item("0-2"), [], [[160, 0]])


def test_init_reads_camera_names_and_never_overwrites(new_study, example, tmp_path):
    first = read_samples(new_study / "samples.tsv")[0]
    assert [read_table(new_study / "samples.tsv")[0][key] for key in ("tube", "window", "date")] == [
        "1",
        "1",
        "2026-06-15",
    ]
    answer(ImageTask(study_with()), 0, "root")
    for name in ("config/config.yaml", "slurm/config.yaml"):
        (new_study / name).write_text((new_study / name).read_text() + "# mine\n")
    before = {path: path.read_text() for path in new_study.rglob("*") if path.is_file()}
    (new_study / "=cmd é [1].JPG").write_bytes(first.path.read_bytes())
    assert "Added 0" in start_study(example / "images", new_study)
    assert "Added 1" in start_study(new_study, new_study)
    assert all(
        path.read_text(encoding="utf-8-sig").startswith(text)
        for path, text in before.items()
        if path.parent.name != "config"
    )
    assert (new_study / "config/config.yaml").read_text().endswith("# mine\n")
    assert read_table(new_study / "samples.tsv")[-1]["image"] == "./=cmd é [1].JPG"
    assert read_samples(new_study / "samples.tsv")[-1].name == "=cmd é [1]"
