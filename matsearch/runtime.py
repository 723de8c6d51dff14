"""ONNX Runtime sessions."""

from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any

from matsearch.errors import CatalogError

DEVICES = ("auto", "cpu", "cuda")
CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"

_NO_GPU = "ONNX Runtime cannot start CUDA here: check the GPU, its driver and the CUDA libraries, or use --device cpu"
# The smallest ONNX model, y = Identity(x), to try a provider with.
_IDENTITY = bytes.fromhex(
    "08083a2f0a100a017812017922084964656e746974791201675a0b0a017812060a0408011200620b0a017912060a040801120042040a001011"
)


def bulk_device(device: str) -> str:
    """For indexing, which is long enough to repay starting CUDA, `auto` is the GPU if one works."""
    if device == "cpu":
        return device
    try:
        open_session(_IDENTITY, "cuda")
    except CatalogError:
        if device == "cuda":
            raise
        return "cpu"
    return "cuda"


def open_session(model: bytes | Path, device: str = "auto", optimise: bool = True) -> Any:
    """A session on one thread: a query's batch is done before a pool has started, and an indexer has a process a core.

    For the same reason `auto` is the CPU, since starting CUDA takes longer than any query.
    """
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3  # errors only
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    wanted = CUDA if device == "cuda" else CPU
    if wanted not in onnxruntime.get_available_providers():
        raise CatalogError("this ONNX Runtime has no CUDA support: install onnxruntime-gpu, or use --device cpu")
    if wanted == CPU:
        return onnxruntime.InferenceSession(model, options, providers=[CPU])

    onnxruntime.set_default_logger_severity(4)  # a missing library is told below, in one line
    # TF32 would move predictions in their third digit.
    providers = [(CUDA, {"use_tf32": "0"})]
    try:
        with redirect_stdout(StringIO()):
            onnxruntime.preload_dlls()  # finds the CUDA libraries that pip installed
            # With its fallback on, a failing GPU is announced on standard output and the work goes on without it.
            session = onnxruntime.InferenceSession(model, options, providers=providers, enable_fallback=False)
    except Exception as error:  # its errors share no base class
        raise CatalogError(_NO_GPU) from error
    if session.get_providers()[0] != CUDA:
        raise CatalogError(_NO_GPU)
    return session
