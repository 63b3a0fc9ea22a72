"""One description of a field drives the form, the file reader, the checks and the charts."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

View = Literal["demographic", "clinical", "diagnostic"]


@dataclass(frozen=True)
class Level:
    """One value of a category: its name in files, its label on screen, other words for it."""

    name: str
    label: str
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Unit:
    """Another unit that a field is reported in. Multiply by `factor` to get the field's own."""

    name: str
    factor: float


@dataclass(frozen=True, kw_only=True)
class Field:
    name: str
    label: str
    stage: str  # the part of the work-up that gives it, and its heading on the form
    view: View = "clinical"  # the multi-view method's grouping
    required: bool = False
    help: str = ""
    aliases: tuple[str, ...] = ()  # other column headers
    test: str = ""  # what to order to learn it, where that is narrower than the stage
    trend: int = 0  # +1 or -1 where risk is known to only rise or only fall with the value

    # A category has levels. Models see an ordered one as a number, any other as indicators.
    levels: tuple[Level, ...] = ()
    ordered: bool = True

    # A number has the range of what is possible, which is wider than what training saw.
    unit: str = ""
    low: float = -np.inf
    high: float = np.inf
    decimals: int = 0  # as usually reported
    count: bool = False  # whole numbers only
    skewed: bool = False  # models see its logarithm
    zero_is_gap: bool = False  # files write 0 for "not measured"
    other_units: tuple[Unit, ...] = ()

    @property
    def title(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label

    @property
    def level_names(self) -> tuple[str, ...]:
        return tuple(level.name for level in self.levels)

    @property
    def allowed(self) -> str:
        """What a value must be, to end the sentence "... must be"."""
        if self.levels:
            return "one of " + ", ".join(self.level_names)
        kind = "a whole number" if self.count else "a number"
        if np.isinf([self.low, self.high]).all():
            return kind
        return f"{kind} from {self.low:g} to {self.high:g} {self.unit}".strip()

    def impossible(self, codes: np.ndarray) -> np.ndarray:
        """Which of a number's values no patient can have. A gap is not impossible."""
        wrong = np.isinf(codes) | (codes < self.low) | (codes > self.high)
        return wrong | (np.floor(codes) < codes) if self.count else wrong

    def brief(self, code: float) -> str:
        """A coded value in the clinic's words. What follows a colon in a label is for the form."""
        if np.isnan(code):
            return "not done"
        if self.levels:
            return self.levels[int(code)].label.partition(": ")[0]
        return f"{np.format_float_positional(float(f'{code:.6g}'), trim='-')} {self.unit}".strip()


YES_NO = (
    Level("no", "No", ("n", "false", "f", "0", "absent", "negative")),
    Level("yes", "Yes", ("y", "true", "t", "1", "present", "positive")),
)
SEXES = (
    Level("female", "Female", ("f", "w", "woman", "0")),
    Level("male", "Male", ("m", "man", "1")),
)
GLUCOSE_MMOL = Unit("mmol/L", 18.016)
