"""Rows of Markdown tables, and their places in results.md."""

import re
from collections.abc import Iterable

from measuring import HERE, Cost

RESULTS = HERE / "results.md"
SIDE_BY_SIDE = ("Work", "Peer", "mcreport", "Ratio", "Target", "Peak memory, peer", "mcreport")
_OPENING = """# Speed, as measured

`compare.py` and `page.py` write these tables. A figure in bold misses its target. Peak memory is that of
all of a command's processes together, and cannot read below that of the script that starts them.

"""
Row = tuple[str, ...]


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def memory(cost: Cost) -> str:
    return f"{cost.megabytes:.0f} MB"


def marked(figure: str, met: bool) -> str:
    return figure if met else f"**{figure}**"


def side_by_side(work: str, peer: Cost, ours: Cost, target: float) -> Row:
    ratio = peer.seconds / ours.seconds
    times = duration(peer.seconds), duration(ours.seconds)
    return work, *times, marked(f"{ratio:.1f}×", ratio >= target), f"{target}×", memory(peer), memory(ours)


def publish(title: str, caption: str, seed: int, rows: Iterable[Row]) -> None:
    """Prints each row as it comes, then puts the table in place of its namesake in results.md."""
    lines = [f"## {title}\n\n{caption}\n\nSeed {seed}.\n"]
    print(f"\n{lines[0]}")
    for position, cells in enumerate(rows):
        lines.append(f"| {' | '.join(cells)} |" + f"\n{'|---' * len(cells)}|" * (position == 0))
        print(lines[-1], flush=True)
    earlier = re.split(r"(?m)^(?=## )", RESULTS.read_text("utf-8"))[1:] if RESULTS.exists() else []
    sections = {text.partition("\n")[0]: text.strip() for text in [*earlier, "\n".join(lines)]}
    RESULTS.write_text(_OPENING + "\n\n".join(sections.values()) + "\n", "utf-8")
