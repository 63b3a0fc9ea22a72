"""What each column of an unknown table is: a number, a category, an outcome, or nothing useful."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from hdp.errors import InputError
from hdp.tables.cells import (
    GAP_CODES,
    GAP_WORDS,
    distinct,
    is_gap,
    letters,
    parse_numbers,
    spelling,
    tidy,
)
from hdp.tables.figures import COUNT_WORDS, Figures, far_below, lone_code, read_figures
from hdp.tables.heading import Heading, take_legend, take_units, without_brackets, words_of
from hdp.tables.questions import Answer, Choices, Question, Verdict, ask_decimal, ask_gap_code
from hdp.tables.table import Table
from hdp.tasks import Field, Level
from hdp.tasks.fields import YES_NO, View
from hdp.wording import counted, quoted

MAX_LEVELS = 20
_STAGE = "Findings"
_SIGNS = r"[-−–]|\+/-|±|\++|[1-4]\+|\(\+\)"  # of a dipstick or a stain
_MINUS = ("-", "−", "–")


class Inferred(NamedTuple):
    field: Field
    values: pd.Series  # in the field's own terms: floats, or its levels' names


@dataclass(frozen=True, eq=False)
class Reading:
    verdict: Verdict
    fields: tuple[Inferred, ...] = ()  # two for a column of 120/80


def words_in(cells: pd.Series) -> pd.Series:
    """Each cell in the commonest spelling of its word, or missing for a gap."""
    values, rows = distinct(cells)
    text = tidy(values)
    # Among + and ++, a minus is a result.
    result = text.isin(_MINUS) & text.str.fullmatch(r"[1-4]?\++").any()
    text = text.mask(result, "-").mask(is_gap(values) & ~result)
    commonest: dict[str, str] = {}
    words = text.take(rows).value_counts().index.tolist()
    text = text.map({word: commonest.setdefault(spelling(word), word) for word in words})
    return text.take(rows).set_axis(cells.index)


def legend_of(heading: Heading) -> dict[str, str]:
    legend = take_legend(heading.name)[0] | take_legend(heading.below)[0]
    return {spelling(code): word for code, word in legend.items()}


def with_answers(cells: pd.Series, heading: Heading, told: Mapping[str, str | None]) -> pd.Series:
    """With the values that the user, or a legend's code for a gap, replaces."""
    gaps = {code: "" for code, word in legend_of(heading).items() if word.lower() in GAP_WORDS}
    if not (meant := gaps | {spelling(cell): to or "" for cell, to in told.items()}):
        return cells
    return cells.map({cell: meant.get(spelling(cell), cell) for cell in cells.unique()})


def read_field(
    table: Table, place: int, header: str, told: Mapping[str, str | None], decimal: str | None
) -> Reading:
    """The field that a column holds, or why it is left out, or what must be asked first."""
    heading = table.headings[place]
    cells = with_answers(table.cells.iloc[:, place], heading, told)
    words, legend = words_in(cells), legend_of(heading)
    names = sorted(words.dropna().unique())
    if len(names) < 2:
        return Reading(Verdict(header, "unused", reason="it never varies"))
    if len(names) <= MAX_LEVELS and {spelling(name) for name in names} <= legend.keys():
        return _category(header, words, [Level(name, legend[spelling(name)]) for name in names])

    values, rows = distinct(cells)
    figures = read_figures(values, table, decimal).take(rows)
    if figures.doubtful.any():
        question = ask_decimal(header, cells[figures.doubtful].iloc[0].strip())
        return Reading(Verdict.asking(header, header, question))
    if (numbers := _measurements(header, cells, figures)) is not None:
        return _numbers(header, heading, numbers, figures, told)
    if len(names) > MAX_LEVELS:
        reason = f"it is text with more than {MAX_LEVELS} values"
        return Reading(Verdict(header, "unused", reason=reason))
    if graded := all(re.fullmatch(_SIGNS, name) for name in names):
        names.sort(key=_grade)
    return _category(header, words, [Level(name, name) for name in names], ordered=graded)


def _grade(sign: str) -> float:
    if sign in ("+/-", "±", "(+)"):
        return 0.5
    return int(sign[0]) if sign[0].isdigit() else sign.count("+")


def _measurements(header: str, cells: pd.Series, figures: Figures) -> pd.Series | None:
    """Each cell's number, or None for a category.

    A few values with different endings or limits are one: 1a, 1b, 2, or <40, >60.
    """
    known, numbers = ~figures.gaps, figures.numbers
    values, rows = distinct(cells)
    spelled_out = tidy(values).str.lower().map(COUNT_WORDS).to_numpy(float)[rows]
    if not np.isnan(numbers[known & np.isnan(spelled_out)]).any() and (spelled_out > 0).any():
        numbers = np.where(np.isnan(numbers), spelled_out, numbers)
    unread = known & np.isnan(numbers)
    many = len(np.unique(numbers[~np.isnan(numbers)])) > MAX_LEVELS // 2
    endings = list({letters(unit) or unit: unit for unit in figures.units if unit}.values())
    if 2 * unread.sum() > known.sum() or any(re.search("[0-9]{2}", one) for one in endings):
        return None  # words, or dates such as 5 Jan 2020
    if not many:
        one_unit = len(endings) == 1 and (figures.units[known] != "").all()
        plain = not (unread.any() or 2 * figures.limits.sum() > known.sum())
        return pd.Series(numbers, cells.index) if plain and (one_unit or not endings) else None
    if len(endings) > 3:
        return None
    if len(endings) > 1:
        raise InputError(
            f"Column {header!r} mixes the units {quoted(endings)}. Convert it to one, or use "
            "--drop."
        )
    if unread.any():
        word = cells[unread].iloc[0].strip()[:40]
        raise InputError(
            f"Column {header!r} holds numbers, but line {cells.index[unread][0]} has {word!r}. "
            f"Correct that cell, make it a gap with --value {f'{header}:{word}='!r}, or use --drop."
        )
    return pd.Series(numbers, cells.index)


def _numbers(
    header: str,
    heading: Heading,
    values: pd.Series,
    figures: Figures,
    told: Mapping[str, str | None],
) -> Reading:
    real = values[~values.isin(GAP_CODES)]
    measured = parse_numbers(pd.Series([to for to in told.values() if to], dtype="str"))
    coded = far_below(values.to_numpy(), real.min(), real.max()) & ~values.isin(measured)
    remarks = [f"{code:g} is a gap" for code in values[coded].unique()]
    values = values.mask(coded)
    counts = values.value_counts()
    if len(counts) < 2:
        return Reading(Verdict(header, "unused", reason="it never varies"))
    code = lone_code(counts.index.to_numpy(), counts.to_numpy())
    if code is not None and code not in measured:
        return Reading(Verdict.asking(header, header, ask_gap_code(header, header, code)))
    if set(counts.index) == {0, 1}:
        # Sex is no question with an answer of yes.
        digits = [Level("0", "0"), Level("1", "1")]
        levels = digits if {"sex", "gender"} & set(words_of(header)) else list(YES_NO)
        words = values.map({0: levels[0].name, 1: levels[1].name})
        return _category(header, words, levels, "clinical")

    typed = next((unit for unit in figures.units if unit), "")
    stated = take_units(heading.below)[0] or _bracketed_unit(header)
    if typed and stated and letters(typed) != letters(stated[0]):
        raise InputError(f"Column {header!r} states {stated[0]}, but its cells say {typed}.")
    fields = [_number(header, values, typed or (stated[0] if stated else ""))]
    if not np.isnan(figures.diastolic).all():
        lower = pd.Series(figures.diastolic, values.index)
        fields.append(_number(f"{header} diastolic", lower, fields[0].field.unit))
        fields = [Inferred(replace(f, paired=i), v) for i, (f, v) in enumerate(fields, 1)]
        remarks.append(f"what follows the stroke is {fields[1].field.name!r}")
    if figures.limits.any():
        remarks.append(
            f"{counted(figures.limits.sum(), 'value')} beyond a limit read as that limit"
        )
    span = f"a number from {values.min():g} to {values.max():g} {fields[0].field.unit}".strip()
    return _settled(header, fields, "; ".join([span, *remarks]))


def _bracketed_unit(header: str) -> list[str]:
    """In "Weight (kg)" and "WBC (10^9/L)", but not in "Cholesterol (LDL)"."""
    parts = re.fullmatch(r".+?[(\[]([^()\[\]=]{1,12})[)\]]", header)
    return [parts[1]] if parts and ("/" in parts[1] or take_units(parts[1])[0]) else []


def _number(header: str, values: pd.Series, unit: str) -> Inferred:
    known = values.dropna()
    field = Field(
        name=header,
        label=without_brackets(header) if _bracketed_unit(header) else header,
        unit=unit,
        stage=_STAGE,
        view=_view(header, "clinical"),
        low=0 if known.min() >= 0 else -np.inf,
        decimals=next((n for n in range(9) if np.allclose(known.round(n), known, 1e-9, 0)), 9),
        skewed=bool(known.min() > 0 and known.skew() > 1.5),
    )
    return Inferred(field, values)


def _category(
    header: str,
    words: pd.Series,
    levels: list[Level],
    view: View = "diagnostic",
    *,
    ordered: bool = False,
) -> Reading:
    label = without_brackets(header) if take_legend(header)[0] else header
    field = Field(
        name=header,
        label=label or header,
        stage=_STAGE,
        view=_view(header, view),
        levels=tuple(levels),
        ordered=ordered or len(levels) == 2,
    )
    named = [one.name if one.name == one.label else f"{one.name} = {one.label}" for one in levels]
    how = "0 is no and 1 is yes" if field.levels == YES_NO else f"a category of {quoted(named, 8)}"
    return _settled(header, [Inferred(field, words)], how)


def _settled(header: str, fields: list[Inferred], how: str) -> Reading:
    if gaps := int(fields[0].values.isna().sum()):
        how += f"; not done in {counted(gaps, 'row')}"
    return Reading(Verdict(header, "settled", header, how), tuple(fields))


def _view(header: str, otherwise: View) -> View:
    return "demographic" if {"age", "sex", "gender"} & set(words_of(header)) else otherwise


def infer_outcome(
    header: str, cells: pd.Series, positive: str | None, legend: Mapping[str, str]
) -> tuple[pd.Series, str, str]:
    """The outcome as 0, 1 or missing, and the words for 0 and for 1."""
    words = words_in(cells)
    found = sorted(words.dropna().unique())
    listed = ", ".join(repr(word[:30]) for word in found[:5]) + ", ..." * (len(found) > 5)
    if len(found) < 2:
        raise InputError(
            f"{header!r} has one class only ({listed or 'all empty'}). Training needs patients "
            "with the outcome and patients without it."
        )
    if len(found) > 2:
        raise InputError(
            f"{header!r} has {len(found)} values ({listed}). hdp predicts an outcome with two: "
            "merge the others into those, or leave their rows out."
        )
    spellings = [spelling(word) for word in found]
    if positive is None:
        meant = [spelling(legend.get(word, word)) for word in spellings]
        no, yes = ([word in (level.name, *level.aliases) for word in meant] for level in YES_NO)
        if not (any(no) and any(yes)):
            answers = [
                Answer(f"--positive {v!r}", legend.get(spelling(v), v), Choices(positive=v))
                for v in found
            ]
            raise Question(f"Which value of {header!r} is the outcome to predict?", answers)
        positive = found[yes.index(True)]
    positive = next((c for c, w in legend.items() if spelling(w) == spelling(positive)), positive)
    if spelling(positive) not in spellings:
        raise InputError(f"{header!r} has no value {positive!r}. It has {listed}.")
    ill = spellings.index(spelling(positive))
    return words.map({found[ill]: 1, found[1 - ill]: 0}), found[1 - ill], found[ill]
