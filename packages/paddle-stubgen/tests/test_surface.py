from pathlib import Path

import pytest

from paddle_stubgen.mapping import api_mapping
from paddle_stubgen.signatures import accepts_all_calls, breaks, snapshot
from paddle_stubgen.surface import public_names


def test_the_map_counts_each_name_once():
    names = public_names()
    rows = [
        line.split(" | ") for line in api_mapping(names, Path(__file__).parents[3]).splitlines()[4:]
    ]
    assert sum(int(row[2].strip("| ")) for row in rows[:-1]) == len(names) > 1500
    assert str(len(names)) in rows[-1][-1]
    assert [row[0] for row in rows if "`paddle.nn.Conv2D`" in row[1]] == [
        "| `packages/paddle-nn/src/paddle/nn/layer/conv.py`"
    ]


@pytest.mark.parametrize(
    ("new", "fits"),
    [
        ("x axis=0 .out=None", True),
        ("x=None axis=0 keep=False out=None **rest", True),
        ("x keep=False axis=0 .out=None", False),
        ("x axis=1 .out=None", False),
        ("x axis .out=None", False),
        ("x axis=0", False),
        ("x .axis=0 .out=None", False),
        ("x axis=0 .out=None .keep", False),
    ],
)
def test_which_changes_break_a_call(new, fits):
    assert accepts_all_calls(["x", "axis=0", ".out=None"], new.split()) == fits


def test_breaks_are_described():
    released = snapshot({"f": lambda x, *, y=1: 0, "g": lambda: 0})
    assert list(breaks(released, {"f": lambda x: 0})) == ["f(x, .y=1) has become (x)", "g is gone"]
