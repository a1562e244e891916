"""Tests the wheels in `dist/` as users meet them. `hatch run dist:check` runs this."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import jedi
import pytest

from check_imports import ROOT
from release import projects

WHEELS = {path.name.partition("-")[0].replace("_", "-"): path for path in ROOT.glob("dist/*.whl")}
USES = {
    "paddle-core": "paddle.linalg.det(paddle.eye(2)) == 1",
    "paddle-nn": "paddle.nn.Linear(2, 3)(paddle.ones([2])).shape == [3]",
    "paddle-optimizer": "paddle.optimizer.lr.StepDecay(0.5, 1)() == 0.5",
    "paddle-io": "len(list(paddle.io.DataLoader(range(6), batch_size=2, num_workers=1))) == 3",
    "paddle-graph": "paddle.jit.to_static(lambda x: x + 1)(paddle.ones([])) == 2",
    "paddle-hapi": "paddle.Model(paddle.nn.ReLU()).predict_batch([paddle.ones([1])])[0] == 1",
    "paddle-vision": "paddle.vision.LeNet()(paddle.ones([1, 1, 28, 28])).shape == [1, 10]",
    "paddle-audio": "paddle.audio.features.MFCC()(paddle.ones([1, 4000])).shape[1] == 40",
    "paddle-text": "paddle.text.ViterbiDecoder(paddle.eye(3)).training",
    "paddle-distributed": "paddle.DataParallel(paddle.nn.ReLU())(paddle.ones([])) == 1",
    "paddle-incubate": "paddle.incubate.nn.functional.swiglu(paddle.zeros([2])) == 0",
    "paddle-legacy": "paddle.fluid.layers.reduce_sum(paddle.ones([3])) == 3",
}
PROGRAM = """
import paddle
from paddle import nn

layer = nn.Linear(3, 2)
x: paddle.Tensor = paddle.ones([6]).reshape([2, 3])
total: paddle.Tensor = nn.functional.relu(x).sum(axis=0)
total.backward()
"""


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


def needed(name):
    siblings = [text.partition(">")[0] for text in projects(ROOT)[name]["dependencies"]]
    return {name}.union(*(needed(sibling) for sibling in siblings if sibling in WHEELS))


def install(name, folder, *others):
    """A Python that has one distribution and what it declares. Siblings are given by path."""
    python = folder / "env/bin/python"
    subprocess.run(["uv", "venv", "-q", "--python", sys.executable, folder / "env"], check=True)
    wheels = [WHEELS[each] for each in needed(name)]
    subprocess.run(["uv", "pip", "install", "-q", "--python", python, *wheels, *others], check=True)
    return python


@pytest.mark.parametrize("name", USES)
def test_a_distribution_works_with_only_what_it_declares(name, tmp_path):
    done = run(install(name, tmp_path), "-c", f"import paddle; assert {USES[name]}", cwd=tmp_path)
    assert done.returncode == 0, done.stderr


def test_the_oldest_numpy(tmp_path):
    script = "\n".join(["import paddle", *(f"assert {use}" for use in USES.values())])
    done = run(install("paddle-all", tmp_path, "numpy==1.26.*"), "-c", script, cwd=tmp_path)
    assert done.returncode == 0, done.stderr


def test_all_together_are_small():
    files = [file for wheel in WHEELS.values() for file in zipfile.ZipFile(wheel).infolist()]
    assert WHEELS.keys() == projects(ROOT).keys()
    assert sum(file.file_size for file in files) < 40e6


@pytest.fixture(scope="module", params=["paddle-nn", "paddle-all"])
def python(request, tmp_path_factory):
    return install(request.param, tmp_path_factory.mktemp("installed"))


@pytest.mark.parametrize("checker", ["mypy --python-executable", "pyright --pythonpath"])
def test_type_checkers_find_only_the_mistakes(checker, python, tmp_path):
    def check(text):
        (tmp_path / "program.py").write_text(text)
        return run(*checker.split(), python, "program.py", cwd=tmp_path)

    assert (done := check(PROGRAM)).returncode == 0, done.stdout
    report = check(PROGRAM + "x.reshpe([6])\nnn.Linear(3, 2, bais_attr=False)\npaddle.oens").stdout
    assert all(word in report for word in ("reshpe", "bais_attr", "oens")), report


def test_the_examples_pass_the_type_checkers(tmp_path):
    python = install(
        "paddle-all",
        tmp_path,
        "matplotlib",
        "mlxtend",
        "tokenizers",
        "huggingface-hub",
        "networkx",
        "scikit-image",
    )
    files = [path.name for path in (ROOT / "examples").glob("*.py")]
    for name in files:
        (tmp_path / name).write_bytes(Path(ROOT, "examples", name).read_bytes())
    for checker in ("mypy --ignore-missing-imports --python-executable", "pyright --pythonpath"):
        assert (done := run(*checker.split(), python, *files, cwd=tmp_path)).returncode == 0, (
            done.stdout
        )


def test_an_editor_offers_names_with_their_docs(tmp_path):
    environment = jedi.create_environment(install("paddle-all", tmp_path), safe=False)
    for typed, name, words in (
        ("paddle.nn.Conv2", "Conv2D", "convolution"),
        ("paddle.ones([1]).resha", "reshape", "shape"),
        ("paddle.Mod", "Model", "network"),
    ):
        script = jedi.Script(
            f"import paddle\n{typed}", environment=environment, project=jedi.Project(tmp_path)
        )
        (found,) = [each for each in script.complete() if each.name == name]
        assert words in found.docstring(raw=True).lower()
