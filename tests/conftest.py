import os
import shutil

import pytest
from filelock import FileLock
from hypothesis import settings
from support import TINY, config_with, run

from milcam.example import write_example
from milcam.io.packs import Tiles
from milcam.nets.device import choose_device
from milcam.stages.tiling import make_tiles
from milcam.study.loading import load_study

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    return write_example(tmp_path_factory.mktemp("example"), tubes=8, size=(160, 128)).parent


@pytest.fixture
def study(example, tmp_path):
    """An untrained study, free to change."""
    return shutil.copytree(example, tmp_path / "study")


@pytest.fixture(scope="session")
def trained(example, tmp_path_factory):
    """Trained once, and copied for each of pytest's processes."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    with FileLock(shared / "trained.lock"):
        if not (shared / "trained/results/report.html").exists():
            run(shutil.copytree(example, shared / "trained", dirs_exist_ok=True))
    return shutil.copytree(shared / "trained", tmp_path_factory.mktemp("copy") / "study")


@pytest.fixture
def trained_copy(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "study")


@pytest.fixture(scope="session")
def cpu():
    return choose_device("cpu", mixed_precision=False)


@pytest.fixture(scope="session")
def tiles(example, tmp_path_factory):
    config, folder = config_with(TINY, samples=str(example / "samples.tsv")), tmp_path_factory.mktemp("tiles")
    make_tiles(load_study(config), config.tiling, "labels", 0, 2, folder / "tiles.json", folder / "tiles.bin")
    return Tiles(folder / "tiles.json", folder / "tiles.bin")


@pytest.fixture(scope="module")
def browser():
    from browser import chromium

    with chromium() as started:
        yield started


@pytest.fixture
def opened(browser):
    """Opens an address in a further tab."""
    from browser import tabs_of

    with tabs_of(browser) as opener:
        yield opener
