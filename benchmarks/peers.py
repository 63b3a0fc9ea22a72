"""The peers, with their libraries' defaults. It runs in their own environment, without hdp.

    python peers.py PEER FOLDER...

Each folder holds train.csv (with an `outcome` column) and asked.csv. Each asked row's risk goes to
risks.csv, and the times to fit, to score one row and to score all rows go to seconds.json.
"""

import json
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

Scorer = Callable[[pd.DataFrame], np.ndarray]


def autogluon(x: pd.DataFrame, y: pd.Series, folder: Path) -> Scorer:
    from autogluon.tabular import TabularPredictor

    predictor = TabularPredictor(
        str(y.name), eval_metric="log_loss", path=folder / "ag", verbosity=0
    )
    predictor.fit(
        x.join(y),
        time_limit=600,  # never reached on the small tables
        num_bag_folds=5,
        num_cpus=1,
        excluded_model_types=["FASTAI"],
        ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
    )
    predictor.persist()
    return lambda rows: predictor.predict_proba(rows)[1].to_numpy()


def estimator(name: str, words: list[str]) -> Any:
    if name == "CatBoost":
        from catboost import CatBoostClassifier

        quiet = {"verbose": False, "allow_writing_files": False, "thread_count": 1}
        return CatBoostClassifier(cat_features=words, **quiet)
    if name == "EBM":
        from interpret.glassbox import ExplainableBoostingClassifier

        return ExplainableBoostingClassifier(outer_bags=4, n_jobs=1)
    from sklearn import compose, ensemble, impute, linear_model, pipeline, preprocessing

    numbers = pipeline.make_pipeline(
        impute.SimpleImputer(strategy="median"), preprocessing.StandardScaler()
    )
    encoder = preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = compose.make_column_transformer((encoder, words), remainder=numbers)
    if name == "Random forest":
        return pipeline.make_pipeline(columns, ensemble.RandomForestClassifier(random_state=0))
    return pipeline.make_pipeline(columns, linear_model.LogisticRegression(max_iter=1000))


def fit(name: str, x: pd.DataFrame, y: pd.Series, folder: Path) -> Scorer:
    if name == "AutoGluon":
        return autogluon(x, y, folder)
    words = list(x.select_dtypes(exclude="number"))
    gaps = dict.fromkeys(words, "not done")
    model = estimator(name, words).fit(x.fillna(gaps), y)
    return lambda rows: model.predict_proba(rows.fillna(gaps))[:, 1]


def main(name: str, folder: Path) -> None:
    read = partial(pd.read_csv, keep_default_na=False, na_values="")
    train = read(folder / "train.csv")
    outcomes = train.pop("outcome")
    asked = read(folder / "asked.csv", dtype=dict.fromkeys(train.select_dtypes("object"), object))
    started = time.perf_counter()
    score = fit(name, train, outcomes, folder)
    taken = {"fit": time.perf_counter() - started}
    np.savetxt(folder / "risks.csv", score(asked))
    for work, rows, repeats in (("one", asked.head(1), 5), ("all", asked, 1)):
        taken[work] = np.median(timeit.repeat(partial(score, rows), number=1, repeat=repeats))
    (folder / "seconds.json").write_text(json.dumps(taken))


if __name__ == "__main__":
    for folder in sys.argv[2:]:
        main(sys.argv[1], Path(folder))
