"""The labelling server, as a page or another site would call it."""

import http.client
import json
import threading
from contextlib import chdir, contextmanager

import pytest
from waitress.server import create_server

from milcam.cli.init import start_study
from milcam.errors import InputError
from milcam.io.files import read_table
from milcam.page.images import ImageTask
from milcam.page.order import spread
from milcam.page.points import PointTask
from milcam.page.server import application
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


def config(**changes):
    return load_settings(changes)


@contextmanager
def serving(task):
    server = create_server(application(task, "secret"), host="127.0.0.1", port=0)
    threading.Thread(target=server.run, daemon=True).start()
    own = f"127.0.0.1:{server.effective_port}"

    def call(path, body=None, **headers):
        connection = http.client.HTTPConnection(own)
        headers = {"Origin": f"http://{own}", "Content-Type": "application/json"} | headers
        connection.request("GET" if body is None else "POST", path, body and json.dumps(body), headers)
        return connection.getresponse().status

    yield call
    server.trigger.pull_trigger(server.close)


def test_only_its_own_page_can_read_or_write(new_study):
    before = (new_study / "samples.tsv").read_bytes()
    with serving(ImageTask(config(), None)) as call:
        assert call("/secret/picture/0") == 200
        assert call("/guess/picture/0") == call("/guess/answer/0", "root") == 403
        assert call("/secret/answer/0", "root", Origin="http://elsewhere.example") == 403
        assert call("/secret/items", Host="elsewhere.example:80") == 403
        for path in ("picture/-1", "picture/32", "picture/../../samples.tsv", "../samples.tsv", "server.py"):
            assert call(f"/secret/{path}") == 404
        assert call("/secret/answer/0", "=1+1") == 400
        assert (new_study / "samples.tsv").read_bytes() == before
        assert call("/secret/answer/0", "root") == 200
    assert [row["label"] for row in read_table(new_study / "samples.tsv")].count("root") == 1


def test_a_users_own_sheet_keeps_all_but_the_changed_cell(new_study, example):
    first, second = sorted((example / "images").iterdir())[:2]
    text = f"Größe 2026\n\nNote;Image;Label;\nà voir;{first};;x\n\n1,5;{second};YES;\n"
    (new_study / "mine.csv").write_text(text, encoding="cp1252")
    task = ImageTask(config(samples="mine.csv"), None)
    assert (len(task.items), task.counts()) == (1, {"root": 1, "soil": 0, "skip": 0})
    (new_study / "mine.csv").write_text(text := text.replace("1,5", "edited meanwhile"), encoding="cp1252")
    task.answer(0, "soil")
    assert (new_study / "mine.csv").read_text(encoding="utf-8-sig") == text.replace(";;x", ";soil;x")
    assert task.undo() == 0
    assert (new_study / "mine.csv").read_text(encoding="utf-8-sig") == text
    (new_study / "mine.xlsx").touch()
    with pytest.raises(InputError, match="Save it as CSV"):
        ImageTask(config(samples="mine.xlsx"), None)


def test_tile_answers_are_what_training_reads_and_are_not_asked_again(new_study):
    task = ImageTask(config(), 80)
    for index, answer in enumerate(["root", "soil", "skip", "soil", "root"]):
        task.answer(index, answer)
    task.answer(3, "root")
    task.undo(), task.undo()
    regions = [region for own in load_study(config(check_share=0)).regions.values() for region in own]
    assert sorted((region.is_root, region.box[2:]) for region in regions) == [(False, (80, 64))] * 2 + [
        (True, (80, 64))
    ]
    assert len(ImageTask(config(), 80).items) == len(task.items) - 4 == 32 * 4 - 4
    with pytest.raises(InputError, match="is labelled root"):
        ImageTask(config(), None).answer(0, "soil")


def test_the_first_images_cover_every_tube_and_date():
    places = [(tube, date, window) for tube in "abcdef" for date in "123" for window in range(9)]
    samples = [Sample(str(place), None, "", details=(("tube", place[0]), ("date", place[1]))) for place in places]
    ordered = spread(samples)
    assert sorted(ordered, key=samples.index) == samples
    assert len({each.detail("tube") for each in ordered[:6]}) == 6
    assert len({each.detail("date") for each in ordered[:3]}) == 3
    assert len({each.details for each in ordered[:18]}) == 18


def test_a_click_is_written_in_the_points_files_own_format(new_study, example):
    (new_study / "sequences.csv").write_text(f"name,frames,points\nfilm,{example / 'images'},gaze.csv\n")
    (new_study / "gaze.csv").write_text("VideoWidth:160\nframe;time;visible;x;y\n0;0;1;0.5;0.5\n1;0;1;0;1\n")
    task = PointTask(new_study / "sequences.csv")
    task.answer(0, [[159, 3], [7, 100]])
    assert read_points(new_study / "gaze.csv", 32, 128, 160) == [(0, 3, 159), (0, 100, 7), (1, 127, 0)]
    with pytest.raises(ValueError, match="inside the frame"):
        task.answer(2, [[160, 0]])


def test_init_reads_camera_names_and_never_overwrites(new_study, example, tmp_path):
    first = read_samples(new_study / "samples.tsv")[0]
    assert [read_table(new_study / "samples.tsv")[0][key] for key in ("tube", "window", "date")] == [
        "1",
        "1",
        "2026-06-15",
    ]
    ImageTask(config(), None).answer(0, "root")
    for name in ("config/config.yaml", "slurm/config.yaml"):
        (new_study / name).write_text((new_study / name).read_text() + "# mine\n")
    before = {path: path.read_text() for path in new_study.rglob("*") if path.is_file()}
    (new_study / "=cmd é [1].JPG").write_bytes(first.path.read_bytes())
    assert "Added 0" in start_study(example / "images", new_study)
    assert "Added 1" in start_study(new_study, new_study)
    assert all(path.read_text(encoding="utf-8-sig").startswith(text) for path, text in before.items())
    assert read_table(new_study / "samples.tsv")[-1]["image"] == "./=cmd é [1].JPG"
    assert read_samples(new_study / "samples.tsv")[-1].name == "=cmd é [1]"
