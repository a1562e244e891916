"""The reference workloads. Each sets itself up and returns the step to time."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from .frameworks import Framework
from .networks import (
    IMAGE_CLASSES,
    VOCABULARY,
    encoder,
    feed_forward,
    lenet,
    lstm,
    mlp,
    mobilenet,
    odd,
    resnet,
    unet,
    vit,
)

Step = Callable[[], Any]
IMAGE = (3, 224, 224)


def small_ops(fw: Framework) -> Step:
    """A thousand calls on tiny tensors, so milliseconds a step are microseconds a call."""
    a, b, tanh = fw.normal(4, 4), fw.normal(4, 4), fw.lib.tanh

    def step() -> Any:
        for _ in range(200):
            total = tanh((a + b) * 0.5)[1].sum()
        return total

    return step


def matmul(fw: Framework) -> Step:
    size = 4096 if fw.is_gpu else 1024
    a, b = fw.normal(size, size), fw.normal(size, size)
    return lambda: a @ b


def training(fw: Framework, network: Any, inputs: Any, labels: Any) -> Step:
    network = fw.tuned(network)
    optimizer = fw.adamw(network, 1e-4)

    def step() -> Any:
        loss = fw.nn.functional.cross_entropy(network(inputs), labels)
        loss.backward()
        optimizer.step()
        fw.clear_gradients(optimizer)
        return loss

    return step


def mixed_training(fw: Framework, network: Any, inputs: Any, labels: Any) -> Step:
    class Mixed(fw.layer_class):
        def __init__(self) -> None:
            super().__init__()
            self.network = network

        def forward(self, x: Any) -> Any:
            with fw.mixed_precision():
                return self.network(x)

    return training(fw, Mixed() if fw.is_gpu else network, inputs, labels)


def encoder_training(fw: Framework) -> Step:
    depth, width, batch, length = (12, 768, 32, 512) if fw.is_gpu else (4, 256, 8, 128)
    tokens, labels = fw.integers(VOCABULARY, batch, length), fw.integers(VOCABULARY, batch * length)
    return mixed_training(fw, encoder(fw, depth, width), tokens, labels)


def image_training(fw: Framework, network: Any) -> Step:
    batch = 128 if fw.is_gpu else 8
    return mixed_training(fw, network, fw.normal(batch, *IMAGE), fw.integers(IMAGE_CLASSES, batch))


def decoding(fw: Framework) -> Step:
    """Sixteen tokens from a small language model, each attending to a growing cache."""
    nn, width, attend = fw.nn, 384, fw.attend
    embed, score = nn.Embedding(VOCABULARY, width), nn.Linear(width, VOCABULARY)
    blocks = [(nn.Linear(width, 3 * width), *feed_forward(fw, width)) for _ in range(6)]
    prompt, first = fw.normal(1, 64, 6, 64), fw.integers(VOCABULARY, 1, 1)

    def step() -> Any:
        token, caches = first, [[prompt, prompt] for _ in blocks]
        for _ in range(16):
            x = embed(token)
            for (project, *rest), cache in zip(blocks, caches, strict=True):
                query, *new = project(x).reshape([1, 1, 3, 6, 64]).unbind(2)
                cache[:] = [fw.lib.concat(pair, 1) for pair in zip(cache, new, strict=True)]
                x = x + attend(query, *cache).reshape([1, 1, width])
                x = x + functools.reduce(lambda y, layer: layer(y), rest, x)
            token = score(x).argmax(-1)
        return x

    return fw.lib.no_grad()(step)


REFERENCE: dict[str, Callable[[Framework], Step]] = {
    "small_ops": small_ops,
    "matmul": matmul,
    "train_mlp": lambda fw: training(fw, mlp(fw), fw.normal(32, 32), fw.integers(10, 32)),
    "train_lenet": lambda fw: training(
        fw, lenet(fw), fw.normal(64, 1, 28, 28), fw.integers(10, 64)
    ),
    "train_resnet": lambda fw: image_training(fw, resnet(fw, 50 if fw.is_gpu else 18)),
    "train_mobilenet": lambda fw: image_training(fw, mobilenet(fw)),
    "train_encoder": encoder_training,
    "train_lstm": lambda fw: training(fw, lstm(fw), fw.normal(32, 50, 128), fw.integers(10, 32)),
    "infer_resnet50": lambda fw: fw.for_inference(resnet(fw, 50), fw.normal(1, *IMAGE)),
    "infer_mobilenet": lambda fw: fw.for_inference(mobilenet(fw), fw.normal(1, *IMAGE)),
    "infer_encoder": lambda fw: fw.for_inference(
        encoder(fw, 6, 384), fw.integers(VOCABULARY, 1, 128)
    ),
}

# Other shapes and models, which show whether the gains are general.
OTHERS: dict[str, Callable[[Framework], Step]] = {
    "train_odd": lambda fw: training(fw, odd(fw), fw.normal(5, 3, 97, 83), fw.integers(10, 5)),
    "train_resnet_1": lambda fw: training(
        fw, resnet(fw, 18), fw.normal(1, *IMAGE), fw.integers(10, 1)
    ),
    "train_resnet_64": lambda fw: training(
        fw, resnet(fw, 18), fw.normal(64, 3, 64, 64), fw.integers(10, 64)
    ),
    "train_unet": lambda fw: training(fw, unet(fw), fw.normal(2, 3, 128, 128), fw.integers(10, 2)),
    "train_vit": lambda fw: training(fw, vit(fw), fw.normal(4, *IMAGE), fw.integers(10, 4)),
    "infer_odd": lambda fw: fw.for_inference(odd(fw), fw.normal(1, 3, 97, 83)),
    "infer_mobilenet_64": lambda fw: fw.for_inference(mobilenet(fw), fw.normal(64, 3, 96, 96)),
    "infer_unet": lambda fw: fw.for_inference(unet(fw), fw.normal(1, 3, 256, 256)),
    "infer_vit": lambda fw: fw.for_inference(vit(fw), fw.normal(1, *IMAGE)),
    "decoding": decoding,
}
WORKLOADS = REFERENCE | OTHERS
