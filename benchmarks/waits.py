"""What a student waits for. Each job runs in a new Python, so that its memory is its own."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from PIL import Image

from stat302svd.teach.outputs import run_afresh

from .cases import enlarged_photo

LECTURES = Path(__file__).parent.parent / "lectures"
SET_UP = """
from IPython.core.formatters import DisplayFormatter
from stat302svd import biplot, img_approx, load, rank_slider
show = DisplayFormatter().format
"""
JOBS = {
    '`load("usarrests")`': 'load("usarrests")',
    '`load("leukaemia")`': 'load("leukaemia")',
    "`biplot` of USArrests": 'biplot(load("usarrests"))',
    "`biplot` of USArrests, drawn": 'biplot(load("usarrests")).figure.canvas.draw()',
    "`img_approx(camera, 20)`, displayed": 'show(img_approx(load("camera"), 20))',
    "`rank_slider(camera)`": 'show(rank_slider(load("camera")))',
    "`img_approx(photo, 50)`": "img_approx(photo, 50).pixels",
    "`img_approx(photo, 50)`, displayed": "show(img_approx(photo, 50))",
    "`img_approx(photo, [5, 20, 50])`, displayed": "show(img_approx(photo, [5, 20, 50]))",
    "`img_approx(photo, energy=0.998)`, displayed": "show(img_approx(photo, energy=0.998))",
    "`rank_slider(photo)`": "show(rank_slider(photo))",
}
# Linux counts a parent's memory in its child's ru_maxrss, so read the process's own high mark.
PEAK = """
import pathlib, re
status = pathlib.Path("/proc/self/status")
print(int(re.search(r"VmHWM:\\s*(\\d+)", status.read_text())[1]) // 1024 if status.exists() else "")
"""


def run(set_up: str, job: str) -> tuple[float, str]:
    timed = f"import time\n{set_up}\nstart = time.perf_counter()\n{job}\n"
    code = f"{timed}print(time.perf_counter() - start)\n{PEAK}"
    output = subprocess.check_output(
        [sys.executable, "-c", code], text=True, env=os.environ | {"MPLBACKEND": "agg"}
    )
    seconds, megabytes = output.splitlines()[-2:]
    return float(seconds), megabytes


def middle_of_three(set_up: str, job: str) -> tuple[float, str]:
    return sorted(run(set_up, job) for _ in range(3))[1]


def heading(title: str) -> None:
    print(f"\n### {title}\n\n| Job | Seconds | Peak memory, MB |\n|---|---|---|")


def row(name: str, seconds: float, megabytes: str) -> None:
    print(f"| {name} | {seconds:.2f} | {megabytes} |", flush=True)


def report_calls() -> None:
    heading("What a student waits for")
    for statement in ["import stat302svd", "from stat302svd import pca"]:
        row(f"`{statement}`", *middle_of_three("", statement))
    with tempfile.TemporaryDirectory() as folder:
        photo = Path(folder, "photo.jpg")
        Image.fromarray(enlarged_photo(3000, 4000, "RGB")).save(photo, quality=92)
        for name, job in JOBS.items():
            row(name, *middle_of_three(f"{SET_UP}\nphoto = {str(photo)!r}", job))


def report_lectures() -> None:
    heading("Lectures, from kernel start to the last cell")
    for path in sorted(LECTURES.glob("*.ipynb")):
        notebook = nbformat.read(path, as_version=4)
        notebook.cells.append(last := nbformat.v4.new_code_cell(PEAK))
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            run_afresh(notebook, Path(folder, path.name))
            seconds = time.perf_counter() - start
        row(f"`{path.stem}`", seconds, last.outputs[0].text.strip())
