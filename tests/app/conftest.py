"""A user at the app in Chromium. Every wait is for a condition, so a slow machine only waits."""

import re

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

import hdp
from hdp.wording import percent

expect.set_options(timeout=90_000)


class User:
    def __init__(self, page):
        self.page = page
        self.risk = page.locator(".answer .risk")

    def open(self, name="", **query):
        query = "&".join(f"{key}={value}" for key, value in ({"model": "logistic"} | query).items())
        self.page.goto(f"/{name}?{query}")
        return self.arrive(name or "Patient")

    def go(self, name):
        self.page.locator(".st-key-menu").get_by_role("link", name=name, exact=True).click()
        return self.arrive(name)

    def arrive(self, name):
        expect(self.page.locator(".st-key-here")).to_have_text(name)
        return self.settle()

    def settle(self):
        self.page.wait_for_selector('[data-test-script-state="notRunning"]')
        expect(self.page.locator('[data-stale="true"]')).to_have_count(0)
        expect(self.page.get_by_test_id("stException")).to_have_count(0)
        return self

    def box(self, label, within=None):
        within = within or self.page
        name = re.compile(rf"^{re.escape(label)}( \(.*\))?$")
        return within.get_by_role("textbox", name=name).or_(
            within.get_by_role("combobox", name=name)
        )

    def type(self, label, text, within=None):
        self.box(label, within).fill(str(text))

    def tick(self, words):
        self.page.get_by_test_id("stRadio").get_by_text(re.compile(f"^{words}")).click()

    def pick(self, label, words, within=None):
        box = self.box(label, within)
        box.click()
        box.fill(words)  # a long list draws only the options in view
        self.page.get_by_role("option", name=words).first.click()

    def choose(self, label, words):
        """Pick a task, model or setting, and wait until the server has it."""
        before = self.page.url
        self.pick(label, words)
        expect(self.page).not_to_have_url(before)
        self.settle()

    def new_visit(self, action):
        """Do something that replaces the patient, and wait for the new boxes."""
        example = self.page.locator('[class*="st-key-example-"]')
        key = re.search(r"st-key-example-\w+", example.get_attribute("class"))[0]
        action()
        expect(self.page.locator(f'[class*="{key}"]')).to_have_count(0)
        self.settle()

    def example(self, words):
        self.new_visit(lambda: self.pick("Made-up example", words))

    def press(self, words):
        self.new_visit(self.page.get_by_role("button", name=words).click)

    def tab(self, name, shows):
        self.page.get_by_role("tab", name=name, exact=True).click()
        self.sees(shows)
        self.settle()

    def sees(self, words):
        expect(self.page.get_by_text(words).filter(visible=True).first).to_be_visible()

    def enter_history(self):
        self.type("Age", 58)
        self.tick("Male")
        self.tick("Typical")
        return {"age": 58, "sex": "male", "chest_pain": "typical"}

    def has_risk_of(self, patient, model=None):
        answer = (model or hdp.load("heart", "logistic")).consult(patient)
        expect(self.risk).to_have_text(percent(answer.risk))
        self.settle()
        return answer

    def download(self, label):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=re.compile(f"{label}$")).first.click()
        return started.value

    def pdf(self):
        return " ".join(
            PdfReader(self.download("Download PDF").path()).pages[0].extract_text().split()
        )


@pytest.fixture
def user(page):
    return User(page)


@pytest.fixture
def another_user(page):
    """Each further tab is a session of its own."""
    return lambda: User(page.context.new_page())
