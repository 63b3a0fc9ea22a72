"""A method's settings, and the ranges within which they are searched."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

Params = dict[str, Any]


@dataclass(frozen=True)
class Between:
    """A number, searched on a log scale unless its range reaches zero."""

    default: float
    low: float
    high: float


class Choice:
    """One of some values. The first is the default."""

    def __init__(self, *values: Any) -> None:
        self.values = values
        self.default = values[0]


Space = Mapping[str, Between | Choice]


def defaults(space: Space) -> Params:
    return {name: setting.default for name, setting in space.items()}
