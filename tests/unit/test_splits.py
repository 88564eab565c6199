from collections import defaultdict
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from support import config_with, edit_sheet

from milcam.study.loading import load_study, remember_splits
from milcam.study.manifest import Region, Sample, Study
from milcam.study.splits import assign_splits


def season(tubes, windows, visits=2, mask=None):
    return [
        Sample(name := f"{tube}-{window}-{visit}", Path(), "", name, mask=mask, details=tuple(place.items()))
        for visit in range(visits)
        for tube in range(tubes)
        for window in range(windows)
        for place in [{"tube": str(tube), "window": str(window)}]
    ]


def splits_of(samples, labels, given=None, supervision="labels"):
    regions = {each.name: [Region(None, labels[each.name], "")] if each.name in labels else [] for each in samples}
    return {each.image: each.split for each in assign_splits(Study(samples, regions), supervision, 0.1, given or {})}


@given(st.integers(1, 12), st.integers(2, 8), st.randoms(use_true_random=False))
def test_splits_keep_groups_whole_and_leave_both_labels_to_train_on(tubes, windows, random):
    samples = season(tubes, windows)
    labels = {each.name: number == 0 or (number > 1 and random.random() < 0.7) for number, each in enumerate(samples)}
    splits = splits_of(samples, labels)
    assert splits_of(samples[::-1], labels) == splits
    assert {labels[name] for name, split in splits.items() if split == "train"} == {True, False}
    sides = defaultdict(set)
    for sample in samples:
        group = sample.detail("tube") if tubes >= 5 else sample.details if tubes * windows >= 5 else sample.name
        sides[group].add(splits[sample.name] == "test")
    assert all(len(found) == 1 for found in sides.values())


@given(st.integers(1, 12), st.integers(1, 6), st.randoms(use_true_random=False))
def test_more_labels_and_images_never_change_an_earlier_split(tubes, windows, random):
    labels, earlier = {}, {}
    for step in range(1, 5):
        samples = season(tubes + step // 2, windows, visits=step)
        labels |= {each.name: random.random() < 0.6 for each in samples if random.random() < 0.2}
        splits = splits_of(samples, labels, earlier)
        assert earlier.items() <= splits.items()
        earlier = splits


def test_later_visits_and_labels_follow_their_tube_and_fill_every_split():
    first = season(40, 3, visits=1)
    early = {each.name: number % 2 == 0 for number, each in enumerate(first[:24])}
    later = season(40, 3, visits=3)
    splits = splits_of(later, {each.name: True for each in later} | early, splits_of(first, early))
    by_tube = defaultdict(set)
    for sample in later:
        by_tube[sample.detail("tube")].add(splits[sample.name])
    assert all(len(found) == 1 for found in by_tube.values())
    assert 5 <= list(by_tube.values()).count({"test"}) <= 8


def test_a_study_with_masks_alone_gets_a_test_set():
    splits = list(splits_of(season(20, 1, 1, mask=Path("mask.png")), {}, supervision="masks").values())
    assert (splits.count("test"), splits.count("val"), splits.count("train")) == (3, 2, 15)


def test_splits_are_remembered_until_the_user_asks_for_others(study, monkeypatch):
    def splits(**changes):
        config = config_with(samples="samples.tsv", **changes)
        remember_splits(loaded := load_study(config), config)
        return {sample.image: sample.split for sample in loaded.samples}

    monkeypatch.chdir(study)
    first = splits()
    tested = {image for image, split in first.items() if split == "test"}
    edit_sheet(study / "samples.tsv", lambda row: row | {"label": ""} if row["image"] in tested else row)
    assert splits() == first
    assert splits(check_share=0) == {image: split.replace("check", "train") for image, split in first.items()}
    edit_sheet(study / "samples.tsv", lambda row: row | {"split": "train"})
    assert "test" not in splits().values()
