"""Find the students' files, and line each one up with the instructor's sheet."""

import ast
import re
import warnings
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode

from . import sheets
from .notebooks import read_notebook

# Canvas names a download: student, LATE if it was, user id, file id, the student's own file name.
CANVAS_NAME = re.compile(r"(?P<name>.+?)(?P<late>_LATE|_late)?_(?P<id>\d+)_\d+_.+")


@dataclass
class Sheet:
    name: str
    cells: list[NotebookNode]
    key_code: str
    answers: dict[str, str]  # for each exercise, the expression that its check is given


@dataclass
class Submission:
    student: str
    file_name: str = ""
    sheet: Sheet | None = None
    cells: list[NotebookNode] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    verdicts: dict[str, tuple[str, str]] = field(default_factory=dict)


def checked_expressions(cells: list[NotebookNode]) -> list[tuple[str, str]]:
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    found = [call.args for source in code for call in sheets.calls(source, "check")]
    return [(ast.literal_eval(args[0]), ast.unparse(args[1])) for args in found if len(args) == 2]


def read_sheets(folder: Path) -> list[Sheet]:
    found = []
    for path in sorted(folder.glob("[!.]*.ipynb")):
        cells = read_notebook(path).cells
        for cell in cells:
            if cell.get("id") == sheets.KEY_CELL_ID:
                key_code = ast.literal_eval(sheets.calls(cell.source, "load_key")[0].args[0])
                found.append(Sheet(path.stem, cells, key_code, dict(checked_expressions(cells))))
    if not found:
        raise ValueError(f"There is no exercise sheet in {folder}. Run `stat302svd build` first.")
    return found


def files_by_student(folder: Path) -> dict[str, list[Path]]:
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder. Name the folder of submissions, unzipped.")

    def is_clutter(path: Path) -> bool:
        return any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)

    students: dict[str, list[Path]] = {}
    for entry in sorted(folder.iterdir()):
        if is_clutter(entry):
            continue
        if entry.is_dir():
            files = [p for p in sorted(entry.rglob("*")) if not p.is_dir() and not is_clutter(p)]
            students.setdefault(entry.name, []).extend(files)
        elif canvas := CANVAS_NAME.fullmatch(entry.name):
            students.setdefault(f"{canvas['name']}_{canvas['id']}", []).append(entry)
        elif ".ipynb" in entry.name.lower():
            students.setdefault(entry.stem, []).append(entry)
    if not any(students.values()):
        raise ValueError(
            f"There are no submissions in {folder}. Expected {folder}/<student>/<name>.ipynb, "
            "or an unzipped download from Canvas."
        )
    for student, files in students.items():
        owners = {m["id"] for file in files if (m := CANVAS_NAME.fullmatch(file.name))}
        if len(owners) > 1 and len(students) == 1:
            raise ValueError(f"{folder / student} holds a whole class. Grade that folder instead.")
    return students


def find_submissions(folder: Path, known: list[Sheet]) -> list[Submission]:
    found = []
    for student, files in files_by_student(folder).items():
        # A browser may have saved the notebook as .json or .txt.
        notebooks = [file for file in files if ".ipynb" in file.name.lower()] or files
        found += [read_submission(student, file, known) for file in notebooks]
        if not files:
            found.append(Submission(student, notes=["no file was handed in"]))
    # Where the whole class did one sheet, a student with nothing readable owed that one too.
    set_sheets = {each.sheet.name: each.sheet for each in found if each.sheet}
    if len(set_sheets) == 1:
        for each in found:
            [each.sheet] = set_sheets.values()
    return found


def essentials(cell: NotebookNode) -> NotebookNode:
    """Keep only what grading reads, as plain text, whatever program wrote the file."""
    grade_id = (cell.metadata.get("nbgrader") or {}).get("grade_id", "")
    return NotebookNode(
        cell_type=str(cell.cell_type),
        source=(cell.get("source") or "").encode(errors="replace").decode(),
        id=str(cell.get("id", "")),
        metadata={"nbgrader": {"grade_id": str(grade_id)}},
    )


def read_submission(student: str, path: Path, known: list[Sheet]) -> Submission:
    named = next((sheet for sheet in known if sheet.name in path.name), None)
    submission = Submission(student, path.name, named)
    if (canvas := CANVAS_NAME.fullmatch(path.name)) and canvas["late"]:
        submission.notes.append("Canvas marked it late")
    try:
        with warnings.catch_warnings(action="ignore"):  # of repeated or missing cell ids
            cells = [essentials(cell) for cell in read_notebook(path).cells]
    except ValueError, OSError, AttributeError:
        submission.notes.append(f"{path.name} is damaged, or is not a notebook")
        return submission
    exercises = {name for name, _ in checked_expressions(cells)}
    sources = {cell.source for cell in cells}

    def likeness(sheet: Sheet) -> int:
        prose = [cell.source for cell in sheet.cells if cell.cell_type == "markdown"]
        return len(exercises & set(sheet.answers)) + len(sources.intersection(prose))

    likeliest = max(known, key=likeness)
    submission.sheet = likeliest if likeness(likeliest) else named
    if submission.sheet is None:
        submission.notes.append(f"{path.name} is not one of the exercise sheets")
        return submission
    submission.cells = cells
    if submission.sheet is not named:
        submission.notes.append(f"{path.name} was recognised by its contents")
    return submission


def places(cells: list[NotebookNode], sheet: Sheet) -> list[int | None]:
    """For each of a student's cells, give the position in the sheet of the cell it came from."""

    def clues(cell: NotebookNode) -> list[tuple]:
        # Any of them may be lost: Colab renames cells, and a pasted copy has only its text.
        grade_id = cell.get("metadata", {}).get("nbgrader", {}).get("grade_id")
        pairs = [("grade_id", grade_id), ("id", cell.get("id")), ("text", cell.source.strip())]
        pairs += [("check", name) for name in sheets.ids_in(cell)]
        return [(cell.cell_type, kind, clue) for kind, clue in pairs if clue]

    index: dict[tuple, int | None] = {}
    for position, cell in enumerate(sheet.cells):
        for clue in clues(cell):
            index[clue] = None if clue in index else position
    return [
        next((index[c] for c in clues(cell) if index.get(c) is not None), None) for cell in cells
    ]


def written_answers(submission: Submission, sheet: Sheet) -> dict[int, str]:
    """Return what the student wrote in and under each answer cell, by its place in the sheet."""
    texts: dict[int, list[str]] = {
        position: [] for position, cell in enumerate(sheet.cells) if sheets.is_written_answer(cell)
    }
    current = None
    for cell, place in zip(submission.cells, places(submission.cells, sheet), strict=True):
        text = cell.source
        if place is not None:
            current = next((near for near in (place, place + 1) if near in texts), None)
            text = text.replace(sheet.cells[place].source, "")
        text = text.replace(sheets.TEXT_STUB, "").strip()
        if current is not None and text and text not in texts[current]:
            texts[current].append(text)
    return {position: "\n\n".join(parts) for position, parts in texts.items()}
