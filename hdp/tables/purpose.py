"""What an unknown column is for: to name a patient, to keep books, or to hold a finding."""

import re

import pandas as pd

from hdp.tables.cells import is_gap, tidy
from hdp.tables.heading import words_of

SITES = ("hospital", "site", "centre", "center", "clinic", "dataset")
FEW = 20  # so few values may be wards or doctors

_IDENTIFYING = {"id", "ids", "identifier", "mrn", "ssn", "nhs", "name", "surname", "unnamed"}
_IDENTIFYING |= {"pid", "patid", "patientid", "subjid", "usubjid", "uuid"}
_PERSON = {"patient", "subject", "participant", "person", "record", "case", "row", "pt"}
_NUMBERING = {"no", "nr", "num", "number", "code"}
_BOOKKEEPING = {*SITES, "ward", "doctor", "physician", "clinician", "provider", "practice", "gp"}
_BOOKKEEPING |= {"date", "dob", "note", "notes", "comment", "comments", "remarks", "unit", "units"}
_BOOKKEEPING |= {"phone", "address", "postcode", "initials", "index", "fold"}
_OURS = re.compile(r"(input_)*(risk(_low|_high)?|status|setting|model|base_risk|shap_.*)")
_DATE = r"\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}\b.*"
_MOST_WORDS = 12  # in a column that holds a category


def _words(header: str) -> set[str]:
    return {word for word in words_of(header) if not word.isdigit()}


def names_identifier(header: str) -> bool:
    words = _words(header)
    return bool(words & _IDENTIFYING or (words & _PERSON and words <= _PERSON | _NUMBERING))


def is_identifier(header: str, cells: pd.Series) -> bool:
    """By its header, or as a counter or a long serial number."""
    if names_identifier(header):
        return True
    known = tidy(cells)[~is_gap(cells)]
    if len(known) < 30 or not known.str.fullmatch(r"\d{1,18}").all():
        return False
    numbers = known.astype("int64")
    counter = numbers.is_unique and numbers.max() - numbers.min() < 2 * len(numbers)
    serial = known.str.len().nunique() == 1 and len(known.iloc[0]) >= 7
    return bool(counter or (serial and numbers.nunique() > FEW))


def identifies_patients(header: str, cells: pd.Series) -> bool:
    """Which `doctor_id` does not."""
    words = _words(header)
    return is_identifier(header, cells) and bool(words & _PERSON or not words & _BOOKKEEPING)


def may_name_findings(header: str) -> bool:
    words = _words(header)
    books = words & _BOOKKEEPING or words == {"visit"}
    return not (books or _OURS.fullmatch(header) or names_identifier(header))


def may_hold_findings(header: str, cells: pd.Series) -> bool:
    """Whether an unknown column could be a test under another name, as a name or a date cannot."""
    if not may_name_findings(header):
        return False
    known = tidy(cells)[~is_gap(cells)]
    if known.empty or is_identifier(header, cells) or known.str.fullmatch(_DATE).mean() > 0.5:
        return False
    return known.str.match(r"\W*\d").mean() > 0.5 or known.nunique() <= _MOST_WORDS
