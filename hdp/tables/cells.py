"""Numbers, words and gaps as people type them. It knows no task."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

# "None" is not here: it is a kind of chest pain, and may mean zero.
GAP_WORDS = frozenset(
    {"", "?", "??", ".", "-", "--", "---", "–", "—", "na", "n/a", "n.a.", "#n/a", "<na>", "nan"}
    | {"null", "\\n", "nd", "n/d", "n.d.", "not done", "not measured", "not available"}
    | {"not recorded", "not performed", "not tested", "missing", "unknown"}
)
GAP_CODES = (-9, -99, -999, -9999, -100_000)

_PLAIN = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_BESIDE_LETTERS = re.compile(r"(?<=[^\W\d])(?:[\s_.-]+(?=\w)|\.$)|(?<=\w)[\s_.-]+(?=[^\W\d])")
# Dashes and full-width forms. NFKC would also turn 10² into 102.
_TO_ASCII = str.maketrans("−–", "--") | {code: code - 0xFEE0 for code in range(0xFF0B, 0xFF1A)}
_LEAD = "[+-]?[1-9][0-9]{0,2}"


def tidy(cells: pd.Series) -> pd.Series:
    """Without the spaces and quotation marks that editors leave around a value."""
    return cells.str.strip(" \t\r\n\xa0\u2007\u202f\u200b\ufeff\"'")


def distinct(cells: pd.Series) -> tuple[pd.Series, np.ndarray]:
    """The distinct cells, and each row's place among them: so that each is read only once."""
    places, values = pd.factorize(cells, use_na_sentinel=False)
    return pd.Series(values), places


def is_gap(cells: pd.Series) -> np.ndarray:
    return tidy(cells).str.lower().isin(GAP_WORDS).to_numpy()


def parse_numbers(cells: pd.Series, decimal: str | None = None) -> np.ndarray:
    """Each cell's number, or NaN for a gap, a word, infinity or a number that is ambiguous.

    1,234 is read by the decimal mark that the column shows, else by `decimal`, else not at all.
    """
    if cells.empty:
        return np.empty(0)
    text = tidy(cells)
    if not text.str.isascii().all():
        text = text.str.translate(_TO_ASCII)
    if text.str.contains("[, '’\xa0\u202f]").any() or decimal == ",":
        text = _with_points(text, decimal_mark([text]) or decimal)
    numbers = text.where(text.str.fullmatch(_PLAIN)).astype(float).to_numpy()
    return np.where(np.isfinite(numbers), numbers, np.nan)


def split_unit(cells: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The number and the unit of cells like "5.8 mmol/L". Both are empty for any other cell."""
    parts = tidy(cells).str.extract(r"^([^a-zA-Zµμ/%°]+)([a-zA-Zµμ/%°].*)$").fillna("")
    return parts[0], parts[1]


def decimal_mark(columns: Iterable[pd.Series]) -> str | None:
    """The one decimal mark that these cells show beyond doubt: 2,3 does, and 1,234 does not."""
    found = set()
    for text in map(tidy, columns):
        sure = text[~text.str.fullmatch(_LEAD + "[.,][0-9]{3}")]
        for mark, group in (".,", ",."):
            pattern = rf"[+-]?(?:[0-9]*|[0-9]{{1,3}}(?:\{group}[0-9]{{3}})+)\{mark}[0-9]+"
            if sure.str.fullmatch(pattern).any():
                found.add(mark)
    return found.pop() if len(found) == 1 else None


def _with_points(text: pd.Series, decimal: str | None) -> pd.Series:
    doubtful = text.str.fullmatch(_LEAD + "[.,][0-9]{3}")
    comma = text.str.contains(",", regex=False)
    for group, mark in (("[ '’\xa0\u202f]", "[.,]"), (",", r"\."), (r"\.", ",")):
        grouped = text.str.fullmatch(f"{_LEAD}(?:{group}[0-9]{{3}})+(?:{mark}[0-9]+)?")
        grouped &= ~doubtful | (decimal == "." and group == ",")
        text = text.mask(grouped, text.str.replace(group, "", regex=True))
    if decimal != ".":
        text = text.mask(doubtful & (~comma if decimal == "," else comma), "")
    return text.str.replace(",", ".", regex=False)


def spelling(text: str) -> str:
    """The same for "Non-anginal" and "non anginal", or "1" and "1.0", but not "A+" and "A-"."""
    text = unicodedata.normalize("NFKC", text).casefold().strip(" \t\r\n\u200b\ufeff\"'")
    if whole := re.fullmatch(r"(-?[0-9]+)[.,]0{0,2}", text):
        return whole[1]
    return _BESIDE_LETTERS.sub("", text)


def letters(text: str) -> str:
    """The same for "Max HR" and "max_hr": for comparing headers and units."""
    folded = unicodedata.normalize("NFKC", text).casefold().replace("μ", "u")
    return re.sub(r"[\W_]+", "", folded)
