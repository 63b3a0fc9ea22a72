"""The population that a risk is stated for."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from hdp.errors import InputError
from hdp.tasks import Task
from hdp.tasks.dataset import Seen

CLINIC, TRAINING = "clinic", "training"


@dataclass(frozen=True)
class Setting:
    """A line in log odds, from the risk in its `base` to the risk in this population."""

    name: str
    population: str  # completes "Of 100 patients like this ..."
    slope: float = 1.0
    intercept: float = 0.0
    prevalence: float | None = None  # for predictive values; by default the training patients'
    base: str = TRAINING  # or CLINIC

    @property
    def key(self) -> str:
        """What the commands and scored files call it: `clinic`, `training`, or else its name."""
        unchanged = (self.slope, self.intercept, self.prevalence) == (1, 0, None)
        return self.base if unchanged else self.name

    def __post_init__(self) -> None:
        if not (0 < self.slope < np.inf and np.isfinite(self.intercept)):
            raise InputError("A setting needs a positive slope and a finite intercept.")

    def __call__(self, log_odds: np.ndarray) -> np.ndarray:
        return self.slope * log_odds + self.intercept


def training_setting(task: Task, seen: Seen) -> Setting:
    return Setting(f"Training population ({seen.prevalence:.0%})", task.population)


def at_prevalence(seen: Seen, prevalence: float) -> Setting:
    """Assumes that only the share of ill patients differs, not how they or the others present."""
    if not 0 < prevalence < 1:
        raise InputError("A prevalence is a share between 0 and 1, such as 0.088 for 8.8%.")
    share = f"{100 * prevalence:.3g}%"
    return Setting(
        f"Chosen prevalence ({share})",
        f"in a clinic with a prevalence of {share}",
        intercept=float(logit(prevalence) - logit(seen.prevalence)),
        prevalence=prevalence,
    )


def named_settings(task: Task, seen: Seen) -> list[Setting]:
    """Those that need no input from the user. The first is the task's default."""
    today = Setting("Chest-pain clinic today", "in a chest-pain clinic today", base=CLINIC)
    settings = [*[today] * bool(task.clinic_fields), training_setting(task, seen)]
    return list(dict.fromkeys([Setting(**task.setting), *settings])) if task.setting else settings


def get_setting(task: Task, seen: Seen, key: str) -> Setting:
    settings = {one.key: one for one in named_settings(task, seen) if one.key == one.base}
    if key not in settings:
        raise InputError(f"{task.name} has no setting {key!r}. Choose from: {', '.join(settings)}.")
    return settings[key]
