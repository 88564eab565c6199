"""Which images a season holds, and what is known of each."""

from support import config_with, edit_sheet

from milcam.study.loading import load_study


def test_an_unusable_image_is_not_learned_from(study, monkeypatch):
    monkeypatch.chdir(study)
    marks = iter(["blurred", "YES", "no", "0", "NA"])
    edit_sheet(study / "samples.tsv", lambda row: row | {"unusable": next(marks, "")})
    assert len(load_study(config_with(samples="samples.tsv")).samples) == len(list(study.glob("images/*"))) - 2
