"""The outlines of markers, as SVG paths about the origin."""

import numpy as np
from numpy.typing import ArrayLike

# Lines through points x + iy, with y upwards, for a marker one point across.
Strokes = tuple[tuple[complex, ...], ...]

_TURNS = 1j ** np.arange(4)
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
    return marker == "o" or marker in _POLYGONS


def outline(marker: str | Strokes, size: float) -> str:
    """`marker` is a shape by matplotlib's name for it, or strokes."""
    if marker == "o":
        radius = f"{size / 2:g}"
        half = f"A {radius} {radius} 0 0 1"
        return f"M {radius} 0 {half} -{radius} 0 {half} {radius} 0 Z"
    if isinstance(marker, str):
        if marker in _POLYGONS:
            return _through(_POLYGONS[marker], size) + " Z"
        marker = _STROKES[marker]
    return " ".join(_through(stroke, size) for stroke in marker)


def _through(points: ArrayLike, size: float) -> str:
    scaled = (size * np.conj(np.asarray(points, complex))).round(2).tolist()
    return "M " + " L ".join(f"{point.real + 0:g} {point.imag + 0:g}" for point in scaled)
