"""Scoring windows with ONNX Runtime, which on a CPU is faster than PyTorch and loads in a tenth of the time."""

import numpy as np
import onnxruntime

from milcam.io.images import Pixels, Scores, resize

INPUT = "images"


class OnnxEngine:
    """Threads may share one."""

    def __init__(self, graph: bytes, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self.stride = int(self._session.get_modelmeta().custom_metadata_map["stride"])
        self._takes_planes = self._session.get_inputs()[0].shape[1] == 3  # as models of format 1 do

    def __call__(self, batch: Pixels) -> Scores:
        (coarse,) = self._session.run(None, {INPUT: batch.transpose(0, 3, 1, 2) if self._takes_planes else batch})
        return np.stack([resize(logits, batch.shape[1:]) for logits in coarse])
