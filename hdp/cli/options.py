"""The options that several commands take."""

from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import click

from hdp.errors import InputError

Decorator = Callable[[Any], Any]
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
STREAM = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
OUTPUT = click.Path(dir_okay=False, readable=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
task_option = click.option("--task", default="heart", show_default=True, help="What is predicted.")


def several(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, option: option(inner), options[::-1], command)


reading_options = several(
    click.option("--coding", metavar="NAME", help="uci, codebook, kaggle or zero-based."),
    click.option("--column", metavar="HEADER=FIELD", multiple=True, help="Map a column by hand."),
    click.option("--value", metavar="FIELD:CELL=LEVEL", multiple=True, help="Map a value by hand."),
    click.option("--unit", metavar="FIELD=UNIT", multiple=True, help="The unit of a column."),
    click.option("--keep", metavar="COLUMN", multiple=True, help="Use a column that looks unfit."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The file's decimal mark."),
    click.option("--sheet", metavar="NAME", help="Of a workbook; '*' is all that are alike."),
    click.option("--encoding", metavar="NAME", help="Such as cp1250. Default: detected."),
)
cohort_options = several(
    click.argument("file", type=STREAM),
    task_option,
    click.option("--model", help="Default: the ensemble. `hdp models` lists the others."),
    reading_options,
    click.option("--mapping", metavar="NAME", help="Answers saved by --save-mapping."),
    click.option("--save-mapping", metavar="NAME", help="Save these answers for the next file."),
    click.option(
        "--setting",
        type=click.Choice(["clinic", "training"]),
        help="Whom the risks are for. Default: clinic for heart, else training.",
    ),
    click.option("--prevalence", type=float, metavar="P", help="Shift to this share, as 0.088."),
    click.option("--recalibration", metavar="NAME", help="Saved by `hdp validate --save`."),
)


def reading_choices(
    column: Sequence[str], unit: Sequence[str], value: Sequence[str], **as_given: Any
) -> dict[str, Any]:
    """`reading_options` as the keywords that `hdp.read_cohort` and `hdp.train` take."""
    values: dict[str, dict[str, str | None]] = {}
    for left, level in _pairs(value, "--value", "sex:1=male").items():
        name, colon, word = left.partition(":")
        if not colon:
            raise InputError("Write --value as in: --value sex:1=male")
        values.setdefault(name, {})[word] = level
    return {
        **as_given,
        "columns": _pairs(column, "--column", "Alter=age"),
        "units": _pairs(unit, "--unit", "troponin=ng/L"),
        "values": values,
    }


def _pairs(options: Sequence[str], flag: str, example: str) -> dict[str, str]:
    if not all("=" in option for option in options):
        raise InputError(f"Write {flag} as in: {flag} {example}")
    return {left: right.strip() for left, _, right in (o.rpartition("=") for o in options)}
