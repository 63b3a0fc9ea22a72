"""One description of a field drives the form, the file reader, the checks and the charts."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

View = Literal["demographic", "clinical", "diagnostic"]
# A change to one of these takes effect at the next training.
SHAPING = ("ordered", "indicator_levels", "skewed", "trend", "normal", "required", "stage", "view")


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
    learned: bool = True  # False where no training patient had it, and a setting brings its weight
    help: str = ""
    aliases: tuple[str, ...] = ()  # other column headers
    vague: tuple[str, ...] = ()  # headers that also name other things, so the values must agree
    unlike: tuple[str, ...] = ()  # words by which a header means something else, as LDL
    test: str = ""  # what to order to learn it, where that is narrower than the stage
    trend: int = 0  # +1 or -1 where risk is known to only rise or only fall with the value
    # Where risk is lowest, if that is not at an end: a number from which it rises either way, or
    # the level of an unordered category than which no other is better.
    normal: float | str | None = None

    # A category has levels. Models see an ordered one as a number, any other as indicators.
    levels: tuple[Level, ...] = ()
    ordered: bool = True
    indicator_levels: tuple[str, ...] = ()  # these break the order, so get an indicator as well

    # A number has the range of what is possible, which is wider than what training saw.
    unit: str = ""
    low: float = -np.inf
    high: float = np.inf
    decimals: int = 0  # as usually reported
    count: bool = False  # whole numbers only
    skewed: bool = False  # models see its logarithm
    zero_is_gap: bool = False  # files write 0 for "not measured"
    other_units: tuple[Unit, ...] = ()
    stated_units: tuple[Unit, ...] = ()  # rare ones: converted where a file names them
    paired: int = 0  # 1 or 2: its place in a pressure written as 120/80
    unit_required: bool = False  # a typed number could be in either unit, so the form asks
    at_most: str = ""  # another field that this one should not exceed

    @property
    def shape(self) -> dict[str, Any]:
        """All of it that a fitted model depends on."""
        return {name: getattr(self, name) for name in ("name", "level_names", *SHAPING)}

    @property
    def title(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label

    @property
    def rising(self) -> str:
        """The label, with the level that counts as high where that is not plain."""
        either = len(self.levels) == 2 and self.level_names[1] != "yes"
        return f"{self.label}: {self.brief(1)}" if either else self.label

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
        if np.isinf([self.low, self.high]).any():
            end = f"{self.low:g} or more" if np.isinf(self.high) else f"{self.high:g} or less"
            return f"{kind}, {end} {self.unit}".strip()
        return f"{kind} from {self.low:g} to {self.high:g} {self.unit}".strip()

    def impossible(self, codes: np.ndarray) -> np.ndarray:
        """Which of a number's values no patient can have. A gap is not impossible."""
        wrong = np.isinf(codes) | (codes < self.low) | (codes > self.high)
        return wrong | (np.floor(codes) < codes) if self.count else wrong

    def brief(self, code: float, unit: Unit | None = None) -> str:
        """A coded value in the clinic's words. What follows a colon in a label is for the form."""
        if np.isnan(code):
            return "not done"
        if self.levels:
            return self.levels[int(code)].label.partition(": ")[0]
        value = code / unit.factor if unit else code
        figure = np.format_float_positional(value, max(2, self.decimals + 1), trim="-")
        return f"{figure} {unit.name if unit else self.unit}".strip()


@dataclass(frozen=True)
class Coding:
    """What one family of files means by its codes: per field, a code's level, or None for a gap."""

    name: str
    label: str
    codes: Mapping[str, Mapping[str, str | None]]
    inverted: bool = False  # an outcome of 0 means ill


@dataclass(frozen=True, kw_only=True)
class FileForms:
    """How other people's files hold a task's patients, beyond each field's own aliases."""

    outcome_words: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())  # for 0, and for 1
    outcome_hints: tuple[str, ...] = ()  # how words start in the header of a likely outcome
    stricter_outcome: str = ""  # what a public copy means if it counts fewer patients as ill
    short_names: tuple[str, ...] = ()  # the publisher's headers, in whose company `ca` is clear
    women_only: bool = False
    codings: tuple[Coding, ...] = ()  # the first is the publisher's
    # Per field, the level that a public copy's word names, and the level that it stands for.
    copied_words: Mapping[str, Mapping[str, str]] = dataclasses.field(default_factory=dict)
    match_on: tuple[str, ...] = ()  # the few fields by which a training patient is recognised
    bare_columns: tuple[str, ...] = ()  # of a file with no header; the outcome may follow them
    shareable: bool = True  # whether training rows may be handed out as a sample


YES_NO = (
    Level("no", "No", ("n", "false", "f", "0", "absent", "absence", "negative", "neg")),
    Level("yes", "Yes", ("y", "true", "t", "1", "present", "presence", "positive", "pos")),
)
SEXES = (
    Level("female", "Female", ("f", "w", "woman", "women", "fem", "0")),
    Level("male", "Male", ("m", "man", "men", "1")),
)
AGE_ALIASES = ("patient age", "age at visit", "age at test")
SEX_ALIASES = ("gender", "patient sex", "sex at birth", "biological sex", "birth sex")
SYSTOLIC_ALIASES = ("systolic", "sbp", "sys bp", "systolic bp", "systolic blood pressure")
DIASTOLIC_ALIASES = ("diastolic", "dbp", "dia bp", "diastolic blood pressure")
PRESSURE_NAMES = ("bp", "blood pressure", "bp sys dia", "sbp dbp", "systolic diastolic")
OUTCOME_ALIASES = ("outcome", "target", "diagnosis")
VAGUE_OUTCOMES = ("class", "label", "result", "output", "status", "type", "condition")
KILOPASCALS, GRAMS_A_LITRE = Unit("kPa", 7.50062), Unit("g/L", 100)
GLUCOSE_MMOL = Unit("mmol/L", 18.016)
UNIT_ALIASES = {
    "years": ("y", "yr", "yrs", "year"),
    "/min": ("bpm", "1/min", "per min", "per minute", "beats/min", "beats per minute", "b/min"),
    "Agatston": ("AU", "Agatston units", "Agatston score"),
    "kg/m²": ("weight in kg/(height in m)^2",),
    "mg/dL": ("mg%", "mg/100 mL"),
    "mmol/L": ("mmol", "mM"),
    "ng/mL": ("µg/L", "mcg/L", "microg/L"),
    "ng/L": ("pg/mL",),
    "µU/mL": ("mU/L", "µIU/mL", "mIU/L", "mu U/mL", "mcU/mL"),
}
