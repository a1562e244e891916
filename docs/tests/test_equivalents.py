"""Each row of the table of equivalents gives the same values in NumPy and in Paddle."""

import re
from pathlib import Path

import numpy as np
import pytest

import paddle

DOCS = Path(__file__).parents[1]
ROW = re.compile(r"^\| `(.+)` \| `(.+)` \| `(.+)` \|$", re.MULTILINE)


def page(language):
    return (DOCS / language / "equivalents.md").read_text(encoding="utf-8")


def test_both_languages_have_the_same_rows():
    assert ROW.findall(page("en")) == ROW.findall(page("zh")) != []


@pytest.mark.parametrize(("theirs", "ours"), [row[::2] for row in ROW.findall(page("en"))])
def test_a_row_agrees(theirs, ours):
    tensors = {}
    exec(page("en").split("```python\n")[1].split("```")[0], tensors)
    arrays = paddle.utils.map_structure(np.asarray, {name: tensors[name] for name in "xvij"})
    expected, found = eval(theirs, {"np": np, **arrays}), eval(ours, tensors)
    for want, got in zip(*map(paddle.utils.flatten, (expected, found)), strict=True):
        assert np.shape(want) == np.asarray(got).shape
        np.testing.assert_allclose(np.asarray(got), want, rtol=1e-5, atol=1e-6)
