"""Whole jobs with the model libraries: exporting, training and generating.

Usage: `python tools/clients/tasks.py [TASK ...]`, without a network, as for `sweep.py`.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from catalogue import LIBRARIES

import paddle

EXPORTED = {
    "paddleclas": "PPLCNet_x1_0 MobileNetV3_small_x1_0 PPHGNetV2_B0 DeiT_tiny_patch16_224 "
    "SwinTransformer_tiny_patch4_window7_224",
    "paddleseg": "UNet BiSeNetV2 PPLiteSeg DeepLabV3P",
    "paddlenlp": "BertModel ErnieModel",
}


def export():
    """Each model gives in the predictor what it gives eagerly, also for another batch size."""
    flatten, map_structure = paddle.utils.flatten, paddle.utils.map_structure
    for library, names in EXPORTED.items():
        cases = dict(LIBRARIES[library]())
        for name in names.split():
            model, inputs = cases[name]()
            model.eval()

            def spec(x):
                return paddle.static.InputSpec([None, *x.shape[1:]], x.dtype)

            paddle.jit.save(model, f"{name}/model", map_structure(spec, inputs))
            predictor = paddle.inference.create_predictor(paddle.inference.Config(name))
            inputs = map_structure(lambda x: paddle.concat([x, x.flip(-1)]), inputs)
            pairs = zip(predictor.run(flatten(inputs)), flatten(model(*inputs)), strict=True)
            error = max(float((a - b).abs().max() / b.abs().max()) for a, b in pairs)
            print(f"{library}/{name}: the predictor differs by {error:.1e}", flush=True)
            assert error < 1e-3


def llama():
    """A small Llama learns a sequence, and then continues it."""
    model, (ids,) = dict(LIBRARIES["paddlenlp"]())["LlamaForCausalLM"]()
    optimizer = paddle.optimizer.AdamW(3e-3, parameters=model.parameters())
    for _ in range(60):
        model(ids[:, :-1], labels=ids[:, 1:])[0].backward()
        optimizer.step()
        optimizer.clear_grad()
    model.eval()
    # Without a mask, PaddleNLP makes a float one that `where` refuses, on upstream too.
    prompt = {"input_ids": ids[:, :2], "attention_mask": paddle.ones([1, 2], "int64")}
    for strategy in ("greedy_search", "sampling", "beam_search"):
        options = {"num_beams": 2} if strategy == "beam_search" else {"top_k": 1}
        found = model.generate(**prompt, max_length=6, decode_strategy=strategy, **options)[0]
        print(f"Llama, {strategy}: {found.tolist()}")
        assert found.tolist() == ids[:, 2:].tolist()


def segmentation():
    """PaddleSeg's own loop learns to find a bright square in a folder of images."""
    from paddleseg import core, datasets, models, transforms
    from PIL import Image

    rng = np.random.default_rng(0)
    for n in range(16):
        mask, (top, left) = np.zeros((64, 64), np.uint8), rng.integers(0, 32, 2)
        mask[top : top + 32, left : left + 32] = 1
        Image.fromarray(mask).save(f"{n}-mask.png")
        Image.fromarray(rng.integers(0, 99, (64, 64, 3), np.uint8) + 150 * mask[..., None]).save(
            f"{n}.png"
        )
    Path("list").write_text("".join(f"{n}.png {n}-mask.png\n" for n in range(16)))
    training, held = (
        datasets.Dataset(
            transforms=[transforms.Normalize()],
            dataset_root=".",
            num_classes=2,
            mode=mode,
            train_path="list",
            val_path="list",
        )
        for mode in ("train", "val")
    )
    model = models.UNet(num_classes=2)
    rate = paddle.optimizer.lr.PolynomialDecay(0.02, 40)
    optimizer = paddle.optimizer.Momentum(rate, parameters=model.parameters())
    losses = {"types": [models.CrossEntropyLoss()], "coef": [1]}
    # PaddleSeg 2.8 indexes and joins 0-d values to log and to evaluate, which upstream refuses too.
    schedule = {"iters": 40, "save_interval": 40, "log_iters": 41}
    core.train(model, training, None, optimizer, losses=losses, **schedule)
    model.eval()
    images, labels = (np.stack([held[n][key] for n in range(16)]) for key in ("img", "label"))
    found = model(paddle.to_tensor(images))[0].argmax(1, keepdim=True).numpy()
    masks = [(found == kind, labels == kind) for kind in (0, 1)]
    overlap = np.mean([(a & b).sum() / (a | b).sum() for a, b in masks])
    print(f"PaddleSeg: mean IoU {overlap:.3f}")
    assert overlap > 0.9 and Path("output/iter_40/model.pdparams").exists()


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (export, llama, segmentation)}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[1:] or tasks:
            paddle.seed(1)
            tasks[name]()
