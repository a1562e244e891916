"""examples/gpt2.py on the real DistilGPT2, where that can be downloaded."""

import runpy
from itertools import islice
from pathlib import Path

import pytest

pytest.importorskip("huggingface_hub")
pytest.importorskip("tokenizers", "1")

PROMPT = "The best way to learn a language is"
# From `generate(do_sample=False)` of transformers 5.27.1: " to learn it from the language itself."
RECORDED = [284, 2193, 340, 422, 262, 3303, 2346, 13, 198, 198]


def test_greedy_tokens_equal_those_of_transformers():
    example = runpy.run_path(Path(__file__).parents[3] / "examples/gpt2.py")
    try:
        folder = example["locate"](example["MODEL"])
    except OSError as error:
        pytest.skip(f"the model cannot be downloaded: {error}")
    prompt = example["load_tokenizer"](folder).encode(PROMPT).ids
    model = example["GPT2"](folder)
    for use_cache in (True, False):
        assert list(islice(model.generate(prompt, use_cache), len(RECORDED))) == RECORDED
