"""Imports point one way, and leave the extras alone."""

import ast
import re
import subprocess
import sys
from collections import namedtuple
from importlib.util import resolve_name
from pathlib import Path

import sklearn_ecoc

# A part may import only from the lines above its own.
LAYERS = [
    ["_persistence", "_runtime"],
    ["_inputs", "codes"],
    ["_tables"],
    ["_folds"],
    ["_columns", "decoding", "metrics", "descriptive"],
    ["_members"],
    ["_classifiers"],
    ["_decisions"],
    ["inspection", "onnx"],
]
LEVELS = {part: level for level, parts in enumerate(LAYERS) for part in parts}
ROOT = Path(sklearn_ecoc.__file__).parent


def imported_parts(file):
    package = ".".join(file.parent.relative_to(ROOT.parent).parts)
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{module}.{alias.name}" for alias in node.names]
        yield from (n.split(".")[1] for n in names if n.startswith("sklearn_ecoc."))


def test_each_part_imports_only_from_the_layers_above_it():
    imports = {
        (file.relative_to(ROOT).parts[0].removesuffix(".py"), imported)
        for file in ROOT.rglob("*.py")
        if file != ROOT / "__init__.py"
        for imported in imported_parts(file)
    }
    assert ("_classifiers", "_columns") in imports
    assert not [(a, b) for a, b in imports if a != b and LEVELS[a] <= LEVELS[b]]


def test_inspection_and_onnx_read_estimators_through_a_few_accessors():
    private = set()
    for file in [*ROOT.glob("inspection/*.py"), *ROOT.glob("onnx/*.py")]:
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Attribute) and ast.unparse(node.value) != "self":
                private.update(re.findall(r"^_[a-z].*", node.attr))
    accessors = {
        "_check_X",
        "_scores",
        "_answers",
        "_coded_columns",
        "_stack",
        "_parts",
    }
    assert private - set(dir(namedtuple("Any", ""))) == accessors


def test_importing_the_package_loads_no_extra():
    program = (
        "import sys, sklearn_ecoc.inspection, sklearn_ecoc.onnx; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "sklearn_ecoc.onnx" in loaded
    assert not {"matplotlib", "onnx", "skl2onnx", "onnxruntime"} & set(loaded)
