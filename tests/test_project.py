"""The manual and the packaging say what is true."""

import inspect
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import nbformat
import pytest

import stat302svd

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
NOTEBOOKS = [path for part in ("lectures", "solutions") for path in ROOT.glob(f"{part}/*.ipynb")]


def prose(path):
    if path.suffix == ".md":
        text = path.read_text(encoding="utf-8")
    else:
        cells = nbformat.read(path, as_version=4).cells
        text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    return re.sub(r"(?s)```.*?```", "", text)


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", prose(path))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "path", sorted(PAGES + NOTEBOOKS), ids=lambda p: p.relative_to(ROOT).as_posix()
)
def test_every_link_resolves(path):
    text = re.sub(r"`[^`\n]*`", "", prose(path))
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", text):
        name, _, anchor = link.partition("#")
        target = (path.parent / name).resolve() if name else path
        assert target.exists(), link
        assert not anchor or anchor.lower() in anchors(target), link
        if path.suffix == ".ipynb":  # a student's copy has only these folders
            assert target == path or target.parent.name in ("lectures", "exercises", "data"), link


def test_the_examples_in_the_readme_run():
    (example,) = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"))
    *lines, last = example.splitlines()
    exec("\n".join(lines), names := {})
    assert eval(last, names).get_xlabel().startswith("PC1")


@pytest.mark.parametrize("name", stat302svd.__all__)
def test_each_public_name_has_an_example_and_its_parameters_in_the_manual(name):
    function = getattr(stat302svd, name)
    assert ">>>" in function.__doc__
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    (call,) = re.findall(rf"(?m)^\| `{name}\((.*?)\)` \|", reference)
    described = (ROOT / "docs/your-data.md").read_text("utf-8") if name == "read_table" else call
    assert all(parameter in described for parameter in inspect.signature(function).parameters)


@pytest.mark.parametrize(
    ("statement", "spared"),
    [("import stat302svd.cli", "numpy"), ("from stat302svd import img_approx", "matplotlib")],
)
def test_an_import_loads_only_what_it_needs(statement, spared):
    code = f"import sys; {statement}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "stat302svd" in loaded and spared not in loaded


def test_every_way_to_install_asks_for_the_same_python():
    version = (ROOT / ".python-version").read_text().strip()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["requires-python"] == f">={version}"
    for name in ("README.md", "environment.yml", "docs/grading.md", ".github/workflows/ci.yml"):
        assert re.findall(r"(?i)python[ =:](3\.\d+)", (ROOT / name).read_text()) == [version], name
