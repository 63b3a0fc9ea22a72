"""The tables that the papers used, each as a data set. `data/README.md` credits their sources."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from hdp.tasks import BUILT_IN, Dataset
from hdp.tasks.dataset import read_tidy_csv
from hdp.tasks.heart import CLEVELAND_DATA, FIELDS, HEART, HEART_DATA
from hdp.tasks.heart_attack import HEART_ATTACK, HEART_ATTACK_DATA
from hdp.tasks.parkinsons import PARKINSONS, PARKINSONS_DATA
from hdp.tasks.task import no_derived

DATA = Path(__file__).parent / "data"
_ELEVEN = FIELDS[:11]  # the 1,190-row file has no imaging


def _with_statlog() -> pd.DataFrame:
    statlog = read_tidy_csv(DATA / "statlog.csv", FIELDS)
    return pd.concat([HEART_DATA.table[statlog.columns], statlog], ignore_index=True)


def _five_sets() -> pd.DataFrame:
    return read_tidy_csv(DATA / "five_sets.csv", _ELEVEN)


def _five_sets_once() -> pd.DataFrame:
    return _five_sets().drop_duplicates(ignore_index=True)


def _kaggle() -> pd.DataFrame:
    return read_tidy_csv(DATA / "kaggle.csv", FIELDS)


def _kaggle_once() -> pd.DataFrame:
    return _kaggle().drop_duplicates(ignore_index=True)


def _cleveland_complete() -> pd.DataFrame:
    return CLEVELAND_DATA.table.dropna(ignore_index=True)


def _heart(
    name: str, title: str, read: Callable[[], pd.DataFrame], imaging: bool = True
) -> Dataset:
    task = replace(HEART, fields=FIELDS, name=name, title=title, site=None)
    return Dataset(task if imaging else replace(task, fields=_ELEVEN, derive=no_derived), read)


def _undirected(dataset: Dataset) -> Dataset:
    """A paper's method is not told which way a field moves risk, or the order of chest pain."""
    fields = [replace(field, trend=0, normal=None) for field in dataset.task.fields]
    fields = [
        replace(field, ordered=False, indicator_levels=()) if field.indicator_levels else field
        for field in fields
    ]
    return Dataset(replace(dataset.task, fields=tuple(fields)), dataset.read)


_RAW = replace(
    HEART_ATTACK,
    name="heart_attack_raw",
    title="Heart attack, no logarithms",
    fields=tuple(replace(field, skewed=False) for field in HEART_ATTACK.fields),
)
_UNGROUPED = replace(
    PARKINSONS, name="by_recording", title="Parkinson’s, split by recording", group=None
)
_COPIES = (
    _heart("heart", "UCI, 918 patients", HEART_DATA.read),
    _heart("with_statlog", "UCI plus Statlog, 1,188 rows", _with_statlog),
    _heart("five_sets", "The 1,190-row file", _five_sets, imaging=False),
    _heart("five_sets_once", "The 1,190-row file less repeats", _five_sets_once, imaging=False),
    _heart("eleven_fields", "UCI, 918 patients, 11 fields", HEART_DATA.read, imaging=False),
    _heart("kaggle", "The 1,025-row file", _kaggle),
    _heart("kaggle_once", "Kaggle’s Cleveland, 302 patients", _kaggle_once),
    _heart("cleveland_complete", "Cleveland, 297 complete rows", _cleveland_complete),
    Dataset(_RAW, HEART_ATTACK_DATA.read),
    Dataset(_UNGROUPED, PARKINSONS_DATA.read),
)
DATASETS = {dataset.name: _undirected(dataset) for dataset in (*BUILT_IN.values(), *_COPIES)}
TITLES = {name: dataset.task.title for name, dataset in DATASETS.items()} | {
    "cleveland": "Cleveland, 303 patients",
}
