"""In real Chromium. The `page` fixture fails a test if any request leaves the machine."""

from urllib.parse import urlsplit

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

import hdp
from hdp.ui.frame import PAGES
from hdp.wording import DISCLAIMER


def test_a_consultation_by_keyboard(user):
    user.page.goto("/")
    user.arrive("Patient").box("Age").click()
    for key in ("5", "8", "Tab", "ArrowDown", "Tab", "ArrowUp"):
        user.page.keyboard.press(key)
    user.has_risk_of({"age": 58, "sex": "male", "chest_pain": "typical"}, hdp.load("heart"))
    expect(user.page.get_by_text("Age: 58 years")).to_be_in_viewport()
    assert not urlsplit(user.page.url).query


@pytest.mark.parametrize("size", [(1280, 800), (1366, 650)])
def test_the_risk_or_the_refusal_is_in_view_from_the_last_box(user, size):
    user.page.set_viewport_size({"width": size[0], "height": size[1]})
    user.open().example("Man, 64")
    last = user.page.locator(".st-key-form input[type=text]:not([role=combobox])").last
    last.evaluate("box => box.scrollIntoView()")
    expect(user.page.locator(".answer")).to_be_in_viewport(ratio=0.99)
    last.fill("many")
    expect(user.page.get_by_text("Nothing is scored")).to_be_in_viewport(ratio=0.99)


def test_on_a_phone_the_dots_stay_in_their_card(user):
    user.page.set_viewport_size({"width": 360, "height": 740})
    user.open().example("Man, 64")
    card, dots = (user.page.locator(part).bounding_box() for part in (".answer", ".people"))
    assert dots["x"] + dots["width"] < card["x"] + card["width"] <= 360


def test_busy_users_get_every_kind_of_download_on_the_first_click(user, another_user):
    """Each of the others' runs that finishes makes Streamlit discard files that have no owner."""
    for other in (another_user(), another_user()):
        other.open().page.evaluate(
            """() => setInterval(() => document.querySelector(
                '[data-test-script-state="notRunning"] .st-key-form .stButton button'
            )?.click(), 700)"""
        )

    def saved(label, name):
        file = user.download(label)
        assert file.suggested_filename == name
        return file.path()

    user.open("Cohort")
    assert "age" in pd.read_csv(saved("Template", "heart_template.csv"))
    rows = len(pd.read_csv(saved("Sample", "heart_sample.csv")))
    user.page.get_by_role("button", name="Try the sample").click()
    assert len(pd.read_csv(saved("CSV", "heart_Sample cohort_risks.csv"))) == rows
    workbook = saved("Excel", "heart_Sample cohort_risks.xlsx")
    assert len(pd.read_excel(workbook, engine="openpyxl")) == rows
    assert "</html>" in saved("Report", "heart_Sample cohort_report.html").read_text("utf-8")
    user.go("Data")
    assert "Field" in pd.read_csv(saved("Download CSV", "heart_fields.csv"))
    user.go("Patient").example("Man, 56")
    user.tab("Report", "For a letter")
    assert saved("Download PDF", "heart_report.pdf").read_bytes().startswith(b"%PDF")


def test_every_page_opens_by_its_link_with_the_menu_and_the_disclaimer(page):
    for name in list(PAGES)[:1:-1]:
        page.goto(f"/{name}")
        expect(page.locator(".st-key-here")).to_have_text(name, timeout=90_000)
        expect(page.get_by_text(DISCLAIMER).first).to_be_visible()
        page.wait_for_selector('[data-test-script-state="notRunning"]')
        expect(page.get_by_test_id("stException")).to_have_count(0)


def test_the_server_listens_on_loopback_only(server):
    listening = {
        connection.laddr.ip
        for connection in psutil.net_connections()
        if connection.status == "LISTEN" and connection.laddr.port == urlsplit(server).port
    }
    assert listening == {"127.0.0.1"}


def test_on_a_tablet_no_chart_is_squeezed_and_no_figure_is_cut(page):
    page.set_viewport_size({"width": 820, "height": 1180})
    for name in ("Rhythm", "Benchmark"):
        page.goto(f"/{name}")
        page.locator(".js-plotly-plot").first.wait_for()
        page.wait_for_selector('[data-test-script-state="notRunning"]')
        for chart in page.get_by_test_id("stPlotlyChart").all():
            assert chart.bounding_box()["width"] > 380
        figures = page.locator('[data-testid="stMetricValue"] *')
        assert not figures.evaluate_all("all => all.some(e => e.scrollWidth > e.clientWidth)")
