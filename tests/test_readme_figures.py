"""Each figure in the README's prose follows from the stored results or the benchmarks page."""

import re
from pathlib import Path

import pandas as pd

from hdp.methods.registry import METHODS
from hdp.results.external import external_validation
from hdp.studies import claims
from hdp.tasks import BUILT_IN
from hdp.tasks.heart import HEART, HEART_DATA

ROOT = Path(__file__).resolve().parent.parent
README = " ".join((ROOT / "README.md").read_text("utf-8").split())
PEERS = ["AutoGluon", "EBM", "CatBoost", "Logistic regression", "Random forest"]


def benchmark_table(section):
    page = (ROOT / "docs/benchmarks.md").read_text("utf-8")
    lines = re.split(f"<!-- /?{section} -->", page)[1].replace("**", "").strip().splitlines()
    header, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in lines)
    return pd.DataFrame(rows, columns=header).set_index(header[0])


def test_the_counts():
    assert f"Compare {len(METHODS)} models" in README
    assert f"from {len(HEART_DATA.table)} patients" in README


def test_the_comparison_with_peers():
    table = benchmark_table("accuracy").astype(float)
    ours, peers = table.loc["hdp ensemble"], table.loc[PEERS]
    behind = (ours - peers.min())[list(BUILT_IN)]
    assert f"lowest log loss on {(behind < 0).sum()} of these {len(behind)} tasks" in README
    stated = float(re.search(r"within ([\d.]+) of the best", README)[1])
    assert round(stated - behind.max(), 3) in (0, 0.001)  # the table's figures are rounded
    (shift,) = table.filter(like="Not-done")
    assert f"by {ours[shift]:.1f} percentage points at worst" in README
    assert f"the peers' by {peers[shift].min():.0f} to {peers[shift].max():.0f}." in README


def test_the_tables_that_are_not_ours():
    table = benchmark_table("outside").drop(columns="Rows").astype(float)
    ranks, losses = table.loc["Mean rank"].sort_values(), table.loc["Mean log loss"]
    assert f"On {len(table) - 2} other clinical tables" in README
    assert ranks.index[0] == "hdp ensemble"
    assert f"{ranks.iloc[0]:.2f}, and {ranks.index[1]} is next with {ranks.iloc[1]:.2f}." in README
    assert losses["hdp ensemble"] == losses["AutoGluon"]


def test_the_speed():
    def least(rows):
        return int(rows["Faster by"].str.rstrip("×").astype(float).min())

    assert "trains at least twice as fast" in README
    assert least(benchmark_table("training")) >= 2
    large = benchmark_table("scoring").loc["100,000 rows"]
    assert f"scores 100,000 patients at least {least(large)} times as fast" in README


def test_the_external_validation():
    found = external_validation(HEART).query("metric == 'auc'")
    (ours,) = found.query("model == 'ensemble' and setting == 'clinic'").itertuples()
    (guideline,) = found.query("label == 'ESC 2024'").itertuples()
    assert f"On {ours.patients} patients from Tehran" in README
    assert f"AUC of {ours.estimate:.3f}. The ESC 2024" in README
    assert f"likelihood alone has {guideline.estimate:.3f}." in README


def test_the_papers_claims():
    high = [f for f in claims.findings() if f.claim.metric == "accuracy" and f.claim.value > 0.9]
    claimed, reached = [f.claim.value for f in high], [f.leak_free[0] for f in high]
    assert len({f.paper.name for f in high}) == 3
    assert f"Three of the papers claim {min(claimed):.0%} to {max(claimed):.0%} accuracy" in README
    assert f"reach {min(reached):.0%} to {max(reached):.0%}." in README
