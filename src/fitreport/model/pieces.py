"""A term of several curves through the same knots, for a model that shrinks its coefficients."""

from dataclasses import dataclass

import numpy as np

from fitreport.model.frame import Columns
from fitreport.numerics.arrays import Floats, Mask


@dataclass(frozen=True, eq=False)
class Pieces:
    """Straight from knot to knot, and level beyond them. A category's knots are its codes."""

    column: str
    knots: Floats
    heights: Floats  # a row for each knot, and a column for each curve

    @property
    def names(self) -> list[str]:
        return [f"curve({self.column})[{index + 1}]" for index in range(self.heights.shape[1])]

    def fill(self, out: Floats, columns: Columns) -> None:
        place = np.interp(columns[self.column], self.knots, np.arange(len(self.knots)))
        piece = np.minimum(place.astype(np.intp), len(self.knots) - 2)
        shares, rows = np.zeros((len(self.knots), len(place))), np.arange(len(place))
        shares[piece, rows], shares[piece + 1, rows] = piece + 1 - place, place - piece
        np.matmul(self.heights.T, np.broadcast_to(shares, (len(shares), len(out))), out=out.T)

    def slopes(self, x: Floats) -> Floats:
        """At a knot, the mean of the slopes on either side."""
        rises = np.diff(self.heights, axis=0) / np.diff(self.knots)[:, None]
        before, after = (
            np.clip(np.searchsorted(self.knots, x, side) - 1, 0, len(rises) - 1)
            for side in ("left", "right")
        )
        return np.asarray((rises[before] + rises[after]) / 2)

    def only(self, kept: Mask) -> "Pieces":
        return Pieces(self.column, self.knots, self.heights[:, kept])

    def natural(self) -> Floats:
        return np.eye(self.heights.shape[1] + 1, self.heights.shape[1], -1)
