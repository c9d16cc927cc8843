"""Read a solution notebook's markers, stamp nbgrader's metadata, and make the student's sheet."""

import ast
import hashlib
import re
from copy import deepcopy
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

KEY_CELL_ID = "answer-key"
KEY_CELL = """\
# Run this cell first. It loads the key that check() uses; there is nothing to read in it.
from stat302svd.answers import load_key

load_key(
    "{code}"
)"""
CODE_PROMPT = "# your code here"
TEXT_STUB = "*Double-click here, and type your answer in place of this line.*"
SOLUTION_ONLY = "solution-only"
# nbgrader removes what lies between these, so it too keeps such a cell from students.
SOLUTION_ONLY_FENCE = {
    "markdown": "<!-- {} MARK SCHEME -->",
    "code": "### {} HIDDEN TESTS",
}
MARKER = re.compile(r"\s*(?:###|<!--) (BEGIN|END) SOLUTION(?: -->)?\s*")
LIKE_A_MARKER = re.compile(
    r"(BEGIN|END)[\W_]*SOL|^\W*[A-Z]+ SOLUTIONS?\W*$|^\s*(#|<!--)\W*(BEGIN|END)\b"
    r"|(?i:^\W*(begin|end|start)[\W_]*s[olu]{2}\w*\W*$)"
)


def has_region(cell: NotebookNode) -> bool:
    return any(map(MARKER.fullmatch, cell.source.splitlines()))


def is_solution_only(cell: NotebookNode) -> bool:
    return SOLUTION_ONLY in cell.metadata.get("tags", [])


def is_written_answer(cell: NotebookNode) -> bool:
    return cell.cell_type == "markdown" and cell.metadata.get("nbgrader", {}).get("solution", False)


def calls(source: str, function: str) -> list[ast.Call]:
    """Find the calls of `function` whose first argument is a string."""
    try:
        nodes = ast.walk(ast.parse(re.sub(r"(?m)^(\s*)[%!](?![ =]).*", r"\1pass", source)))
    except SyntaxError, ValueError, RecursionError, MemoryError:  # all that `parse` raises
        return []
    return [
        node
        for node in nodes
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", None) == function
        and node.args
        and isinstance(getattr(node.args[0], "value", None), str)
    ]


def ids_in(cell: NotebookNode, function: str = "check") -> list[str]:
    found = calls(cell.source, function) if cell.cell_type == "code" else []
    return [ast.literal_eval(call.args[0]) for call in found]


def without_solutions(cell: NotebookNode) -> str:
    """Return the cell's source as a student gets it."""
    kept: list[str] = []
    inside = False
    for line in cell.source.splitlines():
        marker = MARKER.fullmatch(line)
        if not marker:
            if LIKE_A_MARKER.search(line):
                raise ValueError(f"{line.strip()!r} looks like a misspelt marker")
            kept += [] if inside else [line]
            continue
        if inside == (marker[1] == "BEGIN"):
            raise ValueError(f"{line.strip()!r} has no partner")
        inside = not inside
        indent = line[: len(line) - len(line.lstrip())]
        if inside and cell.cell_type == "markdown":
            kept.append(TEXT_STUB)
        elif inside and indent and not re.search(r"\.\.\.( +#.*)?$", "\n".join(kept).rstrip()):
            kept += [indent + CODE_PROMPT, indent + "..."]
    if inside:
        raise ValueError("'BEGIN SOLUTION' has no partner")
    return "\n".join(kept).strip() or CODE_PROMPT


def validate(notebook: NotebookNode, path: Path) -> None:
    """Refuse a solution notebook whose sheet would leak an answer, or could not be graded."""
    number = re.match(r"\d+", path.name)
    prefix = f"{int(number[0])}." if number else ""
    expected: list[str] = []
    checked: dict[str, str] = {}
    for position, cell in enumerate(notebook.cells, start=1):
        if is_solution_only(cell) and not has_region(cell) and not ids_in(cell):
            expected += ids_in(cell, "expect")
            continue
        try:
            source = without_solutions(cell)
            if is_solution_only(cell):
                raise ValueError(f"a {SOLUTION_ONLY} cell takes no markers and no check")
            if cell.cell_type == "code" and re.search(r"\bexpect\(|stat302svd\.teach", source):
                raise ValueError("expect, and its import, belong between the solution markers")
            expected += ids_in(cell, "expect")
            for name in ids_in(cell):
                call = calls(cell.source, "check")[0]
                if ast.unparse(ast.parse(cell.source)) != ast.unparse(call) or len(call.args) != 2:
                    raise ValueError(f'check("{name}", answer) needs a cell to itself')
                answer = ast.unparse(call.args[1])
                if not re.fullmatch(re.escape(prefix) + r"[\w.]+", name, flags=re.ASCII):
                    raise ValueError(f"the id {name!r} should be like '{prefix}1'")
                if expected.count(name) != 1:
                    raise ValueError(f'check("{name}", …) needs one expect("{name}", …) above it')
                if name in checked or answer in checked.values():
                    raise ValueError(f"{name} repeats an earlier check's id or variable")
                checked[name] = answer
        except ValueError as error:
            raise ValueError(f"{path}, cell {position}: {error}. See docs/exercises.md.") from None
    if sorted(expected) != sorted(checked) or not checked:
        raise ValueError(f"{path} has expect for {expected}, and check for {list(checked)}.")


def fingerprint(notebook: NotebookNode) -> str:
    """Sum up the code from which the key is made, to tell when the key is out of date."""
    code = [c.source for c in notebook.cells if c.cell_type == "code" and c.id != KEY_CELL_ID]
    return hashlib.sha256("\n".join(code).encode()).hexdigest()[:16]


def place_key_cell(notebook: NotebookNode) -> NotebookNode:
    """Put an empty key cell before the first code cell, in place of any old one."""
    cells = [cell for cell in notebook.cells if cell.id != KEY_CELL_ID]
    key_cell = new_code_cell("pass", id=KEY_CELL_ID, metadata={"tags": ["hide-input"]})
    cells.insert([cell.cell_type for cell in cells].index("code"), key_cell)
    notebook.cells = cells
    return key_cell


def stamp(notebook: NotebookNode) -> None:
    """Give each cell the metadata that nbgrader's toolbar would."""
    written = 0
    for cell in notebook.cells:
        is_code = cell.cell_type == "code"
        role: dict[str, object]
        if is_solution_only(cell):
            begin, end = map(SOLUTION_ONLY_FENCE[cell.cell_type].format, ["BEGIN", "END"])
            if begin not in cell.source:
                cell.source = f"{begin}\n{cell.source}\n{end}"
            role = {"grade": is_code, "task": not is_code, "locked": True, "points": 0}
        elif has_region(cell) and is_code:
            role = {"solution": True}
        elif has_region(cell):
            written += 1
            role = {"solution": True, "grade": True, "points": 1, "grade_id": f"written-{written}"}
        elif names := ids_in(cell):
            grade_id = "check-" + names[0].replace(".", "-")
            role = {"grade": True, "locked": True, "points": 1, "grade_id": grade_id}
        elif cell.id == KEY_CELL_ID:
            role = {"locked": True}
        else:
            cell.metadata.pop("nbgrader", None)
            continue
        flags = dict.fromkeys(["grade", "solution", "locked", "task"], False)
        cell.metadata.nbgrader = {**flags, "grade_id": cell.id, "schema_version": 3, **role}


def make_sheet(solution: NotebookNode) -> NotebookNode:
    sheet = deepcopy(solution)
    sheet.cells = [cell for cell in sheet.cells if not is_solution_only(cell)]
    for cell in sheet.cells:
        if has_region(cell):
            cell.source = without_solutions(cell)
            # Alt text and pasted pictures describe the solution's result.
            cell.metadata.pop("alt", None)
            cell.pop("attachments", None)
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    sheet.metadata.pop("widgets", None)
    return sheet
