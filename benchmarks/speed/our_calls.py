"""Prints the seconds that Python calls take on each study, once their modules are imported.

Arguments: the calls (analyse, build, or both with a comma between), the number of runs, and the studies.
"""

import sys
import timeit
from functools import partial
from pathlib import Path

import mcreport

CALLS = {
    "analyse": mcreport.analyse,
    "build": lambda study: mcreport.build(study, Path(study) / "from-python", engine="builtin"),
}

if __name__ == "__main__":
    names, runs, *studies = sys.argv[1:]
    calls = [CALLS[name] for name in names.split(",")]
    calls[-1](studies[0])
    for study in studies:
        for call in calls:
            print(min(timeit.repeat(partial(call, study), "gc.enable()", repeat=int(runs), number=1)))
