import numpy as np
import pytest

import paddle
from paddle import nn
from paddle.incubate import asp


@pytest.mark.parametrize("algorithm", ["mask_1d", "mask_2d_greedy", "mask_2d_best"])
def test_pruned_weights_stay_zero(algorithm):
    layers = nn.Sequential(nn.Conv2D(8, 4, 2), nn.Flatten(), nn.Linear(4, 8), nn.Linear(8, 2))
    optimizer = asp.decorate(paddle.optimizer.Adam(0.1, parameters=layers.parameters()))
    asp.set_excluded_layers([layers[3].full_name()])
    masks = asp.prune_model(layers, mask_algo=algorithm)
    asp.reset_excluded_layers()
    layers(paddle.randn([3, 8, 2, 2])).square().sum().backward()
    optimizer.step()
    assert list(masks) == [layers[0].weight.name, layers[2].weight.name]
    assert ((layers[0].weight.numpy().reshape(4, 2, 4, 4) != 0).sum(2) <= 2).all()
    kept = layers[2].weight.numpy() != 0
    assert (kept == masks[layers[2].weight.name]).all() and (kept.sum(0) <= 2).all()
    assert algorithm == "mask_1d" or (kept.reshape(4, 2, 4).sum(2) <= 2).all()


def test_the_largest_weights_are_kept():
    layer = nn.Linear(4, 1)
    layer.weight.set_value(np.float32([[1], [-4], [3], [2]]))
    asp.prune_model(layer, with_mask=False)
    assert layer.weight.flatten().tolist() == [0, -4, 3, 0]
