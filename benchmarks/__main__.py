"""Time stat302svd beside its peers, and print the tables as Markdown."""

import argparse
import os
import platform
from importlib.metadata import version
from statistics import geometric_mean

from threadpoolctl import threadpool_info

from . import solvers, waits

WAITS = {"waits": waits.report_calls, "lectures": waits.report_lectures}
SECTIONS = [*solvers.SECTIONS, *solvers.HARD, *WAITS]

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS, help="what to run")
parser.add_argument("--seed", type=int, default=0, help="draws the shapes, ranks and data")
options = parser.parse_args()

libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "scikit-learn"))
pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
blas = {f"{p['internal_api']} {p.get('architecture')}, {p['num_threads']} threads" for p in pools}
print(
    f"Seed {options.seed}. {platform.system()} {platform.machine()}, {os.cpu_count()} cores; "
    f"Python {platform.python_version()}, {libraries}; {'; '.join(sorted(blas))}."
)
chosen = [section for section in solvers.SECTIONS if section in options.only]
ratios = [ratio for section in chosen for ratio in solvers.report(section, options.seed)]
if len(chosen) > 1:
    print(f"\n**Geometric mean over all {len(ratios)} cases: {geometric_mean(ratios):.2f}x.**")
for section in solvers.HARD:
    if section in options.only:
        solvers.report_worst(section, options.seed)
for section, report in WAITS.items():
    if section in options.only:
        report()
