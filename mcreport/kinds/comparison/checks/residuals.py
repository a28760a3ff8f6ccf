"""Checks on the scatter about the line. All use residuals standardised by the spread of the data."""

import numpy as np

from mcreport.display import counted, fixed, hint, listed, p_value, significant
from mcreport.kinds.comparison.checks.rule import NO_ACTION, OURS, Rule
from mcreport.kinds.comparison.evidence import Evidence
from mcreport.kinds.comparison.results import Check
from mcreport.kinds.comparison.scatter import ALPHA, CLEARLY, excess_scatter
from mcreport.stats.drift import FEWEST_TIMES, change_over_time
from mcreport.stats.screening import ESD_ALPHA, MOST_OUTLIERS, SYX_MULTIPLE
from mcreport.stats.spread import REJECTS_SIMPLER


def scatter(evidence: Evidence) -> Check:
    """Checks that the methods' imprecision explains the scatter about the line."""
    threshold = (
        "Warns if significantly above the combined imprecision, or under a third of one method's; "
        "fails if significantly above twice the combined"
    )
    rule = Rule("Scatter", threshold, "Linnet 1990; the factors are mcreport's")
    found, pairs, known = evidence.diagnosis, evidence.pairs, evidence.imprecision
    if known.overstated:
        advice = (
            "That is implausible, so it was not used. Give the analytical imprecision, from controls or "
            "replicates, and not the spread of the samples."
        )
        said = listed(list(known.overstated))
        return rule.gives("warn", said[0].upper() + said[1:], advice, overstated=list(known.overstated))
    if found is None:
        return rule.not_assessed(evidence.undiagnosed)
    if (excess := excess_scatter(pairs, found, known)) is None:
        if pairs.x_sd is None and not known.profiles:
            return rule.not_assessed(
                "State both methods' SD or CV" + hint(", as sd or cv_percent in the study file") + "."
            )
        return rule.not_assessed("Give SDs above zero.")
    summary = f"{fixed(excess.ratio, 2)} times the combined imprecision ({p_value(excess.p)})"
    values = {"ratio": excess.ratio, "p": excess.p, "p_twice": excess.p_twice}
    advice = (
        "Imprecision does not explain the scatter. Look for interferences or other sample-related effects."
    )
    if not excess.fails:
        return rule.warns_if(excess.p < ALPHA, summary, advice, **values)
    advice += " The extra scatter may lie in either method, so the verdict allows for any error ratio."
    if reason := evidence.settings.scatter_reason:
        return rule.gives("fail", summary, f"{advice} The director's explanation: {reason}", **values)
    return rule.gives(
        "fail",
        summary,
        (f"{advice} The director can record an explanation" + hint(" as scatter_reason") + "."),
        **values,
    )


def spread(evidence: Evidence) -> Check:
    """Reports whether the scatter has a constant SD, a constant CV or a mixture. It never warns."""
    rule = Rule(
        "Spread",
        f"A simple shape is kept unless its likelihood ratio exceeds {REJECTS_SIMPLER:.2f}",
        "EP09-style; the test is mcreport's",
    )
    if evidence.diagnosis is None:
        return rule.not_assessed(evidence.undiagnosed)
    found = evidence.diagnosis.spread
    typical = evidence.diagnosis.typical
    residual, level = (
        (evidence.diagnosis.residual * evidence.diagnosis.sd)[typical],
        evidence.diagnosis.level[typical],
    )
    sd, cv = found.profile.sd, found.profile.cv
    if found.kind == "constant-sd":
        sd, cv = float(np.sqrt(np.sum(residual**2) / (len(residual) - 2))), 0.0
        summary = f"Constant SD, {evidence.amount(sd)}"
    elif found.kind == "constant-cv":
        sd, cv = 0.0, float(np.sqrt(np.sum((residual / level) ** 2) / (len(residual) - 2)))
        summary = f"Constant CV, {significant(100 * cv, 2)}%"
    else:
        summary = f"Mixed: SD {evidence.amount(sd)} with CV {significant(100 * cv, 2)}%"
    return rule.gives(
        "pass",
        summary,
        f"{NO_ACTION} The shape of the spread sets the weights.",
        kind=found.kind,
        sd=sd,
        cv_percent=100 * cv,
        against_constant_sd=found.against_constant_sd,
        against_constant_cv=found.against_constant_cv,
    )


def linearity(evidence: Evidence) -> Check:
    """Checks that the relation is straight, by the curvature and CUSUM tests."""
    threshold = f"Warns at p < {ALPHA} and fails at p < {CLEARLY}; with two tests, p is twice the smaller"
    rule = Rule("Linearity", threshold, "Passing and Bablok 1983 (CUSUM); weighted test of curvature")
    found = evidence.diagnosis
    if found is None or np.isnan(found.curvature_p):
        return rule.not_assessed(evidence.undiagnosed or "Measure samples at more levels.")
    summary, p = f"Curvature {p_value(found.curvature_p)}", found.curvature_p
    values = {"curvature_p": p}
    if found.cusum:
        values |= {"cusum": found.cusum.maximum, "cusum_p": found.cusum.p}
        p = min(1.0, 2 * min(p, found.cusum.p))
        summary = f"Curvature and CUSUM together, {p_value(p)}"
    advice = "Look at the residual plot, and check both calibrations over the range."
    if evidence.bends_at_an_end:
        summary += "; the last samples at one end leave the line together"
    if p < CLEARLY or evidence.bends_at_an_end:
        return rule.gives(
            "fail",
            summary,
            f"It is not straight, so the bias follows the samples near each limit. {advice}",
            **values,
        )
    return rule.warns_if(p < ALPHA, summary, f"The relation may be curved. {advice}", **values)


def outliers(evidence: Evidence) -> Check:
    """Checks for samples that lie far from the line."""
    found = evidence.diagnosis
    threshold = (
        f"Generalised ESD at {ESD_ALPHA:.1%} (at most {MOST_OUTLIERS:.0%} of pairs); {SYX_MULTIPLE:g} × Sy.x"
    )
    rule = Rule("Outliers", threshold, "Rosner 1983; EP09-style")
    if evidence.censored:
        rule = Rule(
            "Outliers", "Beyond the t limit of a fit without the sample", "mcreport's test for censored data"
        )
    if found is None:
        return rule.not_assessed(evidence.undiagnosed)
    flagged = evidence.named(found.flagged)
    summary = f"{len(flagged):,} flagged" if flagged else "None flagged"
    values = {}
    if test := found.outliers:
        summary += f"; largest deviate {fixed(test.largest, 2)} against {fixed(test.critical, 2)}"
        summary += f"; {test.beyond_syx:,} beyond {SYX_MULTIPLE:g} × Sy.x"
        values = {
            "largest": test.largest,
            "critical": test.critical,
            "by_esd": test.by_esd,
            "beyond_syx": test.beyond_syx,
        }
    advice = (
        f"{counted(len(flagged), 'sample')} stood out and stayed in the analysis: {listed(flagged)}. "
        "Check for a transcription error or an interference, and exclude only with a reason."
    )
    return rule.warns_if(bool(flagged), summary, advice, samples=flagged, **values)


def drift(evidence: Evidence) -> Check:
    """Checks for a trend in the residuals over run order or date."""
    rule = Rule("Drift", f"No trend in the residuals over run order or date, at p < {ALPHA}", OURS)
    found, time = evidence.diagnosis, evidence.time
    if found is None:
        return rule.not_assessed(evidence.undiagnosed)
    if time is None:
        return rule.not_assessed("Add a column with the run order or the date of measurement.")
    used = found.typical & np.isfinite(time)
    if (trend := change_over_time(time[used], found.residual[used])) is None:
        return rule.not_assessed(f"It needs at least {FEWEST_TIMES} different runs or dates.")
    change, p = trend
    summary = f"{fixed(change.estimate, 2, signed=True)} SD from first to last ({p_value(p)})"
    advice = "The difference between the methods changed during the study. Review calibration and QC records."
    return rule.warns_if(p < ALPHA, summary, advice, change_in_sds=change, p=p)
