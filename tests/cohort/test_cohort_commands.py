"""`hdp score` and `hdp validate`, and the files that they write."""

import csv
import errno
import io
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest

from hdp.tables import export
from hdp.tasks.heart import HEART

TRICKY = ["=1+1", "@SUM(A1)", " +a", "-2+3", "<b>x</b>", "![x](http://example.invalid/x.png)"]
TRICKY += ["-1.5", "-1,5", "007", "NA", "two\rlines", "1.50", "Müller"]


@pytest.fixture
def run(command, tmp_path):
    def run_it(verb, patients, *options):
        patients.to_csv(tmp_path / "in.csv", index=False, quoting=csv.QUOTE_ALL)
        setting = () if "--setting" in options else ("--setting", "training")
        return command(verb, tmp_path / "in.csv", "--model", "logistic", *setting, *options)

    return run_it


def rows_of(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_every_row_comes_back_in_order_with_the_apis_risk(run, made_up, model):
    patients = made_up(8).assign(risk="high", input_risk="kept", status="seen")
    patients.loc[2, "age"] = 250
    result = run("score", patients, "--explain")
    scored = pd.read_csv(io.StringIO(result.stdout))
    own = [*HEART.names, "disease", "input_input_risk", "input_risk", "input_status"]
    shap = [f"shap_{name}" for name in HEART.names]
    assert list(scored) == [
        *own,
        "risk",
        "risk_low",
        "risk_high",
        "status",
        "notes",
        "base_risk",
        *shap,
        "setting",
        "model",
    ]
    assert scored["age"].tolist() == patients["age"].tolist()
    assert scored.loc[2, "status"] == "rejected"
    assert scored.loc[2, ["risk", "base_risk", *shap]].isna().all()
    good = scored.drop(index=2)
    np.testing.assert_allclose(
        good[["risk", "risk_low", "risk_high"]], model.estimate(patients.drop(index=2)), atol=1e-6
    )
    np.testing.assert_allclose(good["base_risk"] + good[shap].sum(axis=1), good["risk"], atol=1e-5)
    assert "Rejected: 1 row. On line 4: age must be" in result.stderr


def test_the_options_that_describe_a_file_and_a_setting(run, model):
    typed = pd.DataFrame({"Alter": [61], "sex": ["H"], "cp": [4], "Kol": [5.0]})
    options = (
        "--column Alter=age --column Kol=cholesterol --unit cholesterol=mmol/L --value sex:H=male"
    )
    refused = run("score", typed, *options.split())
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert "--coding codebook" in refused.stderr

    result = run("score", typed, *options.split(), "--coding", "uci", "--prevalence", 0.088)
    meant = pd.DataFrame(
        {"age": [61], "sex": "male", "chest_pain": "typical", "cholesterol": 193.35}
    )
    risk = pd.read_csv(io.StringIO(result.stdout))["risk"]
    np.testing.assert_allclose(risk, model.at_prevalence(0.088).risk(meant), atol=1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--prevalence 8.8", "between 0 and 1"),
        ("--prevalence 0.1 --recalibration x", "not both"),
        ("--prevalence 0.1 --setting clinic", "acts on the model as trained"),
        ("--recalibration nowhere", "No recalibration named"),
        ("--column age", "as in: --column"),
        ("--value sex=male", "as in: --value"),
        ("--value sex:H=man-ish", "must be one of female, male"),
        ("--unit cholesterol=U/L", "Use mg/dL or mmol/L"),
        ("-o {}/in.csv", "would replace the input"),
        ("-o {}/no/out.csv", "no folder"),
    ],
)
def test_a_wrong_option_gets_its_cause(options, message, run, made_up, tmp_path):
    result = run("score", made_up(2), *(word.format(tmp_path) for word in options.split()))
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_users_text_stays_text_in_csv_and_excel(run, made_up, tmp_path):
    patients = made_up(len(TRICKY))
    patients.insert(0, "=header", TRICKY)
    for name in ("out.csv", "out.xlsx"):
        assert run("score", patients, "-o", tmp_path / name).exit_code == 0
    cells = [row[0] for row in rows_of((tmp_path / "out.csv").read_bytes())]
    assert cells == ["'=header", *(f"'{text}" for text in TRICKY[:4]), *TRICKY[4:]]

    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["Risks"]
    typed = [-1.5 if text == "-1.5" else text for text in ["=header", *TRICKY]]
    unescape = openpyxl.utils.escape.unescape
    assert [unescape(c.value) if c.data_type == "s" else c.value for c in sheet["A"]] == typed
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}
    assert not any(cell.hyperlink for cell in sheet["A"])


def test_csv_in_chunks_with_gaps_and_twin_headers(monkeypatch):
    monkeypatch.setattr(export, "_CHUNK", 2)
    table = pd.DataFrame([["-x", -1.5], [None, np.nan], ["é", 2]], [5, 5, 1], ["a", "a"])
    assert export.to_csv(table) == "\ufeffa,a\n'-x,-1.5\n,\né,2.0\n".encode()


def test_exporting_imports_no_model():
    code = "import sys, hdp.tables.export; print({'sklearn', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_failed_write_leaves_the_old_output(run, made_up, tmp_path, monkeypatch):
    def disk_fills(_table):
        yield b"half a file"
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(export, "csv_chunks", disk_fills)
    (out := tmp_path / "out.csv").write_text("last week's")
    result = run("score", made_up(2), "-o", out)
    assert (result.exit_code, out.read_text()) == (2, "last week's")
    assert "out.csv was not written: No space left" in result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "out.csv"]


def test_validate_reports_and_saves_what_score_then_uses(run, clinic, tmp_path):
    patients = clinic[:300].assign(site=np.resize(["<b>x</b>", "</script>"], 300))
    patients["<img src=x>"] = 1
    result = run("validate", patients, "--save", "By command", "-o", tmp_path / "report.html")
    assert f"{patients['disease'].sum()} of 300 patients had the outcome" in result.stdout
    page = (tmp_path / "report.html").read_text(encoding="utf-8").partition("<body>")[2]
    assert "Site: &lt;b&gt;x&lt;/b&gt;" in page
    assert "&lt;img src=x&gt;" in page
    assert "<b>x" not in page
    assert "src=" not in page.replace("&lt;img src=", "")
    assert page.count("Plotly.newPlot") == page.count("</script>") == 9

    scored = run("score", patients, "--recalibration", "By command").stdout
    risk = pd.read_csv(io.StringIO(scored))["risk"]
    assert risk.mean() == pytest.approx(patients["disease"].mean(), abs=1e-4)
    refused = run("score", patients, "--recalibration", "By command", "--setting", "clinic")
    assert "was fitted on the training setting" in refused.stderr


def test_validate_without_outcomes_or_with_few(run, made_up, tmp_path):
    result = run("validate", made_up(5).assign(disease=""))
    assert result.exit_code == 2
    assert "needs outcomes" in result.stderr
    result = run("validate", made_up(1), "-o", tmp_path / "report.html")
    assert "Too few events to validate" in result.stdout
    assert "Too few events to validate" in (tmp_path / "report.html").read_text(encoding="utf-8")
