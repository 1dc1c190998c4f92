"""A sheet to draw on, measured in points from its bottom left corner."""

import io
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgb
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from fitreport.document.charts import theme
from fitreport.numerics.arrays import Floats
from fitreport.output.drawing.fonts import typeset

_CAP_HEIGHT = 0.66


@dataclass(frozen=True)
class Box:
    left: float
    bottom: float
    right: float
    top: float

    def overlaps(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.bottom < other.top and other.bottom < self.top


@cache
def _ruler() -> RendererAgg:
    return RendererAgg(1, 1, theme.DPI)


@lru_cache(maxsize=4096)
def text_width(text: str, size: float, bold: bool = False) -> float:
    if not text:
        return 0.0
    pixels, _, _ = _ruler().get_text_width_height_descent(*typeset(text, size, bold), False)
    return float(pixels) * 72 / theme.DPI


def fitted(text: str, room: float, size: float, bold: bool = False) -> str:
    """The text, cut in the middle if it is wider than the room."""
    keep = len(text)
    short = text
    while (width := text_width(short, size, bold)) > room and keep > 1:
        keep = max(1, min(keep - 1, int(keep * room / width)))
        tail = keep // 3 if keep > 8 else 0
        short = f"{text[: keep - tail].rstrip()}…{text[len(text) - tail :].lstrip()}"
    return short


def wrapped(text: str, room: float, size: float) -> list[str]:
    """The text on one line or two."""
    if "\n" in text:
        return [fitted(line, room, size) for line in text.split("\n", 1)]
    breaks = [index + 1 for index, character in enumerate(text[:-1]) if character in " _"]
    if text_width(text, size) <= room or not breaks:
        return [fitted(text, room, size)] if text else []
    at = min(breaks, key=lambda index: abs(index - len(text) / 2))
    return [fitted(part.strip(), room, size) for part in (text[:at], text[at:])]


@cache
def _marker(name: str) -> Path:
    style = MarkerStyle(name, "full")
    # Shapes of the same width do not look the same size.
    size = {"^": 1.15, "v": 1.15, "s": 0.88, "D": 0.8, "P": 1.15, "X": 1.15}.get(name, 1.0)
    return style.get_path().transformed(style.get_transform() + Affine2D().scale(size))


class Canvas:
    def __init__(self, width: float, height: float, accent: str, dpi: int) -> None:
        self.width, self.height, self._accent = width, height, accent
        self._dpi, self._scale = dpi, dpi / 72
        self._to_pixels = Affine2D().scale(self._scale)
        self._renderer = RendererAgg(round(width * self._scale), round(height * self._scale), dpi)
        self.clip: Box | None = None
        np.asarray(self._renderer.buffer_rgba())[:] = 255

    def _colour(self, colour: str, alpha: float) -> tuple[float, float, float, float]:
        return (*to_rgb(self._accent if colour == theme.ACCENT else colour), alpha)

    def _pen(self, colour: str, alpha: float, width: float) -> GraphicsContextBase:
        pen = self._renderer.new_gc()
        pen.set_foreground(self._colour(colour, alpha), isRGBA=True)
        pen.set_linewidth(width)
        if box := self.clip:
            pen.set_clip_rectangle(
                Bbox(np.array([[box.left, box.bottom], [box.right, box.top]]) * self._scale)
            )
        return pen

    def line(
        self, xy: Floats, colour: str, width: float, dash: tuple[float, ...] = (), alpha: float = 1
    ) -> None:
        pen = self._pen(colour, alpha, width)
        if dash:
            pen.set_dashes(0, list(dash))
        self._renderer.draw_path(pen, Path(xy), self._to_pixels)

    def fill(self, polygons: Floats, colour: str, alpha: float) -> None:
        """An array of polygons, each an array of corners."""
        path = Path.make_compound_path_from_polys(polygons)
        self._renderer.draw_path(
            self._pen(colour, 0, 0), path, self._to_pixels, self._colour(colour, alpha)
        )

    def markers(
        self, xy: Floats, marker: str, size: float, colour: str, alpha: float, hollow: bool = False
    ) -> None:
        pen = self._pen(colour, alpha, 1.0 if hollow else 0)
        face = None if hollow else self._colour(colour, alpha)
        self._renderer.draw_markers(
            pen,
            _marker(marker),
            Affine2D().scale(size * self._scale),
            Path(xy),
            self._to_pixels,
            face,
        )

    def shade(self, box: Box, alphas: Floats, colour: str) -> None:
        """Fill the box with a grid of cells, bottom row first."""
        width, height = (
            round((box.right - box.left) * self._scale),
            round((box.top - box.bottom) * self._scale),
        )
        up, across = (
            np.arange(height) * len(alphas) // height,
            np.arange(width) * alphas.shape[1] // width,
        )
        cells = np.empty((*alphas.shape, 4), dtype=np.uint8)
        cells[..., :3] = np.array(self._colour(colour, 1)[:3]) * 255
        cells[..., 3] = alphas * 255
        pixels = np.ascontiguousarray(cells[:, across][up])
        self._renderer.draw_image(
            self._pen(colour, 1, 0), box.left * self._scale, box.bottom * self._scale, pixels
        )

    def text(
        self,
        x: float,
        y: float,
        text: str,
        align: float = 0,
        size: float = theme.TEXT,
        colour: str = theme.MUTED,
        bold: bool = False,
        upright: bool = False,
    ) -> None:
        """Text centred on a line through (x, y); `align` is 0 to start there and 1 to end there."""
        if not text:
            return
        along, across = align * text_width(text, size, bold), size * _CAP_HEIGHT / 2
        x, y = (x + across, y - along) if upright else (x - along, y - across)
        shown, font = typeset(text, size, bold)
        pen = self._pen(colour, 1, 0)
        self._renderer.draw_text(
            pen, x * self._scale, round((self.height - y) * self._scale), shown, font, 90 * upright
        )

    def png(self, title: str) -> bytes:
        """With a palette, which takes a third of the bytes and loses nothing that shows."""
        pixels = np.asarray(self._renderer.buffer_rgba())
        image = Image.frombytes("RGB", pixels.shape[1::-1], pixels.data, "raw", "RGBX")
        # Choosing the colours is the slow part, and a ninth of the pixels shows them all.
        sample = image.resize((image.width // 3, image.height // 3), Image.Resampling.NEAREST)
        sample = sample.quantize(64, Image.Quantize.FASTOCTREE)
        palette = np.array(sample.getpalette(), dtype=np.uint8).reshape(-1, 3)
        palette[palette.min(axis=1) >= 250] = 255  # averaging leaves the paper slightly grey
        sample.putpalette(palette.tobytes())
        image = image.quantize(palette=sample, dither=Image.Dither.NONE)
        info = PngInfo()
        info.add_text("Software", title)
        file = io.BytesIO()
        image.save(file, "PNG", pnginfo=info, dpi=(self._dpi,) * 2, compress_level=6, bits=8)
        return file.getvalue()
