"""A task's held-out predictions, and the tables that the pages and the docs make of them."""

import dataclasses
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
from scipy.special import expit

from hdp.evaluation import not_done
from hdp.evaluation.metrics import calls, estimates, metric_table, resampled
from hdp.evaluation.paired import every_pair
from hdp.evaluation.subgroups import age_bands, subgroups
from hdp.methods.logistic import fit_logistic
from hdp.risk.guideline import published_scores
from hdp.risk.source import risk_of
from hdp.tables.cells import letters
from hdp.tasks import Dataset, Field
from hdp.training.store import Artifacts, open_artifacts

SEX, AGE, SITE, LEFT_OUT, STAGE = "Sex", "Age", "Hospital", "Hospital left out", "Stage of work-up"
REFITTED = "Age, sex and pain, refitted"


@dataclasses.dataclass(frozen=True, eq=False)
class Benchmark:
    dataset: Dataset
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
        return resampled(self.dataset.outcomes, self.risks, self.dataset.groups, self.thresholds)

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """Models by metrics, without the intervals that take time."""
        return pd.DataFrame(
            {
                name: estimates(self.dataset.outcomes, risk, calls(name, risk, self.thresholds))
                for name, risk in self.risks.items()
            }
        ).T

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        return metric_table(self._resamples)

    def scores(self, model: str) -> pd.DataFrame:
        """One model's rows of the leaderboard, by metric, without resampling the others."""
        if model not in self._scores:
            dataset, risks = self.dataset, {model: self._risk(model)}
            found = resampled(dataset.outcomes, risks, dataset.groups, self.thresholds)
            self._scores[model] = metric_table(found)
        return self._scores[model].set_index("metric")

    @cached_property
    def _pairs(self) -> pd.DataFrame:
        outcomes, groups = self.dataset.outcomes, self.dataset.groups
        return every_pair(outcomes, self.risks, groups, self.thresholds, self._resamples)

    def against(self, reference: str) -> pd.DataFrame:
        """One reference's rows of `every_pair`."""
        self.artifacts.entry(reference)  # refuses by name a model that was not trained
        return self._pairs[self._pairs["reference"] == reference].reset_index(drop=True)

    @cached_property
    def shifts(self) -> pd.DataFrame:
        """`not_done.shifts`, with what was `blanked` in words. Empty if no field is optional."""
        table = not_done.shifts(self.predictions, self.artifacts.table("not_done"), self.models)
        blanked = [
            self.dataset.task.field(name).label if hidden == "field" else f"All after {name}"
            for hidden, name in zip(table["hidden"], table["name"].astype(str), strict=True)
        ]
        return table.assign(blanked=blanked)

    def _field(self, name: str) -> Field | None:
        """In any letter case, as a table of the user's own may have it."""
        names = (name, "gender") if name == "sex" else (name,)
        return next(
            (
                f
                for f in self.dataset.task.fields
                if letters(f.label) in names or letters(f.name) in names
            ),
            None,
        )

    @cached_property
    def factors(self) -> list[str]:
        """What this task's patients can be divided by."""
        dataset = self.dataset
        possible = {
            SEX: (sex := self._field("sex")) and sex.levels,
            AGE: (age := self._field("age")) and not age.levels,
            SITE: dataset.task.site,
            LEFT_OUT: dataset.task.site,
            STAGE: (self.shifts["hidden"] == "after").any(),
        }
        return [factor for factor, there in possible.items() if there]

    def by(self, factor: str, model: str) -> pd.DataFrame:
        """`subgroups` of one model, for one of `factors`."""
        if factor == STAGE:
            blanked = self.artifacts.table("not_done")
            stages = [
                stage
                for stage in self.dataset.task.stages
                if self.dataset.task.later_than(stage).any()
            ]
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
        table = self.dataset.table
        if factor == SEX and (sex := self._field("sex")):
            labels = {level.name: level.label for level in sex.levels}
            return self._within(self.predictions, model, table[sex.name].map(labels))
        if factor == AGE and (age := self._field("age")):
            return self._within(self.predictions, model, age_bands(table[age.name]))
        return self._within(self.predictions, model, table[self.dataset.task.site])

    def _within(self, answers: pd.DataFrame, model: str, levels: object) -> pd.DataFrame:
        rows, groups = answers["row"].to_numpy(), self.dataset.groups
        by = pd.DataFrame({"factor": levels}, answers.index)
        owners = None if groups is None else groups[rows]
        return subgroups(self.dataset.outcomes[rows], answers[[model]], by, owners)

    def worst_errors(self, model: str, count: int = 15) -> pd.DataFrame:
        """The most confident mistakes, by row: `risk`, `outcome` and `models_wrong`."""
        outcomes, risk = self.dataset.outcomes, self._risk(model)
        rows = np.argsort(-np.abs(risk - outcomes), kind="stable")[:count]
        wrong = np.sum(
            [calls(n, self._risk(n), self.thresholds) != outcomes for n in self.models], 0
        )
        table = pd.DataFrame({"risk": risk, "outcome": outcomes, "models_wrong": wrong})
        return table.iloc[rows].rename_axis("row")

    def _risk(self, model: str) -> np.ndarray:
        self.artifacts.entry(model)  # refuses by name a model that was not trained
        return self.predictions[model].to_numpy()

    @cached_property
    def guidelines(self) -> pd.DataFrame | None:
        """The task's published scores, and logistic regression on their inputs, refitted in each
        fold. Indexed by the rows that every score covers."""
        if not (scores := published_scores(self.dataset.task)):
            return None
        patients, outcomes = self.dataset.table, self.dataset.outcomes
        inputs = patients[list(dict.fromkeys(name for score in scores for name in score.fields))]
        # The levels of the categories stand in for an intercept.
        design = pd.get_dummies(inputs, dtype=float).to_numpy()
        known, folds = inputs.notna().all(axis=1), self.predictions["fold"]
        refitted = np.full(len(outcomes), np.nan)
        for fold in folds.unique():
            fit, held = known & (folds != fold), known & (folds == fold)
            line = fit_logistic(design[fit], outcomes[fit], precision=0.01)
            refitted[held] = expit(design[held] @ line)
        risks = {score.label: risk_of(score, patients) for score in scores}
        covered = pd.DataFrame({REFITTED: refitted, **risks}).dropna()
        return covered if len(set(outcomes[covered.index])) == 2 else None


def open_benchmark(dataset: Dataset) -> Benchmark:
    """Shared, so that its resampling is done once however many sessions ask."""
    dataset.check_has_rows()
    artifacts = open_artifacts(dataset.task)
    artifacts.check_patients(dataset)
    return _shared(dataset, artifacts)


_shared = lru_cache(maxsize=32)(Benchmark)


def held_out_figures(dataset: Dataset, model: str) -> dict[str, list[float]]:
    """By metric, its estimate and 95% interval. An imported model brings them along."""
    if dataset.summary:
        return open_artifacts(dataset.task).manifest["held_out"][model]
    scores = open_benchmark(dataset).scores(model)[["estimate", "low", "high"]]
    return {metric: row.tolist() for metric, row in scores.iterrows()}


def held_out_estimates(dataset: Dataset) -> pd.DataFrame:
    """Models by metrics."""
    if not dataset.summary:
        return open_benchmark(dataset).estimates
    return pd.DataFrame(open_artifacts(dataset.task).manifest["held_out"]).T.map(lambda one: one[0])
