import pytest

import paddle
from paddle import nn


def test_summary_counts_and_leaves_the_network_as_it_was(capsys):
    net = nn.Sequential(nn.Conv2D(2, 4, 3, groups=2), nn.BatchNorm2D(4), nn.Dropout().eval())
    assert paddle.summary(net, (-1, 2, 8, 8)) == {"total_params": 56, "trainable_params": 48}
    assert "[1, 4, 6, 6]" in capsys.readouterr().out
    assert [layer.training for layer in net] == [True, True, False]
    assert net[1]._variance.tolist() == [1] * 4


def test_summary_takes_dtypes_several_inputs_and_real_inputs():
    assert paddle.summary(nn.Embedding(5, 2), (1, 3), "int64")["total_params"] == 10
    assert paddle.summary(nn.Bilinear(2, 3, 1), [(1, 2), (1, 3)])["total_params"] == 7
    assert paddle.summary(nn.LSTM(3, 4), input=paddle.ones([1, 2, 3]))["total_params"] == 144
    with pytest.raises(ValueError, match="input_size or input"):
        paddle.summary(nn.ReLU())


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        (lambda: nn.Conv2D(2, 4, 3, bias_attr=False), 7776),
        (lambda: nn.Conv2D(2, 4, 3, groups=2), 4320),
        (lambda: nn.Conv2DTranspose(2, 4, 3), 22800),
        (lambda: nn.BatchNorm2D(2), 768),
        (nn.LeakyReLU, 384),
        (lambda: nn.MaxPool2D(2), 0),
        (lambda: nn.AvgPool2D(2), 96),
        (lambda: nn.AdaptiveAvgPool2D(3), 270),
        (lambda: nn.Linear(8, 5), 1920),
    ],
)
def test_flops_are_paddles(layer, expected):
    assert paddle.flops(nn.Sequential(layer()), [3, 2, 8, 8]) == expected


def test_flops_takes_custom_rules_and_counts_each_call(capsys):
    def count(layer, inputs, output):
        layer.total_ops += int(output.numel())

    tanh = nn.Tanh()
    assert (
        paddle.flops(nn.Sequential(tanh, tanh), [2, 3], {nn.Tanh: count}, print_detail=True) == 12
    )
    assert tanh.full_name() in capsys.readouterr().out
    assert not hasattr(tanh, "total_ops")
