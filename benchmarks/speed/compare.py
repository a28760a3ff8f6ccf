"""Times mcreport and its peers, and writes each table to results.md as soon as it is complete.

    python benchmarks/speed/compare.py [SEED] [hard-cases] [reports] [fits] [other-fits] [commands] [kinds]

The seed makes the inputs; left out, it is new each time. With no table named, all are made.
The first four need Rscript and quarto on the PATH: see environment.yml.
"""

import inspect
import random
import sys
import tempfile
import time
from pathlib import Path

from commands import commands, kinds
from peers import fits, hard_cases, other_fits, reports
from tables import publish

TABLES = {
    "hard-cases": ("Hard cases", hard_cases),
    "reports": ("Whole reports", reports),
    "fits": ("Single fits", fits),
    "other-fits": ("Other fits", other_fits),
    "commands": ("Commands, and how they scale", commands),
    "kinds": ("Every kind of study", kinds),
}

if __name__ == "__main__":
    seed = next((int(word) for word in sys.argv[1:] if word.isdigit()), random.randrange(10**6))
    names = [word for word in sys.argv[1:] if not word.isdigit()] or TABLES
    if set(names) - set(TABLES):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        for title, table in (TABLES[name] for name in names):
            began = time.perf_counter()
            publish(title, inspect.getdoc(table), seed, table(Path(folder), seed))
            print(f"\nThis table took {time.perf_counter() - began:.0f} s.")
