"""From the risk with nothing known, by one bar per finding, to this patient's risk.

It follows every change to the form, so it is plain HTML, placed by `style.css`: a browser takes
longer to redraw a Plotly chart than the server takes to work out the whole answer.
"""

from collections.abc import Mapping
from html import escape
from math import ceil, floor

from hdp.risk.shapley import Explanation
from hdp.risk.waterfall import steps
from hdp.tasks import Task, Unit
from hdp.wording import percent, points


def waterfall(task: Task, explanation: Explanation, units: Mapping[str, Unit] | None = None) -> str:
    table = steps(task, explanation, units=units)
    base, risk = explanation.base, explanation.risk[0]
    rows = [_row("start", "Nothing known", base, base, percent(base))]
    for label, change, end in table.itertuples(index=False):
        kind = "raises" if change > 0 else "lowers"
        rows.append(_row(kind, label, end - change, end, points(change)))
    rows.append(_row("end", f"This {task.noun}", risk, risk, percent(risk)))
    ticks = _ticks([base, *table["end"]])
    scale = f"--low:{ticks[0]};--high:{ticks[-1]};--steps:{len(ticks) - 1};--rows:{len(rows)}"
    axis = "".join(f"<span>{tick}%</span>" for tick in ticks)
    return f"""<div class="waterfall" role="table" style="{scale}">
      {"".join(rows)}<div class="axis" aria-hidden="true">{axis}</div>
    </div>"""


def _row(kind: str, label: str, start: float, end: float, figure: str) -> str:
    place = f"--from:{100 * start:.4f};--to:{100 * end:.4f}"
    return (
        f'<div role="row" class="{kind}" style="{place}">'
        f'<div role="rowheader">{escape(label)}</div> '
        f'<div role="cell"><i></i><span>{escape(figure)}</span></div></div>'
    )


def _ticks(risks: list[float]) -> range:
    """Round percentages that take in these risks, and span ten points or more."""
    low, high = 100 * min(risks), 100 * max(risks)
    step = next((step for step in (5, 10, 20) if high - low <= 3 * step), 25)
    first, last = step * floor(low / step), step * ceil(high / step)
    first = min(first, 90)
    return range(first, max(last, first + 10) + 1, step)
