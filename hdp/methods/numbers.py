"""A fitted model as named arrays, which is all that is stored of it."""

from collections.abc import Mapping

import numpy as np

Numbers = dict[str, np.ndarray]


def under(prefix: str, numbers: Mapping[str, object]) -> Numbers:
    return {f"{prefix}/{name}": np.asarray(values) for name, values in numbers.items()}


def within(prefix: str, numbers: Numbers) -> Numbers:
    """The inverse of `under`."""
    start = f"{prefix}/"
    return {name.removeprefix(start): numbers[name] for name in numbers if name.startswith(start)}
