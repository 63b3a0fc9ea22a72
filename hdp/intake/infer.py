"""What each column of an unknown table is: a number, a category, an outcome, or nothing useful."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from hdp.errors import InputError
from hdp.tables.cells import GAP_CODES, is_gap, letters, parse_numbers, spelling, split_unit, tidy
from hdp.tables.questions import Answer, Choices, Question
from hdp.tasks import Field, Level
from hdp.tasks.fields import YES_NO, View
from hdp.wording import quoted

MAX_LEVELS = 20
_STAGE = "Findings"
_IDENTIFYING = {"id", "ids", "identifier", "mrn", "ssn", "nhs", "name", "surname", "unnamed"}
_PERSON = {"patient", "subject", "participant", "person", "record", "case", "row"}
_NUMBERING = {"no", "nr", "num", "number", "code"}


class Inferred(NamedTuple):
    field: Field
    values: pd.Series  # in the field's own terms: floats, or its levels' names


def words_of(header: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).casefold()))


def is_identifier(header: str, cells: pd.Series) -> bool:
    words = words_of(header)
    if words & _IDENTIFYING or (words & _PERSON and words <= _PERSON | _NUMBERING):
        return True
    known = tidy(cells)[~is_gap(cells)]
    if len(known) < 30 or not known.str.fullmatch(r"\d{1,18}").all():
        return False
    numbers = known.astype("int64")
    counter = numbers.is_unique and numbers.max() - numbers.min() < 2 * len(numbers)
    serial = known.str.len().nunique() == 1 and len(known.iloc[0]) >= 7
    return bool(counter or (serial and numbers.nunique() > MAX_LEVELS))


def words_in(cells: pd.Series) -> pd.Series:
    """Each cell in the commonest spelling of its word, or missing for a gap."""
    text = tidy(cells).mask(is_gap(cells))
    commonest: dict[str, str] = {}
    for word in text.value_counts().index:
        commonest.setdefault(spelling(word), word)
    return text.map({word: commonest[spelling(word)] for word in text.dropna().unique()})


def infer_field(header: str, cells: pd.Series, decimal: str | None) -> Inferred | str:
    """The field that a column holds, or why it is left out. `cells` is indexed by line."""
    gap, (numbers, unit) = is_gap(cells), _measurements(header, cells, decimal)
    unread = ~gap & np.isnan(numbers)
    if (~gap).sum() and unread.sum() <= 0.5 * (~gap).sum():
        if not unread.any():
            return _number(header, pd.Series(numbers, cells.index), unit)
        if len(np.unique(numbers[~np.isnan(numbers)])) > MAX_LEVELS // 2:
            raise InputError(
                f"Column {header!r} holds numbers, but line {cells.index[unread][0]} has "
                f"{cells[unread].iloc[0][:40]!r}. Correct or empty that cell, or use --drop."
            )
    words = words_in(cells)
    names = sorted(words.dropna().unique())
    if len(names) < 2:
        return "it never varies"
    if len(names) > MAX_LEVELS:
        return f"it is text with more than {MAX_LEVELS} values"
    levels = tuple(Level(name, name) for name in names)
    view = _view(header, "diagnostic")
    field = Field(
        name=header, label=header, stage=_STAGE, view=view, levels=levels, ordered=len(names) == 2
    )
    return Inferred(field, words)


def _measurements(header: str, cells: pd.Series, decimal: str | None) -> tuple[np.ndarray, str]:
    """Each cell's number, and the unit that was typed after any of them.

    A few values with different endings, or a few among bare numbers, are a category: 1a, 1b, 2.
    """
    bare, (figures, endings) = parse_numbers(cells, decimal), split_unit(cells)
    numbers = np.where(np.isnan(bare), parse_numbers(figures, decimal), bare)
    units = endings[np.isnan(bare) & ~np.isnan(numbers)].drop_duplicates()
    units = units[~units.map(letters).duplicated()].tolist()
    many = len(np.unique(numbers[~np.isnan(numbers)])) > MAX_LEVELS // 2
    dated = endings.str.contains("[0-9]{2}").any()  # 5 Jan 2020
    if dated or not units:
        return bare, ""
    alike = np.isnan(bare).all() and not np.isnan(numbers[~is_gap(cells)]).any()
    if len(units) == 1 and (many or alike):
        return numbers, units[0]
    if many and len(units) <= 3:
        raise InputError(
            f"Column {header!r} mixes the units {quoted(units)}. Convert it to one, or use --drop."
        )
    return bare, ""


def _number(header: str, values: pd.Series, unit: str) -> Inferred | str:
    coded_gap = values.isin(GAP_CODES)
    if not (values[~coded_gap] < 0).any():  # where nothing else is negative, -9 is no measurement
        values = values.mask(coded_gap)
    known = values.dropna()
    if known.nunique() < 2:
        return "it never varies"
    decimals = next((n for n in range(9) if np.allclose(known.round(n), known, 1e-9, 0)), 9)
    flag = set(known.unique()) == {0, 1}
    parts = re.fullmatch(r"(.+?)\s*[(\[]([^()\[\]=]{1,12})[)\]]", header)
    field = Field(
        name=header,
        label=parts[1] if parts else header,
        unit=unit or (parts[2] if parts else ""),
        stage=_STAGE,
        view=_view(header, "clinical"),
        low=0 if known.min() >= 0 else -np.inf,
        high=1 if flag else np.inf,
        count=flag,
        decimals=decimals,
        skewed=bool(known.min() > 0 and known.skew() > 1.5),
    )
    return Inferred(field, values)


def _view(header: str, otherwise: View) -> View:
    return "demographic" if words_of(header) & {"age", "sex", "gender"} else otherwise


def infer_outcome(
    header: str, cells: pd.Series, positive: str | None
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
        no, yes = ([word in (level.name, *level.aliases) for word in spellings] for level in YES_NO)
        if not (any(no) and any(yes)):
            answers = [Answer(f"--positive {v!r}", v, Choices(positive=v)) for v in found]
            raise Question(f"Which value of {header!r} is the outcome to predict?", answers)
        positive = found[yes.index(True)]
    if spelling(positive) not in spellings:
        raise InputError(f"{header!r} has no value {positive!r}. It has {listed}.")
    ill = spellings.index(spelling(positive))
    return words.map({found[ill]: 1, found[1 - ill]: 0}), found[1 - ill], found[ill]
