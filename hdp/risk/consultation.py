"""One patient under one model: all that the page, the report and the letter say."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hdp import wording
from hdp.errors import InputError
from hdp.risk import likelihood
from hdp.risk.clinic import REPLACED_BY
from hdp.risk.decision import EscBands, Points
from hdp.risk.guideline import esc_2024, guideline_line, published_scores
from hdp.risk.setting import TRAINING
from hdp.risk.shapley import Explanation
from hdp.tasks import Field, Unit

if TYPE_CHECKING:
    from hdp.risk.model import RiskModel


@dataclass(frozen=True, eq=False)
class Consultation:
    model: "RiskModel"
    patient: pd.DataFrame
    chosen_points: Points | None = None  # the `clinic` setting keeps the guideline's bands
    units: Mapping[str, Unit] | None = None  # by field, where it was entered in another unit

    def __post_init__(self) -> None:
        if len(self.patient) != 1:
            raise InputError(f"A consultation is of one patient, not {len(self.patient)}.")

    @cached_property
    def codes(self) -> np.ndarray:
        """Of the findings that count, in the order of `model.task`."""
        codes, clinic = self.model.encode(self.patient), self.model.clinic
        return (clinic.used(codes) if clinic else codes)[0]

    @property
    def points(self) -> Points:
        usual = self.model.decision_points
        return usual if self.model.clinic else self.chosen_points or usual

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
        """Empty in the `clinic` setting while the model has no test to weigh."""
        return wording.interval(self.estimate["risk_low"], self.estimate["risk_high"])

    @property
    def interval_name(self) -> str:
        return "95% range of the model’s part" if self.model.clinic else "95% range"

    @property
    def sentence(self) -> str:
        task = self.model.task
        event = task.event.replace("had ", "have ", 1) if self.model.clinic else task.event
        population, count = self.model.setting.population, wording.in_a_hundred(self.risk)
        return f"Of 100 {task.noun}s like this {population}, {count} {event}."

    @property
    def zone(self) -> str:
        """Where the risk lies among the decision points. A benchmark task decides nothing, and
        nor does a task of the user's own until they choose its points."""
        task = self.model.task
        if task.benchmark or not (task.layout or self.chosen_points):
            return ""
        return f"{self.points.describe(self.risk)}{' likelihood' * bool(self.model.clinic)}."

    @property
    def advice(self) -> str:
        """What the guideline says of this likelihood, in the `clinic` setting."""
        if not (clinic := self.model.clinic):
            return ""
        bands, codes = EscBands(), self.model.encode(self.patient)
        review = "A test was abnormal, which needs review whatever this figure."
        abnormal = clinic.abnormal(codes)[0]
        if clinic.imaged(codes)[0]:
            done = "The bands of ESC 2024 guide the first imaging test, which has been done."
            return f"{review} {done}" if abnormal else done
        if abnormal and bands.zone(self.risk) == 0:
            return review
        suggestion = bands.suggestion(self.risk, clinic.has_any(codes, "calcium_score")[0])
        return f"At this likelihood, ESC 2024 suggests {suggestion}."

    @cached_property
    def as_trained(self) -> str:
        """One line for the model alone, in the `clinic` setting."""
        if not self.model.clinic:
            return ""
        alone = self.model.in_setting(TRAINING)
        risk = wording.percent(alone.risk(self.patient)[0])
        return f"The model alone, for patients {alone.setting.population}: {risk}."

    @property
    def unused(self) -> list[Field]:
        """The findings that were given and do not count in this setting."""
        task, used = self.model.task.extended, [field for field, _ in self.findings]
        given = ~np.isnan(task.encode(self.patient)[0])
        return [field for field in compress(task.fields, given) if field not in used]

    @property
    def findings(self) -> list[tuple[Field, str]]:
        pairs = zip(self.model.task.fields, self.codes, strict=True)
        units = self.units or {}
        return [(f, f.brief(code, units.get(f.name))) for f, code in pairs if not np.isnan(code)]

    @property
    def not_done(self) -> list[str]:
        """In the `clinic` setting, without the old tests that no clinic would now do."""
        old = REPLACED_BY if self.model.clinic else ()
        lacking = compress(self.model.task.fields, np.isnan(self.codes))
        return [field.label for field in lacking if field.name not in old]

    @property
    def blanks(self) -> str:
        """`not_done` in words. A question that was not answered is no test."""
        asked = {field.label for field in self.model.task.fields if likelihood.is_question(field)}
        groups = {
            "Not known": [label for label in self.not_done if label in asked],
            "Not done": [label for label in self.not_done if label not in asked],
        }
        return " ".join(
            f"{words}: {', '.join(map(wording.in_sentence, labels))}."
            for words, labels in groups.items()
            if labels
        )

    @property
    def guideline(self) -> str:
        """The guideline's pre-test probability or the task's plain rule, if it has either."""
        task = self.model.task
        if self.model.clinic:
            before = wording.percent(esc_2024(self.patient)[0])
            sources = "history, risk factors and any calcium score"
            return f"ESC 2024 likelihood from {sources}: {before}." * (
                before != wording.percent(self.risk)
            )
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
        unfamiliar = seen.unfamiliar(self.codes) & self.model.weighs
        outside = [self._beside_seen(int(i)) for i in np.flatnonzero(unfamiliar)]
        flag = f"Outside the training range, so less certain: {'; '.join(outside)}."
        texts = (*self._swapped, flag * bool(outside), self._age_held, self._not_used, task.caution)
        return [text for text in texts if text]

    @property
    def _age_held(self) -> str:
        if not self.model.clinic:
            return ""
        age = self.codes[self.model.task.names.index("age")]
        held = np.clip(age, likelihood.YOUNGEST, likelihood.OLDEST)
        span = f"{likelihood.YOUNGEST} to {likelihood.OLDEST}"
        return f"The guideline covers ages {span}, so age is taken as {held:g}." * bool(age != held)

    @property
    def _not_used(self) -> str:
        names = ", ".join(wording.in_sentence(field.label) for field in self.unused)
        why = ", as a modern test takes its place" if self.model.clinic else " in this setting"
        return f"Not used{why}: {names}." * bool(names)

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
        """A paragraph to paste into a letter. Empty for a benchmark task, which is not for care."""
        task, model = self.model.task, self.model
        if task.benchmark:
            return ""
        interval = f" ({self.interval_name} {self.interval})" * bool(self.interval)
        known = "; ".join(f"{field.label}: {value}" for field, value in self.findings)
        parts = [
            f"Estimated probability of {wording.in_sentence(task.outcome_label)}: "
            f"{wording.percent(self.risk)}{interval}.",
            self.sentence,
            self.advice and f"{self.zone} {self.advice}",
            f"{known}.",
            self.blanks,
            self.guideline,
            self.as_trained,
            *self.cautions,
            f"From hdp ({model.label}, version {model.version}), a research tool and not a "
            "medical device.",
        ]
        return " ".join(filter(None, parts))
