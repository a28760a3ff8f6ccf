"""Gauss-Legendre nodes for each pair's integral over its true value."""

import numpy as np

from mcreport.stats.censored.latent import Axis, unit_nodes
from mcreport.stats.censored.model import LineModel
from mcreport.stats.pairs import ABOVE, BELOW, Floats, Pairs

# A window ends where the pair's squared standardised errors have risen by this much: 6.5 SDs, beyond which
# a normal distribution has under 10⁻¹⁰ of its mass.
REACH = 6.5**2


def nodes(pairs: Pairs, model: LineModel, axis: Axis, per_panel: int) -> tuple[Floats, Floats]:
    """Positions on the axis and their weights, a row per pair: two panels that meet near the peak."""
    low, peak, high = axis.position(np.array(_windows(pairs, model, axis)))
    peak = np.clip(peak, low + (high - low) / 4, high - (high - low) / 4)
    starts, widths = np.array([[low, peak], [peak - low, high - peak]]).transpose(0, 2, 1)[..., None]
    unit, weights = unit_nodes(per_panel)
    return (starts + widths * unit).reshape(len(pairs), -1), (widths * weights).reshape(len(pairs), -1)


def _windows(pairs: Pairs, model: LineModel, axis: Axis) -> tuple[Floats, Floats, Floats]:
    """For each pair, the lowest, most likely and highest true value worth integrating over."""
    gap = model.gap(pairs)
    share = model.ratio / model.q
    low, peak, high = _reach(axis.clip(model.level(pairs)), share * gap**2 / model.q, share, model)
    if pairs.complete.all():
        return low, peak, high

    # A censored pair lies where the ranges of its two results overlap.
    centres = axis.clip(np.array([pairs.x, model.on_x_scale(pairs.y)]))
    lows, _, highs = _reach(centres, 0.0, np.array([[model.ratio], [model.b**-2]]), model)
    sides = np.array([pairs.x_side, pairs.y_side])
    start = np.where(sides == BELOW, -np.inf, lows).max(axis=0)
    end = np.where(sides == ABOVE, np.inf, highs).min(axis=0)
    # If they contradict each other, it also lies where a pair with the limit as its result would.
    agree = gap == 0
    return (
        np.where(pairs.complete, low, np.where(agree, start, np.minimum(start, low))),
        peak,
        np.where(pairs.complete, high, np.where(agree, end, np.maximum(end, high))),
    )


def _reach(
    centre: Floats, misfit: Floats | float, share: Floats | float, model: LineModel
) -> tuple[Floats, Floats, Floats]:
    """Where Q(ξ) = ((ξ − centre)² + misfit) / (share·v(ξ)) is least, between where it is REACH more.

    Q is a ratio of quadratics, so all three are roots of quadratics.
    """
    constant, proportional = share * model.s0**2, share * model.cv**2
    size, square = np.abs(centre), centre**2 + misfit
    middle = constant + proportional * square
    least = 2 * misfit / (middle + np.sqrt(np.maximum(middle**2 - 4 * constant * proportional * misfit, 0)))
    bound = least + REACH
    lead = 1 - bound * proportional
    root = np.sqrt(np.maximum(bound * proportional * centre**2 + lead * (bound * constant - misfit), 0))
    # With a large CV, Q levels off below the bound; the window then ends at a few times the centre.
    far = (size + np.maximum(root, np.sqrt(REACH * constant))) / np.maximum(lead, 0.2)
    near = np.where(root > 0, (square - bound * constant) / (size + root), -far)
    peak = centre / np.maximum(1 - least * proportional, 0.2)
    return np.where(centre < 0, -far, near), peak, np.where(centre < 0, -near, far)
