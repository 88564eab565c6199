import datetime
from pathlib import Path

import jsonschema
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

from milcam.errors import InputError
from milcam.io.boxes import Box
from milcam.io.files import read_table, write_table
from milcam.settings.loading import read_yaml
from milcam.study.manifest import Sample
from milcam.study.regions import labelled_regions
from milcam.study.samples import read_samples, with_tube_exclusions, with_unique_names

CLEAN = "image\tlabel\tdate\tmm_per_px\nim/é 1.jpg\troot\t2024-06-30\t0.05\nim/b.jpg\tsoil\t2024-07-01\t0.05\n"
R_TABLE = """\
"image" "label" "date" "mm_per_px"
"1" "im/é 1.jpg" "root" "2024-06-30" 0.05
"2" "im/b.jpg" "soil" "2024-07-01" 0.05
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "im").mkdir()
    for name in ("é 1.jpg", "b.jpg"):
        (tmp_path / "im" / name).touch()
    return tmp_path


def meaning(sheet):
    return [(sample.path, sample.is_root, sample.details) for sample in read_samples(sheet)]


def saved(folder, text, encoding="utf-8", name="sheet.csv"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\t", ","), "utf-8-sig"),
        (CLEAN.replace("\t", ";").replace("0.05", "0,05").replace("\n", "\r\n"), "cp1252"),
        (CLEAN, "utf-16"),
        (R_TABLE, "utf-8"),
        (R_TABLE.replace('" "', '"\t"').replace('" 0', '"\t0'), "utf-8"),
        (R_TABLE.replace('" "', "\t").replace('" 0', "\t0").replace('"', ""), "utf-8"),
        (R_TABLE.replace('"1"', '"17"'), "utf-8"),
        (CLEAN.replace("é", "e\u0301"), "utf-8"),
        ("Season 2024\n\n" + CLEAN.replace("\n", "\n\t\t\t\n"), "utf-8"),
        (CLEAN.replace("label", " Label ").replace("root", "YES").replace("soil", "0").replace("im/", "im\\"), "utf-8"),
        (CLEAN.replace("2024-06-30", "30/06/2024").replace("2024-07-01", "01/07/2024"), "utf-8"),
        (CLEAN.replace("2024-06-30", "6/30/24").replace("2024-07-01", "1 July 2024"), "utf-8"),
    ],
)
def test_a_sheet_as_people_save_it_means_the_same(folder, text, encoding):
    expected = meaning(saved(folder, CLEAN))
    assert [is_root for _, is_root, _ in expected] == [True, False]
    assert meaning(saved(folder, text, encoding)) == expected


def test_cells_that_look_alike_name_one_group(folder):
    text = "image,label,tube,site\nim/é 1.jpg,no root,A 1,Pré sec\nim/b.jpg,no\xa0root,A\xa01,Pre\u0301\xa0sec\n"
    first, second = meaning(saved(folder, text))
    assert first[1:] == second[1:] == (False, (("tube", "A 1"), ("site", "Pré sec")))


def test_a_workbook_means_the_same(folder):
    book = openpyxl.Workbook()
    book.active.append(["My study"])
    book.active.append(["Image", "Label", "Date", "mm per px"])
    book.active.append(["im/é 1.jpg", True, datetime.date(2024, 6, 30), 0.05])
    book.active.append(["im/b.jpg", 0, datetime.date(2024, 7, 1), 0.05])
    book.save(folder / "sheet.xlsx")
    assert meaning(folder / "sheet.xlsx") == meaning(saved(folder, CLEAN))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("2024-07-01", "01/07/2024"), "row 3: the date '01/07/2024' is ambiguous"),
        (CLEAN + "./im/b.jpg\troot\n", "row 4: 'im/b.jpg' is listed twice"),
        (CLEAN.replace("label", "class"), "names the columns image, label"),
        (CLEAN.replace("\t", ",").replace("0.05", "0,05"), "row 2: more cells than the header"),
    ],
)
def test_what_is_unclear_is_named(folder, text, message):
    with pytest.raises(InputError, match=message):
        read_samples(saved(folder, text))


def test_an_exclusion_goes_to_its_experiment_tube_and_window(folder):
    places = [("A", "1", "2"), ("A", "1", "3"), ("B", "1", "3"), ("B", "2", "3")]
    columns = ("experiment", "tube", "window")
    samples = [Sample("", Path(), "", details=tuple(zip(columns, place, strict=True))) for place in places]
    sheet = "experiment,tube,window,exclude\n,001,2.0,im/b.jpg\nb,1.00E+00,,im/é 1.jpg\n"
    masks = [sample.exclude for sample in with_tube_exclusions(samples, saved(folder, sheet))]
    assert masks == [folder / "im/b.jpg", None, folder / "im/é 1.jpg", None]
    with pytest.raises(InputError, match="row 2: tube is 'T1'"):
        with_tube_exclusions(samples, saved(folder, sheet.replace("001", "T1")))


def test_a_label_belongs_to_exactly_its_region(folder):
    samples = read_samples(saved(folder, CLEAN))

    def regions(*labels):
        rows = [
            dict(image="im/é 1.jpg", x=10 * n, y=0, width=10, height=10, label=label) for n, label in enumerate(labels)
        ]
        write_table(folder / "tiles.tsv", rows)
        jsonschema.validate(
            read_table(folder / "tiles.tsv")[0], read_yaml(ROOT / "workflow/schemas/tile_labels.schema.yaml")
        )
        return [(region.box, region.is_root) for region in labelled_regions(samples, folder / "tiles.tsv")["é 1"]]

    assert regions("soil", "root") == [(Box(0, 0, 10, 10), False), (Box(10, 0, 10, 10), True)]
    assert regions("soil") == [(None, True), (Box(0, 0, 10, 10), False)]


def test_the_example_sheet_fits_the_schema(example):
    for row in read_table(example / "samples.tsv"):
        jsonschema.validate(row, read_yaml(ROOT / "workflow/schemas/samples.schema.yaml"))


@given(st.lists(st.from_regex(r"([aAb]/){0,2}(a|A|b|a__b|a\.jpg)\.(jpg|JPG|png)", fullmatch=True), unique=True))
def test_masks_never_share_a_name(images):
    named = with_unique_names([Sample(image, Path(image), "") for image in [*images, "x/only.one.jpg"]])
    assert len({sample.name.lower() for sample in named}) == len(named)
    assert named[-1].name == "only.one"


def test_cells_stay_text_in_a_spreadsheet(tmp_path):
    write_table(tmp_path / "table.tsv", [{"note": "=1+1", "depth": "-5", "change": -2.5}])
    assert read_table(tmp_path / "table.tsv") == [{"note": "'=1+1", "depth": "-5", "change": "-2.5"}]
