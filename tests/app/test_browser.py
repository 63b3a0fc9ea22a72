"""In real Chromium. The `page` fixture fails a test if any request leaves the machine."""

from urllib.parse import urlsplit

import pandas as pd
import psutil
from playwright.sync_api import expect
from pypdf import PdfReader

import hdp
from hdp.ui.frame import PAGES
from hdp.wording import DISCLAIMER, percent


def test_a_consultation_by_keyboard(page):
    page.goto("/")
    page.get_by_role("textbox", name="Age").click()
    for key in ("5", "8", "Tab", "ArrowDown", "Tab", "ArrowUp", "Tab", "1", "5", "0", "Enter"):
        page.keyboard.press(key)
    patient = pd.DataFrame([{"age": 58, "sex": "male", "chest_pain": "typical", "resting_bp": 150}])
    risk = percent(hdp.load("heart").risk(patient)[0])
    expect(page.locator(".answer .risk")).to_have_text(risk, timeout=90_000)
    expect(page.get_by_text("Systolic pressure: 150 mmHg")).to_be_in_viewport(timeout=90_000)
    assert not urlsplit(page.url).query

    page.get_by_role("tab", name="Report").press("Enter")
    page.get_by_role("textbox", name="Reference").fill("Ирина 0042")
    page.wait_for_timeout(1000)  # the hand moves to the mouse, with no Enter first
    page.wait_for_selector('[data-test-script-state="notRunning"]')
    with page.expect_download() as download:
        page.get_by_role("button", name="Download PDF").click()
    text = PdfReader(download.value.path()).pages[0].extract_text()
    assert risk in text
    assert "Ирина 0042" in text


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
