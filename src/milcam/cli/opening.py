"""`milcam label`, `review` and `audit`: one page, opened at different tabs."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import reduce
from pathlib import Path

from milcam.cli.run import snakemake_command
from milcam.errors import InputError
from milcam.io.files import read_json
from milcam.page.running import Runner
from milcam.page.server import serve
from milcam.page.tabs import Tabs
from milcam.settings.loading import Layer, load_settings, merged
from milcam.settings.places import CONFIG

RUNS = Path("results", "runs")
TRAINING, TARGETS = "all", ("predict", "track", "turnover", "compare", "sweep")


def open_page(study: Path, tab: str, given: list[Layer], tile_side: int, port: int, opens_browser: bool) -> None:
    os.chdir(study)
    serve(open_tabs(tab, given, tile_side), port, opens_browser)


def open_tabs(first: str, given: list[Layer], tile_side: int) -> Tabs:
    earlier = last_changes()
    shown = [earlier.get(target, {}) for target in ("track", "turnover", "predict", TRAINING)]
    changes = {target: reduce(merged, given, earlier.get(target, {})) for target in (TRAINING, "predict", "turnover")}
    return Tabs(load_settings(*shown, *given), first, tile_side, Runner(snakemake_command, changes))


def last_changes() -> dict[str, Layer]:
    """What each target's last run changed on its command line. Without that, relearning would train a new model.

    A config file that was saved since then has the last word, and so has one that names another samples sheet.
    """
    own, changes = load_settings().plain(), {}
    saved = CONFIG.stat().st_mtime if CONFIG.exists() else 0
    for path in sorted(path for path in RUNS.glob("[!.]*.json") if path.stat().st_mtime >= saved):
        record = read_json(path)
        with suppress(InputError):  # from another release
            used = load_settings(record["config"]).plain()
            if own["samples"] in (None, used["samples"]):
                changes[next((each for each in TARGETS if each in record["command"]), TRAINING)] = _beyond(own, used)
    return changes


def _beyond(own: Layer, used: Layer) -> Layer:
    return {
        name: _beyond(inner, value)
        if isinstance(inner := own.get(name), Mapping) and isinstance(value, Mapping)
        else value
        for name, value in used.items()
        if value != own.get(name)
    }
