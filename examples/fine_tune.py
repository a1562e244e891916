"""Classify a photograph with a pretrained ResNet-18, then teach it the classes of an image folder.

Needs `huggingface_hub` for the weights, and `scikit-image`, which ships the photographs.
"""

from __future__ import annotations

import argparse
import json
import random
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from PIL import Image
from skimage import data as photographs

import paddle
from paddle.vision import datasets, models
from paddle.vision import transforms as T

WEIGHTS = "timm/resnet18.a1_in1k"
CLASS_NAMES = "microsoft/resnet-50"  # Its configuration lists ImageNet's classes.
TO_INPUT = T.Compose([T.ToTensor(), T.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])])


def framing(side: int) -> T.Compose:
    return T.Compose([T.Resize(round(side / 0.95), "bicubic"), T.CenterCrop(side), TO_INPUT])


def classify(photo: Image.Image) -> None:
    network = models.resnet18()
    models.load_safetensors(network, WEIGHTS)
    network.eval()
    with paddle.no_grad():
        chances = paddle.nn.functional.softmax(network(framing(224)(photo).unsqueeze(0))[0])
    names = json.loads(Path(hf_hub_download(CLASS_NAMES, "config.json")).read_bytes())["id2label"]
    for label in chances.argsort(descending=True)[:3].tolist():
        print(f"{chances[label].item():6.1%}  {names[str(label)]}")


def make_toy_folders(root: Path) -> tuple[Path, Path]:
    """Each photograph is a class: patches of its left half to learn, of its right to test."""
    for name in ("astronaut", "chelsea", "coffee", "rocket"):
        pixels = getattr(photographs, name)()
        for split, half in zip(("train", "test"), np.array_split(pixels, 2, axis=1), strict=True):
            (directory := root / split / name).mkdir(parents=True)
            for number in range(16):
                Image.fromarray(T.RandomCrop(160)(half)).save(directory / f"{number}.jpg")
    return root / "train", root / "test"


def fine_tune(train_folder: Path, test_folder: Path, side: int, epochs: int) -> None:
    augment = T.Compose([T.RandomResizedCrop(side, (0.4, 1)), T.RandomHorizontalFlip(), TO_INPUT])
    train = datasets.DatasetFolder(train_folder, transform=augment)
    test = datasets.DatasetFolder(test_folder, transform=framing(side))
    if train.classes != test.classes:
        raise SystemExit(f"The folders' classes differ: {train.classes} and {test.classes}.")

    network = models.resnet18(num_classes=len(train.classes))
    models.load_safetensors(network, WEIGHTS, skip=["fc"])
    # The new classifier starts from nothing, so it takes larger steps than the rest.
    groups: list[dict[str, Any]] = [
        {"params": [p for name, p in network.named_parameters() if not name.startswith("fc.")]},
        {"params": network.fc.parameters(), "learning_rate": 30.0},
    ]
    model = paddle.Model(network)
    optimizer = paddle.optimizer.AdamW(1e-4, parameters=groups)
    model.prepare(optimizer, paddle.nn.CrossEntropyLoss(), paddle.metric.Accuracy())
    before = model.evaluate(test, batch_size=16, verbose=0)["acc"]
    model.fit(train, batch_size=16, epochs=epochs, verbose=1)
    after = model.evaluate(test, batch_size=16, verbose=0)["acc"]
    print(f"Accuracy on {len(test)} held-out images: {before:.1%} before, {after:.1%} after")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__ and __doc__.splitlines()[0])
    parser.add_argument("--photo", type=Path, help="what to classify; by default a cat")
    parser.add_argument(
        "--folders",
        type=Path,
        nargs=2,
        metavar=("TRAIN", "TEST"),
        help="directories with a subdirectory for each class; by default a toy task",
    )
    parser.add_argument("--side", type=int, default=96, help="of the images to fine-tune on")
    parser.add_argument("--epochs", type=int, default=5)
    options = parser.parse_args()

    paddle.seed(1)
    random.seed(1)
    np.random.seed(1)
    if options.photo:
        classify(datasets.folder.pil_loader(options.photo))
    else:
        classify(Image.fromarray(photographs.chelsea()))
    with tempfile.TemporaryDirectory() as scratch:
        train, test = options.folders or make_toy_folders(Path(scratch))
        fine_tune(train, test, options.side, options.epochs)


if __name__ == "__main__":
    main()
