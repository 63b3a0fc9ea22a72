import re
from pathlib import Path

import pandas as pd
import pytest

from hdp.tasks.heart import HEART, HEART_DATA

ROOT = Path(__file__).resolve().parent.parent


def run_example(page):
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL):
        exec(code, names)
    return names


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(HEART.examples.values()).to_csv("clinic.csv", index=False)
    HEART_DATA.table.drop(columns="hospital").head(300).to_csv("outcomes.csv", index=False)


def test_the_readmes_example(elsewhere):
    names = run_example("README.md")
    why = names["why"]
    assert (why.base + why.values.sum(axis=1)).to_numpy() == pytest.approx(names["risks"], abs=1e-5)


def test_the_clinicians_example(elsewhere):
    run_example("docs/clinicians.md")
    assert Path("report.pdf").read_bytes().startswith(b"%PDF")


def test_the_api_pages_examples(elsewhere, tmp_path, monkeypatch):
    monkeypatch.setenv("HDP_HOME", str(tmp_path))
    assert 0.85 < run_example("docs/api.md")["found"].headline.loc["auc", "estimate"] < 0.95
    assert (tmp_path / "tasks/my_clinic/manifest.json").exists()


def test_the_layout_page_lists_the_tree():
    listed = re.findall(
        r"^\| `(\w+)(?:/|\.py)` \|", (ROOT / "docs/development.md").read_text(), re.M
    )
    assert set(listed) == {path.stem for path in (ROOT / "hdp").glob("[a-z]*")} - {"py"}


def test_links_between_pages_lead_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\((?!http)([\w./-]+)[#)]", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
