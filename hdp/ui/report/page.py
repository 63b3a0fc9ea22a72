"""An A4 page in our style, which every PDF starts from."""

import unicodedata
from functools import cache
from pathlib import Path

from fpdf import FPDF

from hdp.errors import InputError
from hdp.ui.palette import INK, PRIMARY

MAX_REFERENCE = 120
_FONTS = Path(__file__).parent / "fonts"
MARGIN, WIDTH, HEIGHT = 18, 174, 297  # millimetres, on A4


class Page(FPDF):
    def __init__(self) -> None:
        super().__init__(format="A4")
        self.add_font("sans", "", _FONTS / "DejaVuSans.ttf")
        self.add_font("sans", "B", _FONTS / "DejaVuSans-Bold.ttf")
        self.set_margins(MARGIN, 14)
        self.c_margin = 0
        self.set_auto_page_break(False)
        self.add_page()

    def pen(self, size: float = 9, colour: str = INK, *, bold: bool = False) -> None:
        self.set_font("sans", "B" if bold else "", size)
        self.set_text_color(colour)

    def paragraph(self, text: str, width: float = WIDTH) -> None:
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


@cache
def _drawable() -> frozenset[int]:
    return frozenset(Page().fonts["sans"].cmap)  # type: ignore[union-attr]


def check_reference(reference: str) -> str:
    """A name with a letter missing could be another patient's, so that is refused."""
    text = " ".join(unicodedata.normalize("NFC", reference).split())
    if len(text) > MAX_REFERENCE:
        raise InputError(f"The reference can have up to {MAX_REFERENCE} characters.")
    if any(ord(c) not in _drawable() or unicodedata.bidirectional(c) in ("R", "AL") for c in text):
        raise InputError("The reference can be printed in Latin, Greek or Cyrillic letters only.")
    return text


def printable(text: str) -> str:
    """With a question mark for each letter that the font lacks, as a file's name may have."""
    return "".join(c if ord(c) in _drawable() else "?" for c in " ".join(text.split()))
