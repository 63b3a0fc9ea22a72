"""The Rhythm page and its charts."""

import io
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader

from hdp.rhythm.analysis import Analysis, analyse
from hdp.rhythm.examples import fibrillation, simulate, sinus
from hdp.rhythm.recording import Recording
from hdp.ui.charts import rhythm as rhythm_charts
from hdp.ui.report.rhythm import rhythm_pdf

CASES = Path(__file__).parent / "cases"


def figures(app):
    return {metric.label: metric.value for metric in app.metric}


def add_upload(app, name, intervals):
    content = "\n".join(map(str, intervals)).encode()
    app.file_uploader[0].upload(name, content, "text/plain").run()
    assert not app.exception


def test_it_opens_on_an_example_that_says_it_is_simulated(open_app):
    app = open_app("Rhythm")
    assert figures(app)["AF burden"] == "17%"  # 241 of 1,440 minutes
    assert figures(app)["Episodes"] == "3"
    assert any("simulated" in text.value for text in app.markdown)
    assert any("Only an ECG confirms AF" in text.value for text in app.caption)
    app.radio[0].set_value("Simulated: sinus rhythm, 1 h").run()
    assert figures(app)["AF burden"] == "0%"


def test_an_upload_replaces_the_result_and_a_bad_one_leaves_none(open_app):
    app = open_app("Rhythm", **{"rhythm choice": "Simulated: sinus rhythm, 1 h"})
    add_upload(app, "![x](y).txt", simulate([(fibrillation, 5)]).intervals)
    assert figures(app)["AF burden"] == "100%"
    assert not any("![x](y)" in text.value for text in app.markdown)
    add_upload(app, "short.txt", [800, 810, 790])
    assert "too short" in app.error[0].value
    assert not app.metric


def upload_cases(app, *names):
    for name in names:
        app.file_uploader[0].upload(name, (CASES / name).read_bytes())
    assert not app.run().exception


def test_a_refused_file_does_not_block_the_next_and_the_span_follows(open_app):
    app = open_app("Rhythm")
    add_upload(app, "night.csv", ["no", "numbers"])
    add_upload(app, "night.txt", simulate([(fibrillation, 5)]).intervals)
    app.slider[0].set_range(1.0, 2.0).run()
    add_upload(app, "night.txt", simulate([(sinus, 9)]).intervals)
    assert figures(app)["AF burden"] == "0%"
    assert app.slider[0].value == (0, 9)


def test_two_files_at_once_are_both_named(open_app):
    app = open_app("Rhythm")
    upload_cases(app, "polar.hrm", "two_columns.txt")
    assert "polar.hrm" in app.error[0].value
    assert "columns.txt" in app.error[0].value
    assert not app.metric


def test_a_question_is_asked_and_its_answer_can_be_changed(open_app):
    app = open_app("Rhythm")
    upload_cases(app, "two_patients.csv")
    assert not app.metric
    assert figures(app.selectbox[0].select("A").run())["AF burden"] == "0%"
    assert figures(app.selectbox[0].select("B").run())["AF burden"] == "100%"
    upload_cases(app, "rr_in_samples_500hz.csv")
    assert figures(app.number_input[0].set_value(500).run())["Heart rate"] == "74 /min"


def test_the_accuracy_tab_gives_the_episode_figures_and_both_experiments(open_app):
    def view(name):
        state = {"rhythm choice": "Simulated: sinus rhythm, 1 h", "rhythm tab": "Accuracy"}
        return open_app("Rhythm", **state, **{"rhythm accuracy": name})

    burden = view("Burden").dataframe[0].value.set_index("Model")
    assert burden.loc["Graph network", "MPE"] > 0
    figures = {"Episode sensitivity", "Episode precision", "False episodes a day"}
    assert figures < set(view("Episodes").dataframe[0].value)
    assert "Graph network" in view("By training share").get("plotly_chart")[0].proto.spec
    assert "African Bison" in view("Optimisers").get("plotly_chart")[0].proto.spec


def test_the_accuracy_of_a_model_without_a_beat_network(window_model, open_app):
    app = open_app("Rhythm", **{"rhythm tab": "Accuracy"})
    assert app.dataframe[0].value["Model"].tolist() == ["AMCCNet"]


def test_the_pdf_keeps_to_one_page_and_names_what_does_not_fit():
    cycle = simulate([(sinus, 2), (fibrillation, 1), (sinus, 1)]).intervals
    analysis = analyse(Recording(np.tile([*cycle, 3.5], 30), "記録 " * 400))
    [page] = PdfReader(io.BytesIO(rhythm_pdf(analysis, "Müller 17"))).pages
    text = page.extract_text()
    for part in (
        "Müller 17",
        f"{analysis.burden:.0%}",
        "12 longest of 30 episodes",
        "pause of 3.5 s",
        "Only an ECG",
    ):
        assert part in " ".join(text.split())


def test_the_command_writes_the_pdf(command, tmp_path):
    command("af", CASES / "gap_hhmmss.csv", "--pdf", tmp_path / "af.pdf")
    assert "starts at 10:00:00" in PdfReader(tmp_path / "af.pdf").pages[0].extract_text()


def analysis_of(intervals, times):
    return Analysis(Recording(intervals, ""), times, intervals, times > times[-1] / 2)


def test_a_long_recording_is_a_density_that_hides_no_beat():
    intervals = np.tile([0.5, 1.0], 60_000)
    intervals[:2] = 0.3, 1.2
    analysis = analysis_of(intervals, np.cumsum(intervals))
    shading, density, *_ = rhythm_charts.tachogram(analysis, (0, 90_000)).data
    filled = np.isfinite(density.z)
    assert density.y[:-1][filled.any(axis=1)] == pytest.approx([300, 500, 1000, 1200], abs=13)
    assert (density.z[:, :99][filled[:, :99]] < 0).all()  # not AF, then AF
    assert (density.z[:, 101:][filled[:, 101:]] > 0).all()
    assert list(shading.x) == [12.5, 12.5, 25, 25]
    narrow = rhythm_charts.tachogram(analysis, (0, 150))
    assert len(narrow.data[2].y) == 200


def test_poincare_pairs_do_not_cross_a_gap():
    analysis = analysis_of(np.array([0.5, 0.6, 0.7, 0.8]), np.array([0.5, 1.1, 10, 10.8]))
    beats = rhythm_charts.poincare(analysis, (0, 11)).data
    pairs = [pair for trace in beats for pair in zip(trace.x, trace.y, strict=True)]
    assert sorted(pairs) == [(500, 600), (700, 800)]
