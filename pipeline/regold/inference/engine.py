"""Device selection and output handling for CTranslate2."""

import ctypes
import os
import sys
from functools import cache
from typing import Any

import ctranslate2
import numpy as np
from numpy.typing import NDArray

type FloatArray = NDArray[np.float32]

_CUBLAS_LIBRARY = "cublas64_12.dll" if sys.platform == "win32" else "libcublas.so.12"
_MAX_WORKER_COUNT = 16


def get_worker_count() -> int:
    return min(os.process_cpu_count() or 1, _MAX_WORKER_COUNT)


@cache
def select_device() -> str:
    """CTranslate2's own `auto` selects a GPU even without cuBLAS, and then fails at the first call."""
    if not ctranslate2.get_cuda_device_count():
        return "cpu"
    try:
        ctypes.CDLL(_CUBLAS_LIBRARY)
    except OSError:
        return "cpu"
    return "cuda"


def get_engine_options() -> dict[str, Any]:
    """One single-threaded worker per core: short inputs run faster concurrently than split across cores."""
    return {"device": select_device(), "compute_type": "int8", "inter_threads": get_worker_count(), "intra_threads": 1}


def to_array(output: Any) -> FloatArray:
    if output.device != "cpu":
        output = output.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu)
    return np.array(output)
