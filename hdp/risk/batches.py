"""Scoring any number of rows, on several cores."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING

import joblib
import numpy as np
from threadpoolctl import ThreadpoolController

from hdp.methods.calibration import Platt

if TYPE_CHECKING:
    from hdp.methods.base import Classifier

_CHUNK = 4096
_libraries = cache(ThreadpoolController)  # finding them takes milliseconds


def score(estimator: "Classifier", calibration: Platt, codes: np.ndarray) -> np.ndarray:
    """Calibrated log odds. BLAS is limited here too, for the API: `hdp.threads` says why."""
    with _libraries().limit(limits=1, user_api="blas"):
        if len(codes) <= _CHUNK // 2:
            return calibration(estimator.decision_function(codes) if len(codes) else np.empty(0))
        chunks = np.array_split(codes, 2 * -(-len(codes) // (2 * _CHUNK)))
        with ThreadPoolExecutor(min(4, joblib.cpu_count())) as threads:
            scores = np.concatenate(list(threads.map(estimator.decision_function, chunks)))
    return calibration(scores)
