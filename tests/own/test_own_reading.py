"""How a table of the user's own is read, and what is asked before it is trained on."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

import hdp
from hdp.intake.staging import proposed_dataset
from hdp.tables.questions import Choices
from hdp.tasks import get_dataset
from hdp.training.store import open_artifacts

CASES = Path(__file__).parent / "cases"
MALIGNANT = {"target": "diagnosis", "positive": "malignant"}


def propose(source, target="ill", **choices):
    source = CASES / source if isinstance(source, str) else source
    return hdp.propose(source, target=target, choices=Choices(**choices))


def options(proposal):
    return [answer.option for question in proposal.questions for answer in question.answers]


def made_up(rows=120, seed=0, **columns):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"size": rng.normal(20, 4, rows).round(2), "ill": np.arange(rows) % 2})
    return table.assign(**{name: np.resize(cells, rows) for name, cells in columns.items()})


def visits(seed, people=60):
    """Each patient's visits are alike, and the outcome is a coin's."""
    rng = np.random.default_rng(seed)
    who = np.repeat(np.arange(people), rng.integers(2, 7, people))
    values = rng.normal(size=(people, 5))[who] + rng.normal(0, 0.3, (len(who), 5))
    table = pd.DataFrame(values.round(3), columns=list("abcde"))
    return table.assign(ill=rng.permutation(np.arange(people) % 2)[who]), who


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.setenv("HDP_HOME", str(tmp_path))

    def trained(source, **options):
        hdp.train(source, name="mine", models=["logistic"], budget="quick", jobs=1, **options)
        return hdp.load("mine")

    return trained


@pytest.mark.parametrize(
    ("name", "target", "header", "people"),
    [
        ("visits_USUBJID_text.csv", "event", "USUBJID", 60),
        ("subject_inside_id.csv", "status", "name", 30),
    ],
)
def test_visits_are_asked_about_and_then_grouped(name, target, header, people):
    assert options(propose(name, target))[0] == f"--group {header!r}"
    grouped = propose(name, target, group=header)
    assert (grouped.table["hdp group"].nunique(), grouped.questions) == (people, [])


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    "spelled", ["{who}", "10{who:02}", "K-{who}", "{letters}", "s{who}_v{row}", "{row}/P{who:03}"]
)
def test_patients_are_found_by_the_shape_of_a_column_of_any_name(spelled, shuffled):
    table, who = visits(seed=1)
    table["x7"] = [
        spelled.format(who=one, row=row, letters=chr(65 + one // 8) + chr(65 + one % 8) + "Q")
        for row, one in enumerate(who)
    ]
    table = table.sample(frac=1, random_state=0) if shuffled else table
    assert options(propose(table))[0] == "--group 'x7'"
    grouped = propose(table, group="x7")
    assert grouped.questions == []
    assert pd.factorize(who[table.index])[0].tolist() == grouped.table["hdp group"].tolist()


@pytest.mark.parametrize("seed", range(3))
def test_measurements_wards_and_dates_that_repeat_are_no_patients(seed):
    data, rng = load_breast_cancer(as_frame=True), np.random.default_rng(seed)
    table = (10 * data.data.iloc[:, :6]).round().assign(ill=data.target).drop_duplicates()
    table["ward"] = [f"W{n}" for n in rng.integers(0, 30, len(table))]
    table["seen"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(
        rng.integers(0, 90, len(table)), "D"
    )
    assert propose(table.sort_values("mean texture")).questions == []


def test_follow_up_time_is_asked_about():
    assert options(propose("follow_up_time.csv", "DEATH_EVENT")) == [
        "--drop 'time'",
        "--keep 'time'",
    ]
    assert "time" not in propose("follow_up_time.csv", "DEATH_EVENT", drop=["time"]).table
    days = np.random.default_rng(0).integers(1, 900, 120)
    for name in "Follow-up (days)", "os_months", "futime", "days_to_event", "Length of stay":
        assert options(propose(made_up(**{name: days})))[0] == f"--drop {name!r}"
    for name in "prothrombin time", "exercise_time", "days since last event", "years":
        assert propose(made_up(**{name: days})).questions == []


def test_a_code_for_a_gap_is_one_or_is_asked_about():
    scores = propose("tscore_minus999.csv", **MALIGNANT).table["t_score"]
    assert (scores.isna().sum(), scores.min()) == (14, -4.2)
    for code in 999, -9:
        table = made_up(change=[*np.linspace(-3, 3, 14).round(1), code])
        assert options(propose(table))[0] == f"--value change:{code}="
        assert propose(table, values={"change": {str(code): None}}).table["change"].count() == 112
        kept = propose(table, values={"change": {str(code): str(code)}})
        assert (kept.questions, (kept.table["change"] == code).sum()) == ([], 8)


def test_a_minus_among_pluses_is_the_lowest_grade():
    proposal = propose("dipstick_minus_plus.csv", **MALIGNANT)
    assert proposal.table.notna().all(axis=None)
    protein = proposal.description["fields"][1]
    assert ([level["name"] for level in protein["levels"]], protein["ordered"]) == (
        ["-", "+", "++"],
        True,
    )
    assert propose(made_up(side=["left", "right", "-"])).table["side"].count() == 80


def test_a_dot_that_may_group_thousands_is_asked_about():
    assert options(propose("dot_thousands.csv", **MALIGNANT)) == ["--decimal .", "--decimal ,"]
    for mark, second in (",", 4435), (".", 4.435):
        wbc = propose("dot_thousands.csv", decimal=mark, **MALIGNANT).table["wbc"]
        assert wbc[:2].tolist() == [991, second]


def test_two_sheets_are_asked_about():
    assert options(propose("train_two_sheets.xlsx", **MALIGNANT))[:2] == [
        "--sheet '*'",
        "--sheet 2023",
    ]
    both = pd.concat(
        pd.read_excel(CASES / "train_two_sheets.xlsx", None, engine="openpyxl").values()
    )
    table = propose("train_two_sheets.xlsx", sheet="*", **MALIGNANT).table
    assert table["marker"].tolist() == both["marker"].tolist()


def test_one_pair_alike_by_chance_does_not_stop_training():
    proposal = propose("chance_repeat.csv", "cardio")
    assert (proposal.questions, len(proposal.table)) == ([], 500)


def test_a_table_of_yes_and_no_knows_its_own_rows_again(train):
    table = pd.read_csv(CASES / "yes_no_fields_coin_flip.csv")
    model = train(table, target="event")
    held_out = open_artifacts(model.task).table("predictions")["logistic"]
    for rows in table, table.sample(frac=1, random_state=0), table.sample(70, random_state=0):
        found = hdp.validate(model, hdp.read_cohort(rows, "mine"))
        assert found.held_out == len(rows)
        if len(rows) == len(table):
            np.testing.assert_allclose(np.sort(found.risk), np.sort(held_out), atol=1e-5)

    rng = np.random.default_rng(0)
    strangers = table.apply(lambda column: rng.permutation(column))
    assert (hdp.read_cohort(strangers, "mine").training_row < 0).all()
    mixed = hdp.validate(model, hdp.read_cohort(pd.concat([strangers, table]), "mine"))
    assert mixed.left_out["of training patients"] == 120


def test_what_a_clinic_writes_is_trained_on_and_scored_alike(train):
    rng = np.random.default_rng(0)
    upper, lower = rng.integers(110, 180, 120), rng.integers(60, 100, 120)
    table = made_up(
        BP=[f"{a}/{b}" for a, b in zip(upper, lower, strict=True)],
        CRP=["<5", *range(5, 30), ">300"],
        smoker=[0, 0, 1],
        pain=[1, 2, 3, 9, 1],
        births=["none", "one", "2"],
    )
    header, body = table.to_csv(index=False).split("\n", 1)
    below = 'mm,,mmHg,mg/L,,"1=mild, 2=bad, 3=worst, 9=unknown",'
    data, said = f"{header}\n{below}\n{body}".encode(), []
    model = train(data, target="ill", on_progress=lambda step: said.append(step.text))

    assert "Read 'smoker': 0 is no and 1 is yes." in said
    assert any("'CRP (mg/L)': a number from 5 to 300 mg/L; 9 values beyond" in one for one in said)
    size, _, _, _, smoker, pain, _ = model.task.fields
    assert (size.label, size.unit, smoker.level_names) == ("size", "mm", ("no", "yes"))
    assert [level.label for level in pain.levels] == ["mild", "bad", "worst"]
    codes = get_dataset("mine").codes
    np.testing.assert_array_equal(codes[:, 1:3], np.column_stack([upper, lower]))
    np.testing.assert_array_equal(
        codes[:4, 3:], [[5, 0, 0, 0], [5, 0, 1, 1], [6, 1, 2, 2], [7, 0, np.nan, 0]]
    )
    np.testing.assert_array_equal(hdp.read_cohort(io.BytesIO(data), "mine").codes, codes)

    as_words = model.risk(pd.DataFrame({"smoker": ["no", "yes"]}))
    for flags in [0, 1], [False, True], [0.0, 1.0]:
        np.testing.assert_array_equal(model.risk(pd.DataFrame({"smoker": flags})), as_words)
    with pytest.raises(hdp.InputError, match="in cm, which cannot be converted"):
        hdp.read_cohort(b"size (cm),smoker\n2.1,0\n", "mine")
    with pytest.raises(hdp.InputError, match="No column is a field of mine"):
        model.risk(pd.DataFrame({"Groesse": [12, 30]}))


def test_the_outcomes_legend_says_which_value_is_ill():
    table = made_up().rename(columns={"ill": "ill (0=yes, 1=no)"})
    assert propose(table, "ill (0=yes, 1=no)").description["positive"] == "0"


def test_a_category_called_none_is_a_level_and_no_gap(tmp_path):
    table = made_up(coma=["None", "Stupor", "Coma"])
    dataset = proposed_dataset(propose(table), tmp_path / "mine")
    assert dataset.task.field("coma").level_names == ("Coma", "None", "Stupor")
    for codes in (dataset.codes, hdp.read_cohort(table, dataset).codes):
        assert codes[:, 1].tolist() == [1, 2, 0] * 40
