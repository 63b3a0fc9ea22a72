"""A task's held-out predictions, and the tables that the pages and the docs make of them."""

import dataclasses
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
from scipy.special import expit

from hdp.evaluation import not_done
from hdp.evaluation.metrics import calls, estimates, logistic_fit, metric_table, resampled
from hdp.evaluation.paired import paired_tests
from hdp.evaluation.subgroups import age_bands, subgroups
from hdp.risk.guideline import cad_consortium, esc_2019
from hdp.risk.wording import percent
from hdp.tasks import Task
from hdp.training.store import Artifacts, open_artifacts

SEX, AGE, SITE, LEFT_OUT, STAGE = "Sex", "Age", "Hospital", "Hospital left out", "Stage of work-up"
REFITTED = "Age, sex and pain, refitted"


@dataclasses.dataclass(frozen=True, eq=False)
class Benchmark:
    task: Task
    artifacts: Artifacts
    _scores: dict[str, pd.DataFrame] = dataclasses.field(default_factory=dict, repr=False)

    @property
    def models(self) -> list[str]:
        return self.artifacts.models

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return self.artifacts.table("predictions").sort_values("row", ignore_index=True)

    @property
    def risks(self) -> pd.DataFrame:
        return self.predictions[self.models]

    @cached_property
    def thresholds(self) -> dict[str, np.ndarray]:
        """Each row's Youden threshold, as chosen inside its fold's training part."""
        position, folds = pd.factorize(self.predictions["fold"])
        entries = {name: self.artifacts.entry(name)["folds"] for name in self.models}
        return {
            name: np.array([entry[str(fold)]["threshold"] for fold in folds])[position]
            for name, entry in entries.items()
        }

    @cached_property
    def _resamples(self) -> dict[str, np.ndarray]:
        return resampled(self.task.outcomes, self.risks, self.task.groups, self.thresholds)

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        return metric_table(self._resamples)

    def scores(self, model: str) -> pd.DataFrame:
        """One model's rows of the leaderboard, by metric, without resampling the others."""
        if model not in self._scores:
            task, risks = self.task, {model: self._risk(model)}
            found = resampled(task.outcomes, risks, task.groups, self.thresholds)
            self._scores[model] = metric_table(found)
        return self._scores[model].set_index("metric")

    def mean_over_folds(self, model: str, metric: str) -> float:
        folds = self.predictions.groupby("fold")
        return float(np.nanmean([estimates(f["outcome"], f[model])[metric] for _, f in folds]))

    def against(self, reference: str) -> pd.DataFrame:
        task = self.task
        return paired_tests(
            task.outcomes, self.risks, reference, task.groups, self.thresholds, self._resamples
        )

    @cached_property
    def shifts(self) -> pd.DataFrame:
        """`not_done.shifts`, with what was `blanked` in words. Empty if no field is optional."""
        table = not_done.shifts(self.predictions, self.artifacts.table("not_done"), self.models)
        blanked = [
            self.task.field(name).label if hidden == "field" else f"All after {name}"
            for hidden, name in zip(table["hidden"], table["name"].astype(str), strict=True)
        ]
        return table.assign(blanked=blanked)

    @cached_property
    def factors(self) -> list[str]:
        """What this task's patients can be divided by."""
        task, has = self.task, dict(zip(self.task.names, self.task.fields, strict=True))
        possible = {
            SEX: "sex" in has and has["sex"].levels,
            AGE: "age" in has and not has["age"].levels,
            SITE: task.site,
            LEFT_OUT: task.site and self.artifacts.has_table("sites"),
            STAGE: (self.shifts["hidden"] == "after").any(),
        }
        return [factor for factor, there in possible.items() if there]

    def by(self, factor: str, model: str) -> pd.DataFrame:
        """`subgroups` of one model, for one of `factors`."""
        if factor == STAGE:
            blanked = self.artifacts.table("not_done")
            stages = [stage for stage in self.task.stages if self.task.later_than(stage).any()]
            asked = {
                f"Up to {stage}": not_done.at_stage(self.predictions, blanked, stage)
                for stage in stages
            }
            asked["All that was done"] = not_done.at_stage(self.predictions, blanked, "")
            parts = [self._within(rows, model, name) for name, rows in asked.items()]
            return pd.concat(parts, ignore_index=True)
        if factor == LEFT_OUT:
            unseen = self.artifacts.table("sites")
            return self._within(unseen, model, unseen["site"])
        table = self.task.table
        if factor == SEX:
            labels = {level.name: level.label for level in self.task.field("sex").levels}
            return self._within(self.predictions, model, table["sex"].map(labels))
        levels = age_bands(table["age"]) if factor == AGE else table[self.task.site]
        return self._within(self.predictions, model, levels)

    def _within(self, answers: pd.DataFrame, model: str, levels: object) -> pd.DataFrame:
        rows, groups = answers["row"].to_numpy(), self.task.groups
        by = pd.DataFrame({"factor": levels}, answers.index)
        owners = None if groups is None else groups[rows]
        return subgroups(self.task.outcomes[rows], answers[[model]], by, owners)

    def worst_errors(self, model: str, count: int = 15) -> pd.DataFrame:
        """The most confident mistakes, with how many models shared each, and the findings."""
        task, outcomes, risk = self.task, self.task.outcomes, self._risk(model)
        rows = np.argsort(-np.abs(risk - outcomes), kind="stable")[:count]
        wrong = np.sum(
            [calls(n, self._risk(n), self.thresholds) != outcomes for n in self.models], 0
        )
        table = {
            "Row": rows,
            "Risk": [percent(value) for value in risk[rows]],
            "Outcome": np.where(outcomes[rows], "Yes", "No"),
            "Models wrong": [f"{number} of {len(self.models)}" for number in wrong[rows]],
        }
        for field, codes in zip(task.fields, task.codes[rows].T, strict=True):
            name = f"{field.label} (field)" if field.label in table else field.label
            table[name] = [field.brief(code) for code in codes]
        return pd.DataFrame(table)

    def _risk(self, model: str) -> np.ndarray:
        self.artifacts.entry(model)  # refuses by name a model that was not trained
        return self.predictions[model].to_numpy()

    @cached_property
    def guidelines(self) -> pd.DataFrame | None:
        """For the heart fields: both guideline probabilities, and logistic regression on their
        three inputs, refitted in each fold. Indexed by the rows that both guidelines cover."""
        if self.task.layout != "heart":
            return None
        patients, outcomes, folds = self.task.table, self.task.outcomes, self.predictions["fold"]
        pain = pd.get_dummies(patients["chest_pain"])  # its levels stand in for an intercept
        design = np.column_stack([pain, patients["sex"] == "male", (patients["age"] - 55) / 10])
        known = patients[["age", "sex", "chest_pain"]].notna().all(axis=1)
        refitted = np.full(len(outcomes), np.nan)
        for fold in folds.unique():
            fit, held = known & (folds != fold), known & (folds == fold)
            line = logistic_fit(design[fit].astype(float), outcomes[fit], ridge=0.01)
            refitted[held] = expit(design[held].astype(float) @ line)
        risks = {"ESC 2019": esc_2019(patients), "CAD Consortium": cad_consortium(patients)}
        covered = pd.DataFrame({REFITTED: refitted, **risks}).dropna()
        return covered if len(set(outcomes[covered.index])) == 2 else None


def open_benchmark(task: Task) -> Benchmark:
    """Shared, so that its resampling is done once however many sessions ask."""
    return _shared(task, open_artifacts(task))


_shared = lru_cache(maxsize=8)(Benchmark)
