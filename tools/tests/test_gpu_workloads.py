"""The reference workloads stay on the GPU. Their inputs are cut down, for the simulator."""

import numpy as np
import pytest

from benchmarks.suite import frameworks, networks, workloads
from paddle import _C

pytestmark = pytest.mark.gpu

BATCH, LENGTH = 2, 8
SAMPLES = {workloads.IMAGE: (3, 32, 32), (50, 128): (4, 128)}


class Small(frameworks.PaddleGpu):
    def normal(self, *shape):
        if len(shape) == 2 and shape[0] == shape[1]:  # Also the perceptron's batch.
            return super().normal(32, 32)
        return super().normal(BATCH, *SAMPLES.get(shape[1:], shape[1:]))

    def integers(self, bound, *shape):
        if bound == networks.VOCABULARY:
            return super().integers(bound, *((1, LENGTH) if len(shape) == 2 else (LENGTH,)))
        return super().integers(bound, self.labels)


@pytest.mark.parametrize("name", workloads.REFERENCE)
def test_no_kernel_runs_on_the_host(name, monkeypatch):
    monkeypatch.setattr(workloads, "encoder", lambda fw, *_: networks.encoder(fw, 1, 64))
    fw, before = Small(), _C.cuda_host_kernels()
    fw.labels = 32 if name == "train_mlp" else BATCH
    result = workloads.REFERENCE[name](fw)()
    assert result.is_cuda and np.isfinite(result.astype("float32").numpy()).all()
    assert _C.cuda_host_kernels() == before
