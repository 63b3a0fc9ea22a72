"""A risk in words, the same on screen, on paper and in a letter."""

from hdp.risk.setting import Setting
from hdp.tasks import Task


def percent(risk: float) -> str:
    """Whole percentages, and never certainty."""
    whole = round(100 * risk)
    return "<1%" if whole < 1 else ">99%" if whole > 99 else f"{whole}%"


def interval(low: float, high: float) -> str:
    ends = percent(low), percent(high)
    return ends[0] if ends[0] == ends[1] else f"{ends[0].removesuffix('%')} to {ends[1]}"


def points(change: float) -> str:
    """A change of risk in percentage points."""
    return f"{100 * change:+.1f}".replace("-", "−") if abs(change) >= 0.0005 else "0.0"


def sentence(task: Task, setting: Setting, risk: float) -> str:
    whole = round(100 * risk)
    count = "fewer than 1" if whole < 1 else "more than 99" if whole > 99 else f"about {whole}"
    return f"Of 100 patients like this {setting.population}, {count} {task.event}."


def in_sentence(label: str) -> str:
    """A label without its capital, unless that belongs to an abbreviation or a person's name."""
    first = label.partition(" ")[0]
    return label[0].lower() + label[1:] if first.istitle() else label
