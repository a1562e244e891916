"""What each release stored still opens, and the calls that it took still fit."""

import json
import shutil

import numpy as np
import pytest

import paddle
from accidents import open_predictor, predict, same
from paddle_stubgen.signatures import breaks
from paddle_stubgen.surface import public_names
from released import IMAGES, RELEASES, Network, fit, trainable


@pytest.fixture(params=sorted(RELEASES.iterdir()), ids=lambda path: path.name)
def folder(request):
    return request.param


def check(found, folder, which="saved"):
    with np.load(folder / "outputs.npz") as outputs:
        same(found, outputs[which], atol=1e-5)


def test_signatures(folder):
    released = json.loads((folder / "signatures.json").read_text("utf-8"))
    assert list(breaks(released, public_names())) == []


@pytest.mark.parametrize("name", ["fit/final.pdparams", "weights.safetensors"])
def test_weights(folder, name):
    (network := Network()).set_state_dict(paddle.load(folder / name))
    check(network.eval()(paddle.to_tensor(IMAGES)), folder)


def test_optimizer_state(folder):
    (model := trainable()).load(folder / "fit/final")
    check(fit(model, 1), folder, "next")


def test_a_run_resumes(folder, tmp_path):
    copy = shutil.copytree(folder / "fit", tmp_path / "fit")
    check(fit(trainable(), 3, save_dir=copy, resume=True), folder, "next")


def test_exported_model(folder):
    check(predict(open_predictor(str(folder / "exported")), IMAGES), folder)
    check(paddle.jit.load(folder / "exported")(paddle.to_tensor(IMAGES)), folder)


def test_sharded_checkpoint(folder):
    paddle.distributed.load_state_dict((network := Network()).state_dict(), folder / "sharded")
    check(network.eval()(paddle.to_tensor(IMAGES)), folder)
