import re
from pathlib import Path

import pandas as pd
import pytest

import hdp
from hdp.cli import main
from hdp.tasks.heart import HEART, HEART_DATA

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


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


def test_the_example_of_a_new_method_learns():
    codes, outcomes = HEART_DATA.codes, HEART_DATA.outcomes
    model = run_example("docs/development.md")["Lda"](HEART, {}, 0).fit(codes, outcomes)
    assert (model.predict(codes) == outcomes).mean() > 0.75


def test_the_layout_page_lists_the_tree():
    listed = re.findall(
        r"^\| `(\w+)(?:/|\.py)` \|", (ROOT / "docs/development.md").read_text("utf-8"), re.M
    )
    assert set(listed) == {path.stem for path in (ROOT / "hdp").glob("[a-z]*")} - {"py"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_page_and_its_heading(page):
    for path, heading in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert heading in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in titles]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_shown_have_their_options(page):
    for name, rest in re.findall(
        r"(?:^|`)hdp (\w+)( -[^`\n]*| \S+ -[^`\n]*)", page.read_text("utf-8"), re.M
    ):
        flags = {flag for param in main.commands[name].params for flag in param.opts}
        assert set(re.findall(r" (--?[a-z-]+)", rest)) <= flags


def test_the_table_of_heart_fields_is_whole():
    table = (ROOT / "docs/cohorts.md").read_text("utf-8").split("### The heart fields")[1]
    rows = re.findall(r"^\| (`.*?) \|.*?\|.*?\| (.*?) \|", table.split("###")[0], re.M)
    values = {name: text for names, text in rows for name in re.findall(r"`(\w+)`", names)}
    assert set(values) == {*hdp.load().task.names, HEART.outcome}
    for field in HEART.fields:
        levels = ", ".join(level.name for level in field.levels)
        assert (levels or f"{field.low:g} to {field.high:g}") in values[field.name]
