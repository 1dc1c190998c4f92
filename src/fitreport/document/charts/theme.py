"""The figures' colours and sizes. Lengths are in points."""

WIDTH = 493.0  # the text width of a page
HALF = WIDTH * 0.48  # of a figure beside another, or on a phone
DPI = 216
NARROW_DPI = 162  # on a phone, where each is a second copy inside the page

ACCENT = "#1b5e97"  # replaced by the --accent of the stylesheet
INK = "#1f2933"
MUTED = "#56616d"
DOT = "#52606d"
FAINT = "#9aa5b1"
GRID = "#e7eaee"
BAND_EDGE = "#3e4c59"
ALERT = "#c8400f"

# After Okabe and Ito's palette for colour-blind readers, darkened enough to serve as text.
_GROUP_COLOURS = (
    "#0072b2",
    "#d55e00",
    "#00875f",
    "#b8548f",
    "#a87900",
    "#333333",
    "#3b9ad1",
    "#6f4fb0",
)
_GROUP_MARKERS = ("o", "^", "s", "D", "v", "P", "X")
DASHES = ((), (5.0, 2.0), (1.2, 1.6), (6.0, 1.6, 1.2, 1.6))

TEXT = 8.0
SMALL = 7.5


def group_colour(code: int) -> str:
    return _GROUP_COLOURS[code % len(_GROUP_COLOURS)]


def group_marker(code: int) -> str:
    return _GROUP_MARKERS[code % len(_GROUP_MARKERS)]
