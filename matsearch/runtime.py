"""ONNX Runtime sessions."""

from pathlib import Path
from typing import Any

from matsearch.errors import CatalogError

DEVICES = ("auto", "cpu", "cuda")
CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


def open_session(model: Path, device: str = "auto") -> Any:
    """A session on one thread: a query's batch is done before a pool has started, and an indexer has a process a core.

    For the same reason `auto` is the CPU, since starting CUDA takes longer than any query.
    """
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3  # errors only
    wanted = CUDA if device == "cuda" else CPU
    if wanted in onnxruntime.get_available_providers():
        # With its fallback on, a failing GPU is announced on standard output and the work goes on without it.
        session = onnxruntime.InferenceSession(str(model), options, providers=[wanted], enable_fallback=False)
        if session.get_providers()[0] == wanted:
            return session
    raise CatalogError("ONNX Runtime cannot use a GPU here: install onnxruntime-gpu, or use --device cpu")
