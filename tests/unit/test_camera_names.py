import pytest
from support import config_with

from milcam.errors import InputError
from milcam.sheets.file_names import frame_files, name_details
from milcam.study.samples import read_samples
from milcam.study.season import load_season


def photograph(folder, *visits):
    """Each visit is a date and a session."""
    names = [f"site.B_T007_L000_{day}_090000_{session}_xy.JPG" for day, session in map(str.split, visits)]
    for name in names:
        (folder / name).touch()
    return names


@pytest.mark.parametrize(
    "written",
    [
        *("2021.03.17", "17.03.21", "17.03.2021", "2021-03-17", "03.17.21", "17-03-2021", "20210317", "17.3.21"),
        *("17032021", "03172021", "17_03_2021", "2021_03_17", "17-Mar-2021", "2021-03-17T0900", "2021-03-17-09-00"),
    ],
)
def test_every_cameras_date(written):
    expected = {"experiment": "a_b", "tube": "7", "window": "0", "date": "2021-03-17"}
    assert name_details(f"a_b_T007_L000_{written}_090000_004_xy") == expected
    assert name_details(f"a_b_T007_004_{written}_090000_4_xy") == expected | {"window": ""}


def test_other_names_say_nothing():
    assert name_details("scan_T7_12") == name_details("IMG_2021.03.17") == {}


@pytest.mark.parametrize(
    ("visits", "expected"),
    [
        (("03.04.21 1", "03.25.21 2"), "2021-03-04"),
        (("03.04.21 1", "25.04.21 2"), "2021-04-03"),
        (("03.08.21 1", "04.05.21 2"), "2021-03-08"),  # day first, the second session would be the earlier
        (("08.03.21 1", "05.04.21 2"), "2021-03-08"),
        (("03.04.21 1",), "2021-04-03"),
    ],
)
def test_the_order_of_day_and_month_is_decided_over_all_names(tmp_path, visits, expected):
    names = photograph(tmp_path, *visits)
    dates = {sample.image: sample.detail("date") for sample in load_season(config_with(images=str(tmp_path))).samples}
    assert dates[names[0]] == expected
    assert [path.name for path in frame_files(tmp_path)] == names


def test_names_that_leave_it_open_are_refused_until_one_is_dated(tmp_path):
    first, second = photograph(tmp_path, "03.04.21 1", "03.11.21 2")
    with pytest.raises(InputError, match=f"{first}' may be 2021-04-03 or 2021-03-04"):
        load_season(config_with(images=str(tmp_path)))
    (tmp_path / "sheet.csv").write_text(f"image,label,date\n{first},root,2021-03-04\n{second},soil\n")
    assert read_samples(tmp_path / "sheet.csv")[1].detail("date") == "2021-03-11"


def test_frames_with_no_one_order_are_refused(tmp_path):
    photograph(tmp_path, "03.08.21 1", "04.05.21 1")
    with pytest.raises(InputError, match="no one order"):
        frame_files(tmp_path)
