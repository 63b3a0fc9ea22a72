"""Scoring any number of rows, on several cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from hdp.threads import one_thread

_CHUNK = 4096


def in_batches(score: Callable[[np.ndarray], np.ndarray], codes: np.ndarray) -> np.ndarray:
    with one_thread():
        if len(codes) <= _CHUNK // 2:
            return score(codes)
        chunks = np.array_split(codes, 2 * -(-len(codes) // (2 * _CHUNK)))
        with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as threads:
            return np.concatenate(list(threads.map(score, chunks)))
