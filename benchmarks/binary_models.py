"""Speed, coverage and recovery of the binary regressions, on simulated data.

Usage: python benchmarks/binary_models.py [DATA SETS FOR EACH DESIGN]
"""

import sys
import time
from functools import cache
from itertools import product

import numpy as np
from scipy import special

from mcreport.errors import NotApplicable
from mcreport.stats.binary import Counts, Model, fit_curve, residual_envelope

LEVELS = np.array([0.25, 0.5, 1, 2, 4, 8])
DESIGNS = [(3, 20), (3, 5), (5, 20), (8, 20)]
PENALISED = Model(penalised=True)
# A t₄ error of scale 0.5 has this SD.
BERKSON_SD = 0.5 * np.sqrt(2)


def series(positives, replicates):
    return Counts(LEVELS, np.array(positives, float), np.full(len(LEVELS), float(replicates)))


def rows(random, n=10_000):
    """Slope 1, a t₄ link, Berkson error that shares its divisor, and 5% of results misread."""
    level, divisor = random.uniform(-4, 4, n), np.sqrt(random.chisquare(4, n) / 4)
    truth = level + (0.5 * random.normal(size=n) + random.normal(size=n)) / divisor > 0
    return Counts(level, (truth ^ (random.random(n) < 0.05)).astype(float), np.ones(n))


def eight_models(log, **error):
    for link, misclassified, berkson in product(("probit", "t"), (False, True), ({}, error)):
        yield Model(link, log, misclassified=misclassified, **berkson)


def speed(label, counts, models):
    start = time.process_time()
    curves = [fit_curve(counts, model) for model in models]
    fitted = time.process_time() - start
    for curve in curves:
        _ = curve.parameters
        for q, corrected in product((0.05, 0.5, 0.95), (False, True)):
            curve.level_at(q, corrected=corrected)
    print(f"{label}: eight fits {fitted:.2f} s, with every interval {time.process_time() - start:.2f} s")


def coverage(slope, replicates, sets, random):
    @cache
    def covers(positives):
        try:
            c95 = fit_curve(series(positives, replicates), PENALISED).level_at(0.95)
        except NotApplicable:
            return False
        return c95.low <= 10 ** (special.ndtri(0.95) / slope) <= c95.high

    drawn = random.binomial(replicates, special.ndtr(slope * np.log10(LEVELS)), (sets, len(LEVELS)))
    start = time.process_time()
    share = np.mean([covers(tuple(positives)) for positives in drawn])
    each = 1000 * (time.process_time() - start) / covers.cache_info().misses
    print(
        f"Slope {slope}, {replicates} replicates: C95 covered in {share:.3f} of {sets}; {each:.1f} ms a fit"
    )


def recovery(sets, random):
    models = Model(log=False), Model("t", log=False, misclassified=True, berkson_sd=BERKSON_SD)
    slopes = [
        [fit_curve(counts, model).parameters["slope"].value.estimate for model in models]
        for counts in (rows(random) for _ in range(sets))
    ]
    for label, found in zip(("plain probit", "full model"), np.transpose(slopes), strict=True):
        print(f"True slope 1, {label}: mean {found.mean():.3f}, SD {found.std(ddof=1):.3f} over {sets}")


def global_test(sets, random):
    w, spread = np.log10(LEVELS), np.sort(10 ** random.uniform(-1, 1, 200))
    for label, levels, total, p in [
        ("right model, dilutions", LEVELS, 20, special.ndtr(3 * w)),
        ("right model, 200 rows", spread, 1, special.ndtr(3 * np.log10(spread))),
        ("plateau at 80%, dilutions", LEVELS, 20, 0.8 * special.ndtr(6 * (w + 0.3))),
    ]:
        drawn = (Counts(levels, 1.0 * random.binomial(total, p), 0 * p + total) for _ in range(sets))
        found = [residual_envelope(c, fit_curve(c, PENALISED), seed).p for seed, c in enumerate(drawn)]
        print(f"Global test, {label}: p ≤ 0.05 in {np.mean(np.array(found) <= 0.05):.3f} of {sets}")


if __name__ == "__main__":
    sets = int(sys.argv[1]) if len(sys.argv) > 1 else 5000
    random = np.random.default_rng(1)
    speed("10,000 distinct levels", rows(random), eight_models(False, berkson_sd=BERKSON_SD))
    speed("Six dilutions", series([1, 4, 10, 16, 19, 20], 20), eight_models(True, berkson_cv=0.2))
    for design in DESIGNS:
        coverage(*design, sets, random)
    recovery(max(sets // 50, 2), random)
    global_test(max(sets // 10, 1), random)
