import ast
from pathlib import Path

import pytest

import manet_tf

PACKAGE = Path(manet_tf.__file__).parent
# A package may import only those of a lower level.
LEVELS = {
    "corpus": 0,
    "rendering": 1,
    "model": 1,
    "text": 1,
    "inference": 2,
    "edge": 2,
    "evaluation": 3,
    "export": 3,
    "tagging": 3,
    "training": 4,
    "serving": 4,
    "baselines": 4,
    "study": 5,
    "beam": 5,
    "cli": 6,
}


def imports(package):
    for path in (PACKAGE / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.split(".")


@pytest.mark.parametrize("package", LEVELS)
def test_imports_run_one_way(package):
    own = {name[1] for name in imports(package) if name[0] == "manet_tf" and name[1:]}
    assert {other for other in own if LEVELS.get(other, -1) >= LEVELS[package]} <= {
        package
    }


def test_the_network_can_be_imported_without_tensorflow():
    for path in (PACKAGE / "model").glob("*.py"):
        statements = ast.parse(path.read_text(encoding="utf-8")).body
        heads = [s for s in statements if isinstance(s, ast.Import | ast.ImportFrom)]
        assert not any("tensorflow" in ast.unparse(head) for head in heads), path


def test_every_public_name_exists_and_is_documented():
    assert all(getattr(manet_tf, name).__doc__ for name in manet_tf.__all__)
