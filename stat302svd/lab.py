"""Give a student their own copy of the course, and open it."""

import filecmp
import os
import shutil
import sys
from pathlib import Path

import nbformat
from nbformat.sign import NotebookNotary
lazy from jupyterlab.labapp import LabApp

from .course import bundled


def copy_course(folder: Path) -> tuple[list[Path], list[Path]]:
    """Add the files that `folder` lacks. Return those added, and those that differ from ours."""
    added, different = [], []
    for part in ("lectures", "exercises", "data"):
        (folder / part).mkdir(parents=True, exist_ok=True)
        for source in sorted(bundled(part).glob("[!._]*.*")):
            target = folder / part / source.name
            if not os.path.lexists(target):
                added.append(shutil.copyfile(source, target))
            elif not (target.exists() and filecmp.cmp(source, target, shallow=False)):
                different.append(target)
    return added, different


def open_lab(folder: Path, jupyter_options: list[str]) -> None:
    """Bring `folder` up to date without overwriting anything, then serve it in JupyterLab."""
    if folder.is_file():
        raise ValueError(f"{folder} is a file. Name a folder for your copy of the course.")
    added, different = copy_course(folder)
    notary = NotebookNotary()
    for path in added:
        # Jupyter runs the sliders only in notebooks that it trusts. Vouch for our own alone.
        if path.suffix == ".ipynb":
            notary.sign(nbformat.read(path, as_version=4))
    notary.store.close()

    print(f"Your course is in {folder.resolve()} ({len(added)} files added).")
    if different:
        print("Kept as you left them, though they differ from the current course:")
        print(*(f"  {path.relative_to(folder)}" for path in different), sep="\n")
        print("For a fresh copy of one, rename yours and run this command again.")
    sys.stdout.flush()

    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    LabApp.launch_instance(
        [
            f"--ServerApp.root_dir={folder.resolve()}",
            "--LabApp.default_url=/lab/tree/lectures/00_start_here.ipynb",
            *(["--allow-root"] if as_root and "--allow-root" not in jupyter_options else []),
            *jupyter_options,
        ]
    )
