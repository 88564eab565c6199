"""How a job's process is set up."""

import atexit
import gc
import os


def prepare_process() -> None:
    """Before the libraries load."""
    # Looking for garbage among PyTorch's objects, or a season's records, would take a third of a short job.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    os.environ["OPENCV_FOR_THREADS_NUM"] = "1"  # our own threads take one image each
