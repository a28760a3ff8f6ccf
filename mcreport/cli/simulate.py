"""`mcreport simulate`."""

from pathlib import Path
from typing import Annotated

import typer


def simulate(
    source: Annotated[
        str,
        typer.Argument(
            metavar="PRESET|FILE", help="A scenario file or a preset; left out, lists the presets."
        ),
    ] = "",
    replicates: Annotated[int, typer.Option(min=2, max=100_000, help="Studies for each scenario.")] = 1000,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same figures.")] = 1,
    only: Annotated[str, typer.Option(metavar="TEXT", help="Only scenarios whose name holds this.")] = "",
    methods: Annotated[
        list[str] | None,
        typer.Option(
            "--method", metavar="METHOD[:INTERVAL]", help="Analyse with this, or 'default'. Repeatable."
        ),
    ] = None,
    workers: Annotated[int | None, typer.Option(min=1, max=64, help="Default: one for each core.")] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="For simulation.csv and .png.")] = Path(
        "simulation"
    ),
) -> None:
    """Measure by simulation how accurate the fits are, and how often the verdict is wrong."""
    from mcreport.cli import terminal
    from mcreport.simulation import output
    from mcreport.simulation.presets import PRESETS
    from mcreport.simulation.runner import run_scenarios
    from mcreport.simulation.selection import choose_scenarios

    if not source:
        terminal.say(f"Name a scenario file, or one of these presets: {', '.join(PRESETS)}.")
        return
    scenarios = choose_scenarios(source, only, methods or ())
    out.mkdir(parents=True, exist_ok=True)
    with terminal.progress() as progress:
        figures = run_scenarios(scenarios, replicates, seed, workers or -1, progress)
    output.write_figures(figures, out / "simulation.csv")
    output.plot_figures(figures, out / "simulation.png")
    terminal.show_table(output.ESTIMATE_COLUMNS, output.table_rows(figures, rates=False))
    terminal.show_table(output.RATE_COLUMNS, output.table_rows(figures, rates=True))
    terminal.say(f"{replicates:,} simulated studies each; ± is the Monte Carlo standard error.")
    terminal.say(f"Written: {out / 'simulation.csv'} and {out / 'simulation.png'}")
