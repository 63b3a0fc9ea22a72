"""The Rhythm page and its charts."""

import numpy as np
import pytest

from hdp.rhythm.analysis import Analysis
from hdp.rhythm.examples import fibrillation, simulate
from hdp.ui.charts import rhythm as rhythm_charts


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


def analysis_of(intervals, times):
    return Analysis("", times, intervals, times > times[-1] / 2, 0, 0, 0)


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
