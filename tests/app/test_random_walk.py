"""Actions in any order: the boxes, the risk, the waterfall, the letter and the PDF all agree."""

import random

import pytest
from playwright.sync_api import expect

import hdp
from hdp.tasks.heart import HEART
from hdp.wording import percent

NUMBERS = {"age": (35, 75), "resting_bp": (100, 180), "max_heart_rate": (90, 190)}
LISTS = ("high_glucose", "exercise_angina", "st_slope")
MODELS = {"logistic": "Plain: Logistic", "tree": "Plain: Decision tree"}
SETTINGS = {
    "Chest-pain clinic": lambda name: hdp.load("heart", name, "clinic"),
    "Training population": lambda name: hdp.load("heart", name, "training"),
    "Another prevalence": lambda name: hdp.load("heart", name).at_prevalence(0.2),
}
EXAMPLES = HEART.extended.examples
WATERFALL_END = "row => row.style.getPropertyValue('--to') / 100"


class Walk:
    """Does each action, and keeps its own account of what the screen should then hold."""

    def __init__(self, user, seed):
        self.user, self.random = user.open(), random.Random(seed)
        self.model, self.setting = "logistic", next(iter(SETTINGS))
        self.patient, self.reference = user.enter_history(), ""

    def number(self):
        name = self.random.choice(list(NUMBERS))
        self.patient[name] = self.random.randint(*NUMBERS[name])
        self.user.type(HEART.field(name).label, self.patient[name])

    def blank(self):
        self.patient.pop("resting_bp", None)
        self.user.type("Systolic pressure", "")

    def level(self):
        field = HEART.field(self.random.choice(LISTS))
        level = self.random.choice(field.levels)
        self.patient[field.name] = level.name
        self.user.pick(field.label, level.label)

    def refusal(self):
        self.user.type("Age", 400)
        expect(self.user.risk).to_have_count(0)
        self.user.type("Age", self.patient["age"])

    def example(self):
        name = self.random.choice([n for n, one in EXAMPLES.items() if one != self.patient])
        self.user.example(name)
        self.patient, self.reference = dict(EXAMPLES[name]), ""

    def next_patient(self):
        self.user.press("Next patient")
        self.patient, self.reference = self.user.enter_history(), ""

    def other_model(self):
        self.model = self.random.choice([name for name in MODELS if name != self.model])
        self.user.choose("Model", MODELS[self.model])

    def other_setting(self):
        self.setting = self.random.choice([name for name in SETTINGS if name != self.setting])
        self.user.choose("Setting", self.setting)

    def away(self):
        self.user.go("Cohort").go("Patient")

    def name_them(self):
        self.reference = f"Case {self.random.randint(100, 999)}"
        self.user.tab("Report", "For a letter")
        self.user.type("Reference to print", self.reference)

    def check(self):
        user = self.user
        answer = user.has_risk_of(self.patient, SETTINGS[self.setting](self.model))
        for name in (*NUMBERS, *LISTS):
            field, value = HEART.field(name), self.patient.get(name, "")
            labels = {level.name: level.label for level in field.levels}
            shown = labels.get(value, "not done") if labels else str(value)
            expect(user.box(field.label)).to_have_value(shown)
        user.tab("Report", "For a letter")
        expect(user.page.locator(".st-key-letter code")).to_have_text(answer.letter())
        text = user.pdf()
        assert answer.sentence in text
        assert f"This patient {percent(answer.risk)}" in text
        assert all(f"{field.label} {value}" in text for field, value in answer.findings)
        assert f"Reference: {self.reference}" in text if self.reference else "Reference" not in text
        user.tab("Why", "This patient")
        end = user.page.locator(".waterfall .end").evaluate(WATERFALL_END)
        assert end == pytest.approx(answer.risk, abs=1e-5)


ACTIONS = [act for name, act in vars(Walk).items() if callable(act) and name[0] != "_"][:-1]


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(n, marks=pytest.mark.sweep) for n in (2, 3, 4))]
)
def test_a_random_walk(user, seed):
    walk = Walk(user, seed)
    for step, action in enumerate(walk.random.sample(2 * ACTIONS, 2 * len(ACTIONS)), 1):
        action(walk)
        if step % 4 == 0:  # the actions between follow one another with no time to settle
            walk.check()
