"""One patient under one model: all that the page, the report and the letter say."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hdp import wording
from hdp.errors import InputError
from hdp.risk.decision import DecisionPoints
from hdp.risk.guideline import guideline_line, published_scores
from hdp.risk.shapley import Explanation
from hdp.tasks import Field, Unit

if TYPE_CHECKING:
    from hdp.risk.model import RiskModel


@dataclass(frozen=True, eq=False)
class Consultation:
    model: "RiskModel"
    patient: pd.DataFrame
    points: DecisionPoints = DecisionPoints()  # noqa: RUF009 (a tuple)
    units: Mapping[str, Unit] | None = None  # by field, where it was entered in another unit

    def __post_init__(self) -> None:
        if len(self.patient) != 1:
            raise InputError(f"A consultation is of one patient, not {len(self.patient)}.")

    @cached_property
    def codes(self) -> np.ndarray:
        return self.model.task.encode(self.patient)[0]

    @cached_property
    def estimate(self) -> pd.Series:
        return self.model.estimate(self.patient).iloc[0]

    @cached_property
    def explanation(self) -> Explanation:
        return self.model.explain(self.patient)

    @property
    def risk(self) -> float:
        return float(self.estimate["risk"])

    @property
    def interval(self) -> str:
        return wording.interval(self.estimate["risk_low"], self.estimate["risk_high"])

    @property
    def sentence(self) -> str:
        task = self.model.task
        population, count = self.model.setting.population, wording.in_a_hundred(self.risk)
        return f"Of 100 {task.noun}s like this {population}, {count} {task.event}."

    @property
    def zone(self) -> str:
        """Where the risk lies among the decision points. A benchmark task decides nothing."""
        return "" if self.model.task.benchmark else f"{self.points.describe(self.risk)}."

    @property
    def findings(self) -> list[tuple[Field, str]]:
        pairs = zip(self.model.task.fields, self.codes, strict=True)
        units = self.units or {}
        return [(f, f.brief(code, units.get(f.name))) for f, code in pairs if not np.isnan(code)]

    @property
    def not_done(self) -> list[str]:
        pairs = zip(self.model.task.fields, self.codes, strict=True)
        return [field.label for field, code in pairs if np.isnan(code)]

    @property
    def guideline(self) -> str:
        """The guideline's pre-test probability or the task's plain rule, if it has either."""
        task = self.model.task
        if scores := published_scores(task):
            return f"Guideline pre-test probability: {guideline_line(scores, self.patient)}"
        if task.rule:
            met = task.rule.holds(dict(zip(task.names, self.codes, strict=True)))
            verdict = "met" if met else "not met"
            return f"A rule that describes these data ({task.rule.text}) is {verdict}."
        return ""

    @property
    def cautions(self) -> list[str]:
        task, seen = self.model.task, self.model.seen
        outside = [self._beside_seen(int(i)) for i in np.flatnonzero(seen.unfamiliar(self.codes))]
        flag = f"Outside the training range, so less certain: {'; '.join(outside)}."
        return [text for text in (*self._swapped, flag if outside else "", task.caution) if text]

    def _beside_seen(self, index: int) -> str:
        field, seen = self.model.task.fields[index], self.model.seen
        unit = (self.units or {}).get(field.name)
        finding = f"{field.label} {field.brief(self.codes[index], unit)}"
        if field.levels:
            return finding
        low, high = (field.brief(end[index], unit).split()[0] for end in (seen.low, seen.high))
        return f"{finding} (seen: {low} to {high})"

    @property
    def _swapped(self) -> list[str]:
        task = self.model.task
        values = dict(zip(task.names, self.codes, strict=True))
        return [
            f"{field.label} is above {wording.in_sentence(task.field(field.at_most).label)}: "
            "check that they were not swapped."
            for field in task.fields
            if values[field.name] > values.get(field.at_most, np.inf)
        ]

    def letter(self) -> str:
        """A paragraph to paste into a letter."""
        task, model = self.model.task, self.model
        known = "; ".join(f"{field.label}: {value}" for field, value in self.findings)
        parts = [
            f"Estimated probability of {wording.in_sentence(task.outcome_label)}: "
            f"{wording.percent(self.risk)} (95% calibration range {self.interval}).",
            self.sentence,
            f"{known}.",
            f"Not done: {', '.join(map(wording.in_sentence, self.not_done))}."
            * bool(self.not_done),
            self.guideline,
            *self.cautions,
            f"From hdp ({model.label}, version {model.version}), a research tool and not a "
            "medical device.",
        ]
        return " ".join(filter(None, parts))
