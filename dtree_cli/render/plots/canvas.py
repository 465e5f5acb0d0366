"""Turn a drawing into a file, in one style, with fonts that have its characters."""

import logging
import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

from dtree_cli.errors import DataError
from dtree_cli.files import atomic_write
from dtree_cli.render.plots.style import FAINT, INK, MUTED

Drawing = Callable[[Figure], None]

_BUNDLED_FONT = "DejaVu Sans"
_PREFERRED_FONTS = ("Noto Sans CJK SC", "Source Han Sans SC", "PingFang SC", "Microsoft YaHei", "WenQuanYi Zen Hei")
_DPI = 160
_MOST_PIXELS = 40e6
_LONGEST_SIDE = 32_000
_NO_DATES: dict[str, dict[str, Any]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # $x$ is a user's text
    "svg.fonttype": "none",
    "svg.hashsalt": "dtree",
    "font.size": 10,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "grid.color": FAINT,
    "legend.frameon": False,
}


def save_picture(draw: Drawing, path: Path) -> list[str]:
    """Write the kind of file that the suffix names, and return notices."""
    kind, notices = path.suffix.lower().removeprefix("."), []
    with _styled([]):
        figure = _drawn(draw)
        fonts, lacking = _fonts_for({sign for text in figure.findobj(Text) for sign in text.get_text()} - {"\n"})
    if lacking:
        problem = f"No installed font has {' '.join(sorted(lacking)[:5])}"
        remedy = "Install one that does (for Chinese, Noto Sans CJK: apt install fonts-noto-cjk)"
        if kind != "svg":
            raise DataError(f"{problem}. {remedy}, or save as .svg, which uses the viewer's fonts.")
        notices.append(f"{problem}, so the SVG relies on the viewer's fonts. {remedy}.")
    with _styled(fonts), atomic_write(path) as stream:
        figure = _drawn(draw) if fonts else figure  # other fonts have other widths
        width, height = figure.get_size_inches()
        dpi = min(_DPI, math.sqrt(_MOST_PIXELS / (width * height)), _LONGEST_SIDE / max(width, height))
        figure.savefig(stream, format=kind, dpi=dpi, metadata=_NO_DATES[kind], bbox_inches="tight", pad_inches=0.2)
    return notices


def _drawn(draw: Drawing) -> Figure:
    figure = Figure()
    draw(figure)
    return figure


@contextmanager
def _styled(fonts: list[str]) -> Iterator[None]:
    """A user's matplotlibrc has no say, so that equal runs give equal files."""
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # a fallback font may have no bold
    with matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Glyph \d+|Matplotlib currently does not support")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE | {"font.family": [_BUNDLED_FONT, *fonts, "sans-serif"]})
        yield


def _fonts_for(characters: set[str]) -> tuple[list[str], set[str]]:
    """The installed families that add characters to the bundled font's, and those that none has."""
    fonts, lacking = [], _beyond(_BUNDLED_FONT, characters)
    for family in installed_families() if lacking else ():
        if (rest := _beyond(family, lacking)) != lacking:
            fonts.append(family)
            lacking = rest
        if not lacking:
            break
    return fonts, lacking


def _beyond(family: str, characters: set[str]) -> set[str]:
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[family])))
    return {character for character in characters if not font.get_char_index(ord(character))}


def installed_families() -> list[str]:
    """The best first. matplotlib's own list is cached, and so lacks a font that was installed on our advice."""
    manager = font_manager.fontManager
    for path in sorted(set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}):
        with suppress(OSError, RuntimeError):  # bitmap and damaged fonts
            manager.addfont(path)
    names = {font.name for font in manager.ttflist if "LastResort" not in font.name.replace(" ", "")}
    return sorted(names, key=lambda name: (name not in _PREFERRED_FONTS, "Sans" not in name, name))
