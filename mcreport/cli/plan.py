"""`mcreport plan`."""

from dataclasses import asdict
from typing import Annotated, Any, Literal

import typer

from mcreport.cli.options import Allowable, Limits


def _option(metavar: str, explanation: str) -> Any:
    return typer.Option(metavar=metavar, help=explanation)


def plan(
    ends: Annotated[
        tuple[float, float],
        typer.Option("--range", metavar="LOW HIGH", help="The lowest and highest value of the samples."),
    ],
    distribution: Annotated[
        Literal["uniform", "log-uniform", "normal", "log-normal"],
        typer.Option(help="How the values are spread. The range holds 95% of (log-)normal ones."),
    ] = "uniform",
    sd: Annotated[str | None, _option("AMOUNT", "The SD of each method.")] = None,
    cv: Annotated[str | None, _option("PERCENT", "The CV of each method. With an SD, variances add.")] = None,
    comparative_sd: Annotated[str | None, _option("AMOUNT", "The current method's SD.")] = None,
    comparative_cv: Annotated[str | None, _option("PERCENT", "The current method's CV.")] = None,
    candidate_sd: Annotated[str | None, _option("AMOUNT", "The new method's SD.")] = None,
    candidate_cv: Annotated[str | None, _option("PERCENT", "The new method's CV.")] = None,
    limits: Limits = None,
    allowable: Allowable = None,
    bias: Annotated[str | None, _option("SPEC", "The bias you expect: 2% or -0.1. Default: none.")] = None,
    slope_deviation: Annotated[str | None, _option("PERCENT", "To detect: 5% for 0.95 or 1.05.")] = None,
    intercept_deviation: Annotated[str | None, _option("AMOUNT", "To detect, in the results' unit.")] = None,
    alpha: Annotated[str, _option("LEVEL", "The significance level for detecting a deviation.")] = "0.05",
    power: Annotated[str, _option("PERCENT", "The chance of success that you want.")] = "90%",
    n: Annotated[
        int | None, typer.Option("--n", metavar="COUNT", help="Give the power at this size.")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print the plan as JSON.")] = False,
) -> None:
    """Work out how many samples a study needs."""
    from mcreport.simulation.plan_request import design_of, make_plan, precision_of

    comparative = precision_of("comparative", sd=(sd, comparative_sd), cv=(cv, comparative_cv))
    candidate = precision_of("candidate", sd=(sd, candidate_sd), cv=(cv, candidate_cv))
    planned = make_plan(
        design_of(ends, distribution, comparative, candidate),
        slope_deviation=slope_deviation,
        intercept_deviation=intercept_deviation,
        limits=limits or (),
        allowable=allowable,
        bias=bias,
        alpha=alpha,
        power=power,
        n=n,
    )
    if json:
        from mcreport.record.files import as_json

        print(as_json({key: part for key, part in asdict(planned).items() if key != "design"}), end="")
    else:
        from mcreport.cli.plan_text import show_plan

        show_plan(planned)
