"""The one-page PDF for the notes, made in memory."""

import datetime
import unicodedata
from functools import cache
from pathlib import Path

from fpdf import FPDF

from hdp import wording
from hdp.errors import InputError
from hdp.risk.consultation import Consultation
from hdp.risk.waterfall import steps
from hdp.ui.palette import FAINT, INK, LOWERS, MUTED, PRIMARY, RAISES
from hdp.wording import DISCLAIMER

MAX_REFERENCE = 120
_FONTS = Path(__file__).parent / "fonts"
_MARGIN, _WIDTH, _HEIGHT = 18, 174, 297  # millimetres, on A4
_MAX_FINDINGS = 45


class _Page(FPDF):
    def __init__(self) -> None:
        super().__init__(format="A4")
        self.add_font("sans", "", _FONTS / "DejaVuSans.ttf")
        self.add_font("sans", "B", _FONTS / "DejaVuSans-Bold.ttf")
        self.set_margins(_MARGIN, 14)
        self.c_margin = 0
        self.set_auto_page_break(False)
        self.add_page()

    def pen(self, size: float = 9, colour: str = INK, *, bold: bool = False) -> None:
        self.set_font("sans", "B" if bold else "", size)
        self.set_text_color(colour)

    def paragraph(self, text: str, width: float = _WIDTH) -> None:
        self.multi_cell(width, self.font_size * 1.4, text, align="L", new_x="LMARGIN", new_y="NEXT")
        self.ln(1.2)

    def heading(self, text: str) -> None:
        self.ln(3)
        self.pen(10, PRIMARY, bold=True)
        self.paragraph(text)

    def clipped(self, text: str, width: float) -> str:
        while self.get_string_width(text) > width:
            text = text[:-2] + "…"
        return text


def pdf_report(
    visit: Consultation, reference: str = "", date: datetime.date | None = None
) -> bytes:
    """`reference` is free text in Latin, Greek or Cyrillic letters, such as a name or a number."""
    page, task, model = _Page(), visit.model.task, visit.model
    page.set_title(f"{task.outcome_label}: estimated probability")
    page.pen(15, bold=True)
    page.paragraph(page.clipped(f"{task.outcome_label}: estimated probability", _WIDTH))
    page.pen(9, MUTED)
    day = (date or datetime.date.today()).isoformat()
    page.paragraph(f"{day}  ·  {model.label}, version {model.version}  ·  {model.setting.name}")
    if reference := check_reference(reference):
        page.pen(10)
        page.paragraph(f"Reference: {reference}")
    _answer(page, visit)
    _findings(page, visit)
    _waterfall(page, visit)
    page.set_y(_HEIGHT - 30)
    page.pen(7.5, MUTED)
    page.paragraph(
        f"{DISCLAIMER} Intended use: {task.card.intended_use} The range says how well "
        "scores like this one are pinned down; it covers neither tests not done nor a change of "
        "population."
    )
    return bytes(page.output())


@cache
def _drawable() -> frozenset[int]:
    return frozenset(_Page().fonts["sans"].cmap)  # type: ignore[union-attr]


def check_reference(reference: str) -> str:
    """A name with a letter missing could be another patient's, so that is refused."""
    text = " ".join(unicodedata.normalize("NFC", reference).split())
    if len(text) > MAX_REFERENCE:
        raise InputError(f"The reference can have up to {MAX_REFERENCE} characters.")
    if any(ord(c) not in _drawable() or unicodedata.bidirectional(c) in ("R", "AL") for c in text):
        raise InputError("The reference can be printed in Latin, Greek or Cyrillic letters only.")
    return text


def _answer(page: _Page, visit: Consultation) -> None:
    top = page.get_y() + 3
    for person in range(100):
        page.set_fill_color(RAISES if person < round(100 * visit.risk) else FAINT)
        row, column = divmod(person, 10)
        page.circle(_MARGIN + _WIDTH - 29 + 3.1 * column, top + 1.5 + 3.1 * row, 1.2, style="F")
    page.set_y(top)
    page.pen(28, bold=True)
    page.cell(page.get_string_width(risk := wording.percent(visit.risk)) + 4, 12, risk)
    page.pen(11)
    page.cell(0, 14, f"95% range {visit.interval}")
    page.set_y(top + 14)
    page.pen(9.5)
    for text in filter(None, (visit.sentence, visit.zone, visit.guideline)):
        page.paragraph(text, _WIDTH - 38)
    page.set_y(max(page.get_y(), top + 32))
    page.pen(8.5, bold=True)
    for caution in visit.cautions:
        page.paragraph(page.clipped(caution, 3.7 * _WIDTH))


def _findings(page: _Page, visit: Consultation) -> None:
    page.heading("Findings")
    findings = visit.findings[:_MAX_FINDINGS]
    columns = 2 if len(findings) <= 24 else 3
    rows, width, top = -(-len(findings) // columns), _WIDTH / columns, page.get_y()
    for index, (field, value) in enumerate(findings):
        x, y = _MARGIN + width * (index // rows), top + 3 + 4.7 * (index % rows)
        page.pen(9 if columns == 2 else 7.5, MUTED)
        page.text(x, y, page.clipped(field.label, 0.5 * width - 2))
        page.set_text_color(INK)
        page.text(x + 0.5 * width, y, page.clipped(value, 0.5 * width - 2))
    page.set_y(top + 4.7 * rows + 1.5)
    page.pen(9, MUTED)
    if more := len(visit.findings) - len(findings):
        page.paragraph(f"{more} more findings were used and do not fit on this page.")
    if visit.not_done:
        not_done = f"Not done: {', '.join(map(wording.in_sentence, visit.not_done))}."
        page.paragraph(page.clipped(not_done, 2.7 * _WIDTH))


def _waterfall(page: _Page, visit: Consultation) -> None:
    kind = "exact" if visit.explanation.exact[0] else "estimated"
    page.heading(f"Each finding’s part, in percentage points ({kind} Shapley values)")
    table = steps(visit.model.task, visit.explanation, units=visit.units)
    base = visit.explanation.base
    ends = [base, *table["end"]]
    top = page.get_y()
    line = min(7.0, (_HEIGHT - 33 - top) / (len(ends) + 1))

    def x_of(risk: float) -> float:
        return _MARGIN + 76 + 82 * (risk - min(ends)) / max(max(ends) - min(ends), 0.1)

    rows = [
        ("Nothing known", base, base, wording.percent(base)),
        *zip(table["label"], ends, ends[1:], map(wording.points, table["change"]), strict=False),
        (f"This {visit.model.task.noun}", visit.risk, visit.risk, wording.percent(visit.risk)),
    ]
    page.set_draw_color(FAINT)
    for index, (label, start, end, figure) in enumerate(rows):
        middle, (left, right) = top + line * (index + 0.5), sorted((x_of(start), x_of(end)))
        last = index == len(rows) - 1
        if not last:
            page.line(x_of(end), middle, x_of(end), middle + line)
        if index == 0 or last:
            page.set_fill_color(INK)
            page.circle(left, middle, 1.1, style="F")
        else:
            page.set_fill_color(RAISES if end > start else LOWERS)
            page.rect(left, middle - 0.3 * line, max(right - left, 0.2), 0.6 * line, style="F")
        page.pen(8.5, bold=last)
        page.text(_MARGIN, middle + 1.1, page.clipped(label, 72))
        page.text(right + 2.2, middle + 1.1, figure)
