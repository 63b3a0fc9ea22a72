"""The one-page PDF for the notes, made in memory."""

import datetime

from hdp import wording
from hdp.risk.consultation import Consultation
from hdp.risk.setting import CLINIC
from hdp.risk.waterfall import steps
from hdp.ui.palette import FAINT, INK, LOWERS, MUTED, RAISES
from hdp.ui.report.page import HEIGHT, MARGIN, WIDTH, Page, check_reference
from hdp.wording import DISCLAIMER

_MAX_FINDINGS = 45
_RANGE = "The range covers neither tests not done nor a change of population."
_NOT_CALIBRATED = (
    "The estimate joins the guideline’s likelihood, the model’s weighing of the tests and "
    "published ratios, and has not been calibrated as a whole in a present-day clinic."
)


def pdf_report(
    visit: Consultation, reference: str = "", date: datetime.date | None = None
) -> bytes:
    """`reference` is free text in Latin, Greek or Cyrillic letters, such as a name or a number."""
    page, task, model = Page(), visit.model.task, visit.model
    page.set_title(f"{task.outcome_label}: estimated probability")
    page.pen(15, bold=True)
    page.paragraph(page.clipped(f"{task.outcome_label}: estimated probability", WIDTH))
    page.pen(9, MUTED)
    day = (date or datetime.date.today()).isoformat()
    page.paragraph(f"{day}  ·  {model.label}, version {model.version}  ·  {model.setting.name}")
    if reference := check_reference(reference):
        page.pen(10)
        page.paragraph(f"Reference: {reference}")
    _answer(page, visit)
    _findings(page, visit)
    _waterfall(page, visit)
    page.set_y(HEIGHT - 30)
    page.pen(7.5, MUTED)
    limits = [
        f"{DISCLAIMER} Intended use: {task.card.intended_use}",
        _RANGE * bool(visit.interval),
        _NOT_CALIBRATED * (model.setting.key == CLINIC),
    ]
    page.paragraph(" ".join(filter(None, limits)))
    return bytes(page.output())


def _answer(page: Page, visit: Consultation) -> None:
    top = page.get_y() + 3
    for person in range(100):
        page.set_fill_color(RAISES if person < round(100 * visit.risk) else FAINT)
        row, column = divmod(person, 10)
        page.circle(MARGIN + WIDTH - 29 + 3.1 * column, top + 1.5 + 3.1 * row, 1.2, style="F")
    page.set_y(top)
    page.pen(28, bold=True)
    page.cell(page.get_string_width(risk := wording.percent(visit.risk)) + 4, 12, risk)
    page.pen(11)
    page.cell(0, 14, visit.interval and f"{visit.interval_name}: {visit.interval}")
    page.set_y(top + 14)
    page.pen(9.5)
    band = f"{visit.zone} {visit.advice}".strip()
    for text in filter(None, (visit.sentence, band, visit.guideline, visit.as_trained)):
        page.paragraph(text, WIDTH - 38)
    page.set_y(max(page.get_y(), top + 32))
    page.pen(8.5, bold=True)
    for caution in visit.cautions:
        page.paragraph(page.clipped(caution, 3.7 * WIDTH))


def _findings(page: Page, visit: Consultation) -> None:
    page.heading("Findings")
    findings = visit.findings[:_MAX_FINDINGS]
    columns = 2 if len(findings) <= 24 else 3
    rows, width, top = -(-len(findings) // columns), WIDTH / columns, page.get_y()
    for index, (field, value) in enumerate(findings):
        x, y = MARGIN + width * (index // rows), top + 3 + 4.7 * (index % rows)
        page.pen(9 if columns == 2 else 7.5, MUTED)
        page.text(x, y, page.clipped(field.label, 0.5 * width - 2))
        page.set_text_color(INK)
        page.text(x + 0.5 * width, y, page.clipped(value, 0.5 * width - 2))
    page.set_y(top + 4.7 * rows + 1.5)
    page.pen(9, MUTED)
    if more := len(visit.findings) - len(findings):
        page.paragraph(f"{more} more findings were used and do not fit on this page.")
    if visit.blanks:
        page.paragraph(page.clipped(visit.blanks, 2.7 * WIDTH))


def _waterfall(page: Page, visit: Consultation) -> None:
    kind = "exact" if visit.explanation.exact[0] else "estimated"
    page.heading(f"Each finding’s part, in percentage points ({kind} Shapley values)")
    table = steps(visit.model.task, visit.explanation, units=visit.units)
    base = visit.explanation.base
    ends = [base, *table["end"]]
    top = page.get_y()
    line = min(7.0, (HEIGHT - 33 - top) / (len(ends) + 1))

    def x_of(risk: float) -> float:
        return MARGIN + 76 + 82 * (risk - min(ends)) / max(max(ends) - min(ends), 0.1)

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
        page.text(MARGIN, middle + 1.1, page.clipped(label, 72))
        page.text(right + 2.2, middle + 1.1, figure)
