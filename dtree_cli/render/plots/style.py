"""The colours, titles and labels that all pictures share."""

import textwrap

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.typing import ColorType

from dtree_cli.text import printable

Colour = tuple[float, float, float]

INK, MUTED, LINE, FAINT = "#1f2933", "#66727f", "#aab3bd", "#e6e9ed"
# Okabe and Ito's colours, then Paul Tol's: both sets were made for colour-blind readers.
_PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#332288", "#882255", "#999933", "#44aa99", "#777777"),
)
BLUE, ORANGE, GREEN = _PALETTE[:3]
NUMBERS = colormaps["viridis"]


def class_colour(label: int) -> Colour:
    """After the palette come its paler shades, and then it repeats."""
    turn, place = divmod(label, len(_PALETTE))
    return tint(_PALETTE[place], 0.5 if turn % 2 else 1)


def tint(colour: ColorType, strength: float) -> Colour:
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(colour))
    return red, green, blue


def ink_on(colour: Colour) -> str:
    return INK if 0.299 * colour[0] + 0.587 * colour[1] + 0.114 * colour[2] > 0.55 else "white"


def wrapped(text: str, width: int, most_lines: int = 3) -> str:
    """A user's text, made inert and kept to a size."""
    lines = textwrap.wrap(printable(text), width, break_on_hyphens=False)
    return "\n".join(lines[:most_lines]) + "…" * (len(lines) > most_lines)


def add_title(axes: Axes, title: str, *remarks: str, lift: float = 10) -> None:
    """Above the axes and flush with their left edge."""
    remark = "\n".join(wrapped(own, 90) for own in remarks)
    note = axes.annotate(remark, (0, 1), (0, lift), "axes fraction", "offset points", va="bottom", color=MUTED)
    note.set(fontsize=9.5, linespacing=1.4)
    axes.annotate(wrapped(title, 60), (0, 1), (0, 6), note, "offset points", va="bottom", fontsize=14, weight="bold")
