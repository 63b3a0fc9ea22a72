"""Risks and figures in words, the same on screen, on paper and in a letter."""

from collections.abc import Sequence

import numpy as np

DISCLAIMER = "For research and teaching. Not a medical device."


def percent(risk: float) -> str:
    """Whole percentages, and never certainty."""
    whole = round(100 * risk)
    return "<1%" if whole < 1 else ">99%" if whole > 99 else f"{whole}%"


def interval(low: float, high: float) -> str:
    """Empty where there is none."""
    if np.isnan(low):
        return ""
    ends = percent(low), percent(high)
    return ends[0] if ends[0] == ends[1] else f"{ends[0].removesuffix('%')} to {ends[1]}"


def points(change: float) -> str:
    """A change of risk in percentage points."""
    return f"{100 * change:+.1f}".replace("-", "−") if abs(change) >= 0.0005 else "0.0"


def in_a_hundred(risk: float) -> str:
    whole = round(100 * risk)
    return "fewer than 1" if whole < 1 else "more than 99" if whole > 99 else f"about {whole}"


def in_sentence(label: str) -> str:
    """A label without its capital, unless that belongs to an abbreviation or a person's name."""
    first = label.partition(" ")[0]
    return label[0].lower() + label[1:] if first.istitle() else label


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def with_interval(estimate: float, low: float, high: float, digits: int = 3) -> str:
    """Empty where the estimate is undefined."""
    if np.isnan(estimate):
        return ""
    return f"{estimate:z.{digits}f} ({low:z.{digits}f} to {high:z.{digits}f})"


def quartiles(values: np.ndarray) -> str:
    """The median, with the quartiles in brackets."""
    if not len(values):
        return ""
    low, middle, high = (
        np.format_float_positional(one, 3, fractional=False, trim="-")
        for one in np.percentile(values, [25, 50, 75])
    )
    return f"{middle} ({low} to {high})"


def quoted(texts: Sequence[str], most: int = 15) -> str:
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(repr(text.strip()[:40]) for text in texts[:most]) + more
