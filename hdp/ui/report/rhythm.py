"""A recording's one-page PDF, made in memory."""

import datetime

import numpy as np
import pandas as pd

from hdp.rhythm import wording
from hdp.rhythm.analysis import LIMITS, Analysis
from hdp.ui.palette import FAINT, GRID, LOWERS, MUTED, RAISES
from hdp.ui.report.page import HEIGHT, MARGIN, WIDTH, Page, check_reference, printable
from hdp.wording import DISCLAIMER

_TITLE = "Atrial fibrillation (AF) in RR intervals"
_MOST_EPISODES, _MOST_CHECKS = 12, 7
_AXIS, _CHART_HEIGHT, _BARS = 8, 36, 200  # millimetres, twice, and a count
_ROW = 4.4
_TICKS = (30, 120, 300, 900, 3600, 3 * 3600, 12 * 3600, 86_400)  # seconds


def rhythm_pdf(analysis: Analysis, reference: str = "", date: datetime.date | None = None) -> bytes:
    page = Page()
    page.set_title(_TITLE)
    page.pen(15, bold=True)
    page.paragraph(_TITLE)
    page.pen(9, MUTED)
    day = (date or datetime.date.today()).isoformat()
    page.paragraph(
        page.clipped(
            printable(f"Printed {day}  ·  {wording.how_read(analysis)}")[:500], 2.7 * WIDTH
        )
    )
    if reference := check_reference(reference):
        page.pen(10)
        page.paragraph(f"Reference: {reference}")
    _headline(page, analysis)
    _heart_rate(page, analysis)
    _episodes(page, analysis)
    _checks(page, analysis)
    page.set_y(HEIGHT - 22)
    page.pen(7.5, MUTED)
    page.paragraph(f"{DISCLAIMER} {LIMITS}")
    return bytes(page.output())


def _headline(page: Page, analysis: Analysis) -> None:
    page.ln(2)
    for label, value, detail in wording.headline(analysis):
        page.pen(9.5, MUTED)
        page.cell(24, 4.7, label)
        page.pen(11, bold=True)
        page.cell(26, 4.7, value)
        page.pen(9.5)
        page.paragraph(detail, WIDTH - 50)


def _heart_rate(page: Page, analysis: Analysis) -> None:
    """A bar for each slice of time, over the middle 80% of its beats' rates."""
    page.heading("Beats a minute against time from the start, with AF in orange")
    end, left, width = analysis.times[-1], MARGIN + _AXIS, WIDTH - _AXIS
    bars = min(_BARS, len(analysis.times) // 8)
    slices = np.minimum(analysis.times / end * bars, bars - 1).astype(int)
    beats = pd.DataFrame({"rate": 60 / analysis.intervals, "af": analysis.af}).groupby(slices)
    lows, highs = beats["rate"].quantile(0.1), beats["rate"].quantile(0.9)
    ceiling, base = 50 * max(3, int(np.ceil(highs.max() / 50))), page.get_y() + 1 + _CHART_HEIGHT

    def y_of(rate: float) -> float:
        return base - _CHART_HEIGHT * rate / ceiling

    page.pen(7.5, MUTED)
    page.set_draw_color(GRID)
    for rate in range(0, ceiling + 1, 50):
        page.line(left, y_of(rate), left + width, y_of(rate))
        page.text(left - 1.5 - page.get_string_width(str(rate)), y_of(rate) + 1, str(rate))
    for at, low, high, af in zip(lows.index, lows, highs, beats["af"].mean(), strict=True):
        page.set_fill_color(RAISES if af > 0.5 else LOWERS)
        height = max(y_of(low) - y_of(high), 0.3)
        page.rect(left + width * at / bars, y_of(high), width / bars, height, style="F")
    page.set_fill_color(RAISES)  # an episode too brief to colour a bar still marks the axis
    for start, stop in analysis.episodes[["start", "end"]].to_numpy():
        page.rect(
            left + width * start / end, base - 1.5, max(width * (stop - start) / end, 0.3), 1.5, "F"
        )
    step = next((step for step in _TICKS if end / step < 9), 60 * _TICKS[-1])
    for seconds in np.arange(0, end, step):
        text = wording.clock(seconds)
        page.text(left + width * seconds / end - page.get_string_width(text) / 2, base + 4, text)
    page.set_y(base + 5)


def _episodes(page: Page, analysis: Analysis) -> None:
    table = wording.episode_table(analysis)
    if len(table) > _MOST_EPISODES:
        page.heading(f"The {_MOST_EPISODES} longest of {len(table):,} episodes")
        table = table.loc[analysis.episodes["duration"].nlargest(_MOST_EPISODES).index].sort_index()
    else:
        page.heading("Episodes")
    if len(table):
        _table(page, table, (21, 21, 21, 23, 44, 44))
    else:
        page.pen(9)
        page.paragraph(wording.NO_EPISODE)


def _checks(page: Page, analysis: Analysis) -> None:
    table = wording.check_table(analysis)
    if not len(table):
        return
    shown = table.head(_MOST_CHECKS)
    if len(table) > _MOST_CHECKS:  # so that many of one kind do not hide another
        kinds = table.iloc[:, 0].str.partition(" ")[0]
        shown = table.groupby(kinds, sort=False).head(_MOST_CHECKS // 2)
    page.heading("To check" + f": {len(shown)} of {len(table):,}" * (len(shown) < len(table)))
    _table(page, shown, (86, 44, 44))
    page.pen(8, MUTED)
    page.paragraph(wording.ABOUT_CHECKS)


def _table(page: Page, table: pd.DataFrame, widths: tuple[int, ...]) -> None:
    page.set_draw_color(FAINT)
    for number, row in enumerate([table.columns, *table.to_numpy()]):
        page.pen(8.5, bold=not number)
        for cell, width in zip(row, widths, strict=False):
            page.cell(width, _ROW, str(cell), border=0 if number else "B")
        page.ln(_ROW)
    page.ln(1)
