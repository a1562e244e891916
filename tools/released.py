"""Record what this release stores and offers: `python tools/released.py VERSION`.

Every later release is tested against the folder that this writes, so never edit one.
"""

import json
import sys
from pathlib import Path

import numpy as np

import paddle
from paddle import nn
from paddle_stubgen.signatures import snapshot
from paddle_stubgen.surface import public_names

RELEASES = Path(__file__).resolve().parents[1] / "packages/paddle-all/tests/released"
IMAGES = np.sin(np.arange(96, dtype=np.float32)).reshape(2, 3, 4, 4)


class Network(nn.Layer):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(nn.Conv2D(3, 2, 3), nn.BatchNorm2D(2), nn.Flatten())
        self.head = nn.Linear(8, 3)

    def forward(self, x):
        # Upstream has no such pooling, so the export also holds a call in our own form.
        return (
            self.head(self.body(x)) + nn.functional.avg_pool2d(x, 4, divisor_override=3)[..., 0, 0]
        )


def trainable():
    model = paddle.Model(Network())
    rate = paddle.optimizer.lr.StepDecay(0.01, 1, 0.5)
    optimizer = paddle.optimizer.Momentum(rate, parameters=model.parameters())
    model.prepare(optimizer, nn.MSELoss())
    return model


def fit(model, epochs, **options):
    """Train, and return the outputs."""
    data = paddle.io.TensorDataset([paddle.to_tensor(IMAGES), paddle.ones([2, 3])])
    model.fit(data, batch_size=2, epochs=epochs, shuffle=False, verbose=0, **options)
    return model.predict_batch([IMAGES])[0]


def record(folder):
    folder.mkdir(parents=True)
    outputs = fit(model := trainable(), 2, save_dir=folder / "fit", resume=True)
    state = model.network.state_dict()
    paddle.save(state, folder / "weights.safetensors", safetensors=True)
    paddle.distributed.save_state_dict(state, folder / "sharded")
    paddle.jit.save(model.network, folder / "exported", [paddle.static.InputSpec([None, 3, 4, 4])])
    np.savez(folder / "outputs", saved=outputs, next=fit(model, 1))
    rows = (f"{json.dumps(k)}: {json.dumps(v)}" for k, v in snapshot(public_names()).items())
    (folder / "signatures.json").write_text("{\n" + ",\n".join(rows) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    record(RELEASES / sys.argv[1])
