"""One colour-blind-safe palette, with a fixed colour per model."""

from hdp.methods.registry import METHODS

INK, MUTED, FAINT, GRID = "#1C2833", "#5F6B76", "#C9D2DA", "#E9EDF1"
PRIMARY = "#0B5C8A"
RAISES, LOWERS = "#D55E00", "#0072B2"  # also: with the outcome, and without it
SEQUENTIAL = ["#F4F8FB", "#8FBFDC", PRIMARY]
DIVERGING = [LOWERS, "#FFFFFF", RAISES]

# Okabe and Ito's colours, and two of Tol's. Models that share a colour differ in dash.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#332288", "#999933")
_DASHES = ("solid", "dash", "dot", "dashdot")
_OTHERS = [name for name in METHODS if name != "ensemble"]


def model_colour(name: str) -> str:
    return PALETTE[_OTHERS.index(name) % len(PALETTE)] if name in _OTHERS else INK


def model_dash(name: str) -> str:
    return _DASHES[_OTHERS.index(name) // len(PALETTE) % 4] if name in _OTHERS else "solid"
