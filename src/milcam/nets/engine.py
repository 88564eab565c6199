"""The trained U-Net as it is shipped. A training run's masks and `predict`'s both come from here."""

from functools import partial
from pathlib import Path

from milcam.io.images import Pixels, Scores, rescale
from milcam.io.maps import PLAIN_SOIL, rounded
from milcam.nets.gpus import may_use_a_gpu
from milcam.nets.onnx_engine import OnnxEngine
from milcam.nets.windows import HEEDED_STRIDES, Scorer, score_in_windows


class Engine:
    """PyTorch on a GPU, and the ONNX graph on a CPU. Threads may share one."""

    def __init__(
        self,
        weights: Path,
        cpu_graph: Path,
        device: str,
        mixed_precision: bool,
        threads: int,
        lent: tuple[Scorer, str] | None = None,
    ) -> None:
        """`lent` is another engine's scorer and device."""
        on_gpu = _gpu_scorer(weights, device, mixed_precision) if not lent and may_use_a_gpu(device) else None
        self.scorer, self.device = lent or on_gpu or _cpu_scorer(cpu_graph, threads)

    def scores(self, image: Pixels, scale: float) -> Scores:
        """Log-odds at the working scale, as they come back from storage."""
        (logits,) = self.scorer([rescale(image, scale)])
        return rounded(logits, PLAIN_SOIL, out=logits)


def _cpu_scorer(graph: Path, threads: int) -> tuple[Scorer, str]:
    engine = OnnxEngine(graph.read_bytes(), threads)
    return partial(score_in_windows, engine, stride=engine.stride, reach=HEEDED_STRIDES), "CPU, ONNX Runtime"


def _gpu_scorer(weights: Path, request: str, mixed_precision: bool) -> tuple[Scorer, str] | None:
    # Importing PyTorch takes seconds, which a CPU need not spend.
    from milcam.nets.device import choose_device
    from milcam.nets.inference import on_device, score_images
    from milcam.nets.network import load_network

    if not (device := choose_device(request, mixed_precision)).is_gpu:
        return None
    on_device(network := load_network(weights), device)
    return partial(score_images, network, device=device), str(device)
