"""The trained U-Net as an ONNX graph for CPUs: in 8-bit integers, unless that would change its masks."""

import io
import logging
import tempfile
import warnings
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import CalibrationDataReader, CalibrationMethod, QuantType, quantize_static
from scipy.ndimage import binary_dilation
from torch import Tensor, nn

from milcam.io.files import written
from milcam.io.images import Pixels
from milcam.io.packs import Tiles
from milcam.nets.network import Network, root_log_odds
from milcam.nets.onnx_engine import INPUT, OnnxEngine

log = logging.getLogger(__name__)
SAMPLE_TILES, SAMPLE_SIDE = 96, 256
CALIBRATION_TILES = 24
WEIGHT_LEVELS = 64  # on each side of 0: full-range weights overflow on CPUs without VNNI
LEAST_AGREEMENT = 0.99


class _FromBytes(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, images: Tensor) -> Tensor:
        maps = self.network.encoder(images.permute(0, 3, 1, 2).float() / 255)
        return root_log_odds(self.network.pixel_head(self.network.decoder(maps)))


class _Samples(CalibrationDataReader):
    def __init__(self, batches: list[Pixels]) -> None:
        self._batches = batches

    def __len__(self) -> int:
        return len(self._batches)

    def set_range(self, start_index: int, end_index: int) -> None:
        self._inputs = ({INPUT: batch} for batch in self._batches[start_index:end_index])

    def get_next(self) -> dict[str, Pixels] | None:
        return next(self._inputs, None)


def write_cpu_graph(network: Network, tiles: Tiles, threads: int, path: Path) -> None:
    samples = _sample_windows(tiles, network.stride)
    with tempfile.TemporaryDirectory() as scratch:
        exact, rough = Path(scratch, "float.onnx"), Path(scratch, "int8.onnx")
        graph = _export(network, samples[0], exact)
        _quantize(graph, samples[:: -(-len(samples) // CALIBRATION_TILES)], rough)
        agreement = _agreement(exact.read_bytes(), rough.read_bytes(), samples, threads)
        chosen = rough if agreement >= LEAST_AGREEMENT else exact
        log.info("8-bit masks agree with float ones at %.4f. Keeping %s.", agreement, chosen.stem)
        with written(path) as partial:
            partial.write_bytes(chosen.read_bytes())


def rounded_by_kernel(weights: np.ndarray) -> np.ndarray:
    """Round to each filter's 7-bit grid so that every kernel keeps its sum.

    Neighbouring pixels are alike, so errors that cancel within a kernel hardly reach the output.
    """
    step = np.abs(weights).max(axis=(1, 2, 3), keepdims=True) / WEIGHT_LEVELS + 1e-20
    exact = (weights / step).reshape(len(weights), weights.shape[1] if weights.shape[2] > 1 else 1, -1)
    levels = np.rint(exact)
    owed = np.rint((exact - levels).sum(axis=2, keepdims=True))
    nearness = ((levels - exact) * np.sign(owed)).argsort(axis=2).argsort(axis=2)
    levels += np.sign(owed) * (nearness < np.abs(owed))
    return np.asarray(levels.clip(-WEIGHT_LEVELS, WEIGHT_LEVELS).reshape(weights.shape) * step, np.float32)


def _quantize(graph: onnx.ModelProto, samples: list[Pixels], path: Path) -> None:
    exact = [node.name for node in graph.graph.node if node.op_type == "Conv"][-1:]
    filters = {node.input[1] for node in graph.graph.node if node.op_type == "Conv" and node.name not in exact}
    for tensor in (tensor for tensor in graph.graph.initializer if tensor.name in filters):
        tensor.CopyFrom(
            onnx.numpy_helper.from_array(rounded_by_kernel(onnx.numpy_helper.to_array(tensor)), tensor.name)
        )
    _with_four_channels(graph.graph)
    logging.disable(logging.WARNING)  # its advice to preprocess does not apply to a graph that is already folded
    with redirect_stdout(io.StringIO()):
        quantize_static(
            graph,
            path,
            _Samples(samples),
            per_channel=True,
            reduce_range=True,
            activation_type=QuantType.QUInt8,
            op_types_to_quantize=["Conv", "ConvTranspose", "Relu", "Add", "MaxPool", "Resize", "Slice", "Concat"],
            nodes_to_exclude=exact,
            calibrate_method=CalibrationMethod.Percentile,
            extra_options={"CalibPercentile": 99.999, "CalibTensorRangeSymmetric": False, "CalibStridedMinMax": 1},
        )
    logging.disable(logging.NOTSET)


def _with_four_channels(graph: onnx.GraphProto) -> None:
    """The fast 8-bit kernels take channels by fours, so the first layer gets an empty one beside the colours."""
    at, first = next((at, node) for at, node in enumerate(graph.node) if node.op_type == "Conv")
    weights = next(tensor for tensor in graph.initializer if tensor.name == first.input[1])
    if weights.dims[1] != 3:
        return
    widened = np.pad(onnx.numpy_helper.to_array(weights), [(0, 0), (0, 1), (0, 0), (0, 0)])
    weights.CopyFrom(onnx.numpy_helper.from_array(widened, weights.name))
    graph.initializer.append(onnx.numpy_helper.from_array(np.array([0, 0, 0, 0, 0, 1, 0, 0]), "one_channel"))
    colours, first.input[0] = first.input[0], "four_channels"
    graph.node.insert(at, onnx.helper.make_node("Pad", [colours, "one_channel"], ["four_channels"], "widen"))


def _sample_windows(tiles: Tiles, stride: int) -> list[Pixels]:
    windows = []
    for tile in tiles.all[:: -(-len(tiles.all) // SAMPLE_TILES)]:
        pixels = tiles.pixels.read(tile, 0, SAMPLE_SIDE)[:, :SAMPLE_SIDE]
        windows.append(np.pad(pixels, [*((0, -size % stride) for size in pixels.shape[:2]), (0, 0)], "edge")[None])
    return windows


def _export(network: Network, sample: Pixels, path: Path) -> onnx.ModelProto:
    with warnings.catch_warnings(action="ignore"):  # tracing fixes the pooling's padding, which windows never need
        torch.onnx.export(
            _FromBytes(network).eval(),
            (torch.from_numpy(sample),),
            path,
            input_names=[INPUT],
            dynamic_axes={INPUT: {0: "batch", 1: "height", 2: "width"}},
            dynamo=False,
        )
    graph = onnx.load(path)
    onnx.helper.set_model_props(graph, {"stride": str(network.stride)})
    onnx.save(graph, path)
    return graph


def _agreement(first: bytes, second: bytes, samples: list[Pixels], threads: int) -> float:
    """The share of either graph's root pixels that touch the other's. Edges may flicker, but pieces must stay."""
    engines, touching, total = (OnnxEngine(first, threads), OnnxEngine(second, threads)), 1, 1
    for sample in samples:
        masks = [engine(sample)[0] > 0 for engine in engines]
        for one, other in (masks, masks[::-1]):
            touching += int(np.count_nonzero(one & binary_dilation(other)))
            total += int(np.count_nonzero(one))
    return float(touching / total)
