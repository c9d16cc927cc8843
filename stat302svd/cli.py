"""The `stat302svd` command."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

lazy from .lab import open_lab


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="stat302svd", description="A course on the SVD and PCA.")
    commands = parser.add_subparsers(dest="command", required=True)

    lab = commands.add_parser(
        "lab",
        help="copy the course to a folder and open it in JupyterLab",
        usage="stat302svd lab [DIR] [JUPYTER OPTIONS]",
    )
    lab.add_argument(
        "folder", nargs="?", type=Path, default="stat302svd-course", metavar="DIR",
        help="where your copy lives (default: %(default)s); no file in it is ever overwritten",
    )  # fmt: skip

    build = commands.add_parser("build", help="run notebooks, store outputs, make the exercises")
    build.add_argument(
        "notebooks", nargs="*", type=Path, metavar="NOTEBOOK",
        help="default: all in lectures/ and solutions/",
    )  # fmt: skip

    slides = commands.add_parser("slides", help="turn lectures into self-contained slide decks")
    slides.add_argument(
        "notebooks", nargs="*", type=Path, metavar="NOTEBOOK", help="default: all lectures"
    )
    slides.add_argument("--pdf", action="store_true", help="also print a handout of each deck")
    slides.add_argument(
        "-o", "--output", type=Path, default="slides", metavar="DIR", help="default: %(default)s"
    )

    grade = commands.add_parser("grade", help="run a folder of submissions and score them")
    grade.add_argument("submissions", type=Path, metavar="SUBMISSIONS")
    grade.add_argument(
        "-o", "--output", type=Path, default="grades.csv", metavar="CSV",
        help="default: %(default)s",
    )  # fmt: skip
    grade.add_argument(
        "--timeout", type=int, default=30, metavar="SECONDS",
        help="time limit for one cell (default: %(default)s)",
    )  # fmt: skip
    grade.add_argument(
        "--overwrite", action="store_true", help="replace the results of an earlier run"
    )
    return parser


def run_teach_command(command: str, **options: object) -> None:
    """Call `teach.<command>.<command>`, which is imported only now because it needs the extra."""
    try:
        getattr(import_module(f"stat302svd.teach.{command}"), command)(**options)
    except ModuleNotFoundError as error:
        sys.exit(
            f"stat302svd {command} needs the 'teach' extra ({error.name} is missing).\n"
            'Add it to this installation with: pip install "stat302svd[teach]"\n'
            "Or, in a clone of the course, put this before your command: uv run --extra teach"
        )


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    jupyter_options: list[str] = []
    if arguments[:1] == ["lab"] and not {"-h", "--help"} & set(arguments):
        # Everything from the first option on is Jupyter's, so `--port 8890` names no folder.
        first = next((i for i, word in enumerate(arguments) if word.startswith("-")), None)
        if first is not None:
            arguments, jupyter_options = arguments[:first], arguments[first:]
    options = vars(make_parser().parse_args(arguments))
    command = options.pop("command")
    try:
        if command == "lab":
            open_lab(options["folder"], jupyter_options)
        else:
            run_teach_command(command, **options)
    except (ValueError, OSError) as error:
        sys.exit(f"stat302svd {command}: {error}")
