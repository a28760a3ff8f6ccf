"""The outlines of markers, as SVG paths about the origin."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

# Lines through points x + iy, with y upwards, for a marker one point across.
Strokes = tuple[tuple[complex, ...], ...]

_TURNS = 1j ** np.arange(4)
_QUARTER_CIRCLE = np.array([1 + 0.5523j, 0.5523 + 1j, 1j]) / 2
_PLUS = np.outer(_TURNS, [3 - 1j, 3 + 1j, 1 + 1j]).ravel() / 6
_POLYGONS = {
    "s": _TURNS * (0.5 + 0.5j),
    "D": _TURNS * 0.5**0.5,
    "^": np.array([0.5j, -0.5 - 0.5j, 0.5 - 0.5j]),
    "v": np.array([-0.5j, 0.5 + 0.5j, -0.5 + 0.5j]),
    "P": _PLUS,
    "X": np.outer(_TURNS, [1, 2 + 1j, 1 + 2j]).ravel() / 4,
    "*": 0.5j * np.exp(0.2j * np.pi * np.arange(10)) * np.tile([1, 0.382], 5),
}
_STROKES: dict[str, Strokes] = {
    "x": ((-0.5 - 0.5j, 0.5 + 0.5j), (-0.5 + 0.5j, 0.5 - 0.5j)),
    "+": ((-0.5, 0.5), (-0.5j, 0.5j)),
    "_": ((-0.5, 0.5),),
    "|": ((-0.5j, 0.5j),),
}


def is_closed(marker: str | Strokes) -> bool:
    """Whether the marker has an inside to fill."""
    return marker == "o" or marker in _POLYGONS


@cache
def outline(marker: str | Strokes, size: float) -> str:
    """A marker's SVG path, `size` points across. `marker` is matplotlib's name for a shape, or strokes."""
    if marker == "o":
        # Not arcs, which Typst turns into curves with twenty digits in each zero.
        quarters = (f"C {_spelt(turn * _QUARTER_CIRCLE, size, ' ')}" for turn in _TURNS)
        return f"M {size / 2:g} 0 {' '.join(quarters)} Z"
    if isinstance(marker, str):
        if marker in _POLYGONS:
            return f"M {_spelt(_POLYGONS[marker], size, ' L ')} Z"
        marker = _STROKES[marker]
    return " ".join(f"M {_spelt(stroke, size, ' L ')}" for stroke in marker)


def _spelt(points: ArrayLike, size: float, between: str) -> str:
    scaled = (size * np.conj(np.asarray(points, complex))).round(2).tolist()
    return between.join(f"{point.real + 0:g} {point.imag + 0:g}" for point in scaled)
