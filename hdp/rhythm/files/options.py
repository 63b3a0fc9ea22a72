"""What only the user can say about a recording's file, and the error that asks for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from hdp.errors import InputError
from hdp.wording import quoted

SAMPLING_RATES = (128, 200, 250, 256, 360, 500, 512, 1000, 1024)  # the usual ones


@dataclass(frozen=True, kw_only=True)
class Options:
    sheet: str | None = None
    patient: str | None = None
    column: str | None = None  # the header of the intervals, or "column 2"
    rate: float | None = None  # samples a second, where the values count samples

    def __post_init__(self) -> None:
        if self.rate is not None and not 0 < self.rate <= 100_000:
            raise InputError("The sampling rate is a number of samples a second, such as 250.")


class OptionNeeded(InputError):
    """The file can be read in several ways, and one of `Options` must settle which."""

    def __init__(
        self,
        text: str,
        option: Literal["sheet", "patient", "column", "rate"],
        answers: Sequence[str] = (),
    ) -> None:
        listed = f": {quoted(answers)}" if answers else ", such as --rate 250"
        super().__init__(f"{text} Answer with --{option}{listed}.")
        self.text, self.option, self.answers = text, option, tuple(answers)
