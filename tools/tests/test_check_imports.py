import graphlib

import pytest

from check_imports import violations


def add(root, name, dependencies, files):
    directory = root / "packages" / name
    for path, source in files.items():
        file = directory / "src" / "paddle" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(source)
    (directory / "pyproject.toml").write_text(
        f"[project]\nname = '{name}'\ndependencies = {dependencies}"
    )


@pytest.mark.parametrize(
    ("source", "count"),
    [
        ("import paddle.nn", 1),
        ("from paddle import nn", 1),
        ("from ..nn import Layer", 1),
        ("def f():\n    return paddle.nn.Layer", 1),
        ("if TYPE_CHECKING:\n    import paddle.nn", 0),
        ("from paddle import Tensor\nimport numpy", 0),
    ],
)
def test_only_dependencies_may_be_used(tmp_path, source, count):
    add(tmp_path, "paddle-core", ["numpy"], {"__init__.py": ""})
    add(tmp_path, "paddle-nn", ["paddle-core>=0.1"], {"nn/__init__.py": "import paddle"})
    add(tmp_path, "paddle-io", ["paddle-core>=0.1"], {"io/loader.py": source})
    add(tmp_path, "paddle-hapi", ["paddle-nn"], {"hub.py": "import paddle, paddle.nn"})
    found = list(violations(tmp_path))
    assert len(found) == count
    assert all("paddle-io may not use paddle.nn" in line for line in found)


def test_a_dependency_cycle_is_refused(tmp_path):
    add(tmp_path, "paddle-core", ["paddle-nn"], {"__init__.py": ""})
    add(tmp_path, "paddle-nn", ["paddle-core"], {"nn/__init__.py": ""})
    with pytest.raises(graphlib.CycleError):
        list(violations(tmp_path))
