"""Weights that were trained with PyTorch and published as safetensors."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection

import paddle
from paddle import Tensor, nn
from paddle._errors import invalid_argument
from paddle.utils import try_import

__all__ = ["load_safetensors"]

_STATISTICS = {"running_mean": "_mean", "running_var": "_variance"}


def _locate(source: str | os.PathLike[str], filename: str, revision: str | None) -> str:
    path = os.path.expanduser(source)
    if os.path.exists(path):
        if revision is not None:
            raise invalid_argument(f"revision is for the hub, but {path} is on the disk.")
        return os.path.join(path, filename) if os.path.isdir(path) else path
    is_repository = isinstance(source, str) and re.fullmatch(r"\w[\w.-]*/[\w.-]+", source)
    if not is_repository or path.endswith(".safetensors"):
        raise FileNotFoundError(f"{path} is neither on the disk nor a hub's owner/name.")
    return str(try_import("huggingface_hub").hf_hub_download(path, filename, revision=revision))


def _in_our_terms(
    tensors: dict[str, Tensor], model: nn.Layer, rename: Callable[[str], str]
) -> dict[str, Tensor]:
    layers = dict(model.named_sublayers(include_self=True))
    state = {}
    for key, value in tensors.items():
        owner, dot, leaf = rename(key).rpartition(".")
        if leaf != "num_batches_tracked":
            is_transposed = leaf == "weight" and isinstance(layers.get(owner), nn.Linear)
            state[owner + dot + _STATISTICS.get(leaf, leaf)] = value.t() if is_transposed else value
    return state


def load_safetensors(
    model: nn.Layer,
    source: str | os.PathLike[str],
    *,
    filename: str = "model.safetensors",
    revision: str | None = None,
    skip: Collection[str] = (),
    rename: Callable[[str], str] = str,
) -> None:
    """Give a model the weights of its PyTorch counterpart.

    Linear weights are transposed, and the statistics of batch normalisation renamed. Unless every
    tensor then finds its place, nothing is loaded.

    Args:
        model: The model, whose layers must have the same names as in the file.
        source: A file, a directory, or the "owner/name" of a repository on the Hugging Face hub,
            which needs the package `huggingface_hub`.
        filename: The file to take from a directory or a repository.
        revision: The repository's branch, tag or commit.
        skip: The names of layers to leave as they are, such as a classifier for other classes.
        rename: Turns a key of the file into the model's, where the layers' names differ.

    Examples:
        >>> state = {"weight": paddle.to_tensor([[1.0, 2.0]])}
        >>> paddle.save(state, "w.safetensors", safetensors=True)
        >>> layer = nn.Linear(2, 1, bias_attr=False)
        >>> paddle.vision.models.load_safetensors(layer, "w.safetensors")
        >>> layer.weight.tolist()
        [[1.0], [2.0]]
    """
    path = _locate(source, filename, revision)
    skipped = tuple(f"{name}." for name in ([skip] if isinstance(skip, str) else skip))
    found, wanted = (
        {key: value for key, value in state.items() if not f"{key}.".startswith(skipped)}
        for state in (
            _in_our_terms(paddle.load(path, safetensors=True), model, rename),
            model.state_dict(),
        )
    )
    faults = [f"{key} is not in the file" for key in wanted if key not in found]
    for key, value in found.items():
        if key not in wanted:
            faults.append(f"{key} is not in the model")
        elif value.shape != wanted[key].shape:
            faults.append(f"{key} is {list(value.shape)}, not {list(wanted[key].shape)}")
    if faults:
        more = f"; and {len(faults) - 5} more" if len(faults) > 5 else ""
        raise invalid_argument(
            f"{path} does not fit the model: {'; '.join(faults[:5])}{more}. See skip and rename."
        )
    with paddle.no_grad():
        for key, target in wanted.items():
            target.set_value(found[key].astype(target.dtype))
