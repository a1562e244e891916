"""Continue a text with GPT-2, with and without a cache of keys and values.

Needs `huggingface-hub`, which downloads the model on first use (350 MB), and `tokenizers>=1`.
"""

from __future__ import annotations

import argparse
import json
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from tokenizers import CompiledTokenizer, Tokenizer

import paddle
from paddle import Tensor
from paddle.incubate.nn.functional import fused_multi_transformer
from paddle.nn import functional as F

MODEL = "distilbert/distilgpt2"
FILES = ["config.json", "tokenizer.json", "model.safetensors"]

# A block's layers in the checkpoint, in the order that `fused_multi_transformer` takes them.
LAYERS = ["ln_1", "attn.c_attn", "attn.c_proj", "ln_2", "mlp.c_fc", "mlp.c_proj"]
ARGUMENTS = """
    ln_scales ln_biases qkv_weights qkv_biases linear_weights linear_biases
    ffn_ln_scales ffn_ln_biases ffn1_weights ffn1_biases ffn2_weights ffn2_biases
""".split()  # noqa: SIM905


def locate(model: str) -> Path:
    """The folder of a model, given as a folder or by its name on huggingface.co."""
    return Path(model if Path(model).is_dir() else snapshot_download(model, allow_patterns=FILES))


def load_tokenizer(folder: Path) -> CompiledTokenizer:
    return Tokenizer.from_file(str(folder / "tokenizer.json")).compile()


class GPT2:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        self.depth, self.heads, self.features = (
            config[f"n_{n}"] for n in ("layer", "head", "embd")
        )
        self.epsilon, self.end_of_text = config["layer_norm_epsilon"], config["eos_token_id"]

        checkpoint = paddle.load(folder / "model.safetensors")
        weights = {key.removeprefix("transformer."): value for key, value in checkpoint.items()}
        for i in range(self.depth):
            weights[f"h.{i}.attn.c_attn.weight"].reshape_([self.features, 3, self.heads, -1])
        self.words, self.positions = weights["wte.weight"], weights["wpe.weight"]
        self.last_norm = weights["ln_f.weight"], weights["ln_f.bias"]
        blocks = [
            [weights[f"h.{i}.{layer}.{kind}"] for i in range(self.depth)]
            for layer in LAYERS
            for kind in ("weight", "bias")
        ]
        self.blocks: dict[str, Any] = dict(zip(ARGUMENTS, blocks, strict=True))

    def empty_caches(self) -> list[Tensor]:
        shape = [2, 1, self.heads, len(self.positions), self.features // self.heads]
        return [paddle.empty(shape) for _ in range(self.depth)]

    @paddle.no_grad()
    def scores(self, tokens: list[int], caches: list[Tensor] | None, cached: int) -> Tensor:
        """How likely each word is to follow `tokens`, the first `cached` of which are cached."""
        x = self.words[tokens[cached:]] + self.positions[cached : len(tokens)]
        result: Any = fused_multi_transformer(
            x[None],
            **self.blocks,
            epsilon=self.epsilon,
            activation="fast_gelu",
            trans_qkvw=False,
            attn_mask=None if cached else paddle.ones([len(x), len(x)], "bool").tril(),
            cache_kvs=caches,
            time_step=cached or None,
        )
        hidden = result if caches is None else result[0]
        weight, bias = self.last_norm
        return self.words @ F.layer_norm(hidden[0, -1], self.features, weight, bias, self.epsilon)

    def generate(self, prompt: list[int], use_cache: bool = True) -> Iterator[int]:
        """The likeliest next token, again and again, until the text or the context ends."""
        tokens, cached = list(prompt) or [self.end_of_text], 0
        caches = self.empty_caches() if use_cache else None
        if len(tokens) > len(self.positions):
            raise ValueError(f"the prompt has {len(tokens)} tokens; {len(self.positions)} fit.")
        while len(tokens) <= len(self.positions):
            token = int(self.scores(tokens, caches, cached).argmax())
            if token == self.end_of_text:
                return
            yield token
            cached = len(tokens) if use_cache else 0
            tokens.append(token)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt", nargs="?", default="The best way to learn a language is")
    parser.add_argument("--tokens", type=int, default=16, help="the most tokens to add")
    parser.add_argument("--model", default=MODEL, help="a GPT-2 on huggingface.co, or a folder")
    options = parser.parse_args()

    folder = locate(options.model)
    model, tokenizer = GPT2(folder), load_tokenizer(folder)
    prompt = list(tokenizer.encode(options.prompt).ids)
    for label, use_cache in (("with the cache", True), ("without it", False)):
        start = time.perf_counter()
        tokens = list(islice(model.generate(prompt, use_cache), options.tokens))
        print(f"{len(tokens)} tokens in {time.perf_counter() - start:.2f} s {label}:")
        print(tokenizer.decode(prompt + tokens).rstrip(), end="\n\n")


if __name__ == "__main__":
    main()
