"""One number as a person types it into the form.

The boxes are text boxes: a browser's number box drops a decimal comma unseen, so that 0,21 would
be scored as 21.
"""

import re

import numpy as np

from hdp.errors import InputError
from hdp.tasks.fields import Field, Unit

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def parse_entry(field: Field, typed: str, unit: Unit | None = None) -> float:
    """The value in the field's own unit, or NaN for a blank."""
    text = typed.strip().replace("−", "-")
    if not text:
        if field.required:
            raise InputError(f"{field.label} is required.")
        return np.nan
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        raise InputError(
            "The comma could mean thousands or decimals. Use a point, or leave it out."
        )
    factor = unit.factor if unit else 1
    value = float(text.replace(",", ".")) * factor if _NUMBER.fullmatch(text) else np.inf
    if not field.impossible(np.array(value)):
        return value
    if unit:
        low, high = field.low / factor, field.high / factor
        raise InputError(
            f"Must be a number from {round(low, 1):g} to {round(high, 1):g} {unit.name}."
        )
    raise InputError(f"Must be {field.allowed}." + " Check the unit." * bool(field.other_units))
