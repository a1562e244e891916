"""The R example prints what its Python twin does, and both what the model computes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import paddle
from paddle import nn

EXAMPLES = Path(__file__).parents[1] / "r"
RSCRIPT = os.environ.get("RSCRIPT", "Rscript")


def has_reticulate():
    check = 'quit(status = packageVersion("reticulate") < "1.38")'
    return shutil.which(RSCRIPT) and subprocess.run([RSCRIPT, "-e", check]).returncode == 0


@pytest.mark.parametrize("language", ["R", "py"])
@pytest.mark.parametrize("source", ["array", "file"])
def test_prediction(language, source, tmp_path):
    if language == "R" and not has_reticulate():
        pytest.skip("needs R with reticulate 1.38 or later")
    network = nn.Sequential(nn.Conv2D(2, 3, 2), nn.Flatten(), nn.Linear(18, 5))
    paddle.jit.save(network, tmp_path / "model/net", [paddle.static.InputSpec([None, 2, 3, 4])])
    batch = np.sin(np.arange(1, 49)).reshape([2, 2, 3, 4], order="F") * (1 + (source == "file"))
    np.save(tmp_path / "batch.npy", batch)
    program = EXAMPLES / f"predict.{language}"
    command = [RSCRIPT, program, sys.executable] if language == "R" else [sys.executable, program]
    command += [tmp_path / "model", *[tmp_path / "batch.npy"] * (source == "file")]
    words = subprocess.check_output(command, text=True, timeout=100).replace(",", "").split()
    scores = network(paddle.to_tensor(batch, "float32")).numpy()
    assert list(map(int, words[1::4])) == scores.argmax(1).tolist()
    np.testing.assert_allclose(list(map(float, words[3::4])), scores.max(1), atol=1e-4)
