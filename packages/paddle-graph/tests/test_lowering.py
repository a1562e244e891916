"""Each case is written with Paddle's own operations alone, and reads back to the same values."""

import numpy as np
import pytest

import paddle
import paddle.nn.functional as F
from paddle import nn
from paddle._graph import flow
from paddle._graph.formats import read_model, write_model
from paddle._graph.formats.lowering import arithmetic
from paddle._graph.inference import Probes
from paddle._graph.interpreter import as_function
from paddle._graph.tracer import Tracer, tracing

IMAGES, SEQUENCES = (-1, 4, 7, 6), (-1, -1, 4)


def elementwise(x):
    near, whole = x * 0.1 + 0.5, (x * 4).astype("int64")
    return [
        *(getattr(paddle, name)(near + (name == "acosh")) for name in arithmetic._OF_FLOATS),
        *(getattr(F, name)(x * 4) for name in (*arithmetic._ACTIVATIONS, "mish", "tanh")),
        *(getattr(paddle, name)(x, near) for name in arithmetic._ARITHMETIC),
        *(getattr(paddle, name)(whole, whole * -1 + 2) for name in arithmetic._COMPARISONS),
        *(getattr(paddle, name)(x) for name in ("abs", "isfinite", "isnan", "sign", "square")),
        whole // 3, whole % -3, whole / 2, whole * 0.5, whole**2, -whole, 2 - x, 1 / near, 2**x,
        ~(x > 0), paddle.logical_not(x < 0), paddle.sigmoid(x), paddle.scale(x, 2, 1, False),
        x.clip(-0.2, 0.3), x.clip(max=0), paddle.where(x > 0, x, 0.5), x.masked_fill(x[0] > 0, 2),
        F.gelu(x), F.gelu(x, True), F.hardsigmoid(x, 0.3, 0.4), F.leaky_relu(x, 0.2), F.elu(x, 2),
        F.hardtanh(x, -0.1, 0.2), F.softplus(x, 2, 1), F.softmax(x, 1), F.log_softmax(x),
    ]  # fmt: skip


def reductions(x):
    return [
        x.sum(), x.sum([1, -1], keepdim=True), (x > 0).sum(1), x.mean(1), x.mean(), x.max(-1),
        x.min([0, 2]), x.prod(1), (x > 0).all(1), (x > 0).any(), x.argmax(), x.argmax(1, True),
        x.argmin(-1, dtype="int32"), x.cumsum(1), x[0, 0].cumsum(), *x.topk(2, 1, False),
        paddle.matmul(x, x, transpose_y=True), paddle.bmm(x[:, 0], x[:, 1].transpose([0, 2, 1])),
    ]  # fmt: skip


def rearranging(x):
    n = x.shape[0]
    return [
        x.reshape([n, 2, -1]), x.reshape([0, -1]), x.flatten(1, 2), x.unflatten(1, [2, 2]),
        x.unsqueeze([0, -1]).squeeze(0), x.transpose([0, -1, 1, 2]), x.tile([2, 1]), x.flip([1]),
        x.moveaxis([0, -1], [2, 0]), x.permute(3, 1, 2, 0), x[0, 0].t(), x.view([n, -1]),
        *paddle.unstack(x, 1),
        x.roll(2, 2), x.tril(1), x.triu(), paddle.concat([x, x], -1), paddle.stack([x, x], 1),
        *x.split(2, 1), *x.split([1, -1], 2), *x.chunk(3, -1), *x.unbind(1), x.clone(), x.detach(),
        x[:, :1].expand([n, 3, -1, -1]), x[:1].expand_as(x), x.index_select(paddle.arange(2), 2),
        paddle.gather(x, paddle.to_tensor([3, 1]), 1), paddle.slice(x, [1, -1], [1, -3], [9, -1]),
        paddle.zeros([n, 2]), paddle.ones([2], "int32"), paddle.full([n], 2.5), paddle.arange(n),
        paddle.full_like(x, 3, "int64"), paddle.zeros_like(x), paddle.arange(1, 9, 3, "float32"),
    ]  # fmt: skip


def indexing(x):
    n = x.shape[0]
    return [
        x[0], x[-1, 1, -2, 0], x[..., 1:-1], x[:, None, 2, ::2, None], x[:, 1::2, 0, :5:3], x[None],
        x[n - 1], x[-n, 1], x[: n - 1], x[...],
    ]  # fmt: skip


def writing(x):
    y, z = x * 2, paddle.zeros([x.shape[0], 3])
    before = y + 1
    y[:, 1, ::2] = y[:, 0, ::2] * 3
    y[-1] = 0.5
    y[..., 1:3] = x[0, 0, 0, :2]
    z[x.shape[0] - 1, -1] = 4
    return before, F.relu_(y.add_(x).scale_(2, -1)).reshape([-1]), z


def resizing(x):
    return [
        F.max_pool2d(x, 3, 2, 1), F.max_pool2d(x, 2, ceil_mode=True), F.max_pool2d(x, 3, 2, "SAME"),
        F.avg_pool2d(x, [3, 2], 1, 1, exclusive=False), F.avg_pool2d(x, 2, data_format="NHWC"),
        F.adaptive_avg_pool2d(x, [3, 4]), F.adaptive_max_pool2d(x, 2), F.channel_shuffle(x, 2),
        F.pixel_shuffle(x, 2), F.interpolate(x, scale_factor=2), F.pad(x, [0, 0, 1, 0, 0, 2, 1, 1]),
        F.interpolate(x, [5, 9], mode="bilinear", align_corners=True), F.pad(x, [1, 2, 0, 1]),
        F.interpolate(x, scale_factor=[1.5, 2], mode="bicubic"), F.pad(x, [1, 2, 3, 0], "reflect"),
        F.dropout(x, 0.3, training=False, mode="downscale_in_infer"),
    ]  # fmt: skip


def attention(x):
    heads = x.unflatten(2, [2, 2])
    sees = (x[:, :, :1] > 0).logical_and(x[:, None, :, 1] > -0.5).unsqueeze(1)
    return [F.scaled_dot_product_attention(heads, heads, heads, mask) for mask in (None, sees)]


def control_flow(x):
    def step(i, y):
        return i + 1, flow.cond(y.sum() > 0, lambda: y - 1, lambda: y * -2 + x)

    return flow.while_loop(lambda i, y: i < 4, step, [paddle.zeros([], "int64"), x])


def each(*layers):
    return lambda x: [layer.eval()(x) for layer in layers]


def with_lengths(layer):
    return lambda x: layer(x, sequence_length=paddle.arange(x.shape[0]) % 2 + 2)


def transformer():
    net, words = nn.Transformer(4, 2, 1, 1, 8).eval(), nn.Embedding(9, 4, padding_idx=-1)
    return lambda x: net(
        words((x[..., 0] * 4 + 5).astype("int64")),
        x,
        tgt_mask=net.generate_square_subsequent_mask(x.shape[1]),
    )


def normalised():
    norm = nn.BatchNorm2D(4)
    norm(paddle.rand([2, 4, 3, 3]))
    return each(norm, nn.LayerNorm([7, 6]), nn.LayerNorm(6), nn.GroupNorm(2, 4), nn.PReLU(4))


CASES = {
    "elementwise": (lambda: elementwise, IMAGES),
    "reductions": (lambda: reductions, IMAGES),
    "rearranging": (lambda: rearranging, IMAGES),
    "indexing": (lambda: indexing, IMAGES),
    "writing": (lambda: writing, IMAGES),
    "resizing": (lambda: resizing, IMAGES),
    "attention": (lambda: attention, SEQUENCES),
    "control_flow": (lambda: control_flow, SEQUENCES),
    "norms": (normalised, IMAGES),
    "convolutions": (
        lambda: each(
            nn.Conv2D(4, 2, 3, 2, [1, 0, 2, 1]),
            nn.Conv2D(4, 8, 3, padding="same", groups=4),
            nn.Conv2D(4, 2, 2, dilation=2, groups=2),
            nn.Conv2DTranspose(4, 2, 3, 2, 1, output_padding=1),
        ),
        IMAGES,
    ),
    "conv1d": (lambda: each(nn.Conv1D(4, 2, 3, 2, [2, 1], data_format="NLC")), SEQUENCES),
    "conv3d": (lambda: each(nn.Conv3D(2, 2, 2, padding=1)), (-1, 2, 3, 3, 3)),
    "recurrent": (
        lambda: each(nn.LSTM(4, 3, 2, "bidirect"), nn.GRU(4, 3), nn.SimpleRNN(4, 2)),
        SEQUENCES,
    ),
    "lengths": (lambda: with_lengths(nn.LSTM(4, 3, direction="bidirect")), SEQUENCES),
    "transformer": (transformer, SEQUENCES),
}


def export(function, shape, prefix):
    tracer = Tracer(has_symbolic_sizes=True)
    with tracing(tracer):
        x = tracer.add_parameter(Probes.of_spec(shape, paddle.float32), "x")
        tracer.graph.body.results = tracer.values(function(x))
    write_model(tracer.graph, prefix)
    return prefix.with_suffix(".json").read_text()


def load(prefix):
    return read_model(f"{prefix}.json", f"{prefix}.pdiparams")


def example(shape):
    sizes = iter([3, 5])
    return paddle.rand([next(sizes) if size == -1 else size for size in shape]) * 2 - 1


def check(function, shape, prefix):
    x = example(shape)
    expected = paddle.utils.flatten(function(x))
    for number, (got, want) in enumerate(zip(as_function(load(prefix))(x), expected, strict=True)):
        assert (got.dtype, got.shape) == (want.dtype, want.shape), number
        np.testing.assert_allclose(got, want, rtol=1e-4, atol=1e-5, err_msg=f"output {number}")


@pytest.mark.parametrize("name", CASES)
def test_case(name, tmp_path):
    paddle.seed(0)
    make, shape = CASES[name]
    function = make()
    assert "graph.call" not in export(function, shape, tmp_path / "m")
    check(function, shape, tmp_path / "m")


@pytest.mark.parametrize(
    "function",
    [
        lambda x: F.avg_pool2d(x, 2, divisor_override=3),
        lambda x: paddle.add(x, x, alpha=2),
        lambda x: x.lgamma(),
        lambda x: x.norm("nuc", [2, 3]),
        lambda x: x + float("nan"),
        lambda x: x.astype("int64") * 0 + (2**53 + 1),
    ],
)
def test_a_call_without_an_exact_form_stays_in_our_dialect(function, tmp_path):
    assert export(function, IMAGES, tmp_path / "m").count("graph.call") == 1
    check(function, IMAGES, tmp_path / "m")


@pytest.mark.parametrize(
    ("make", "shape"),
    [
        (lambda: nn.LSTM(4, 3, 2, "bidirect", dropout=0.1), SEQUENCES),
        (lambda: nn.RNN(nn.GRUCell(4, 3)), (-1, 3, 4)),
        (lambda: nn.TransformerEncoderLayer(4, 2, 8), SEQUENCES),
    ],
)
def test_jit_saves_sequence_layers_with_open_sizes(make, shape, tmp_path):
    layer = make()
    paddle.jit.save(layer, tmp_path / "m", [paddle.static.InputSpec(shape)])
    assert "graph.call" not in (tmp_path / "m.json").read_text()
    check(layer.eval(), shape, tmp_path / "m")


def write_to_a_view(x):
    y = x * 2
    y[0].scale_(3)
    return y


def write_beside_a_view(x):
    y = x * 2
    row = y[0]
    y[0] = 1.0
    return row


def write_without_a_form(x):
    y = paddle.ones([4]) + x[0, :, 0, 0].abs()
    return y.lgamma_()


@pytest.mark.parametrize("function", [write_to_a_view, write_beside_a_view, write_without_a_form])
def test_a_write_that_may_be_shared_keeps_every_call_in_our_dialect(function, tmp_path):
    text = export(function, IMAGES, tmp_path / "m")
    assert "1.scale" not in text
    assert "1.full" not in text
    check(function, IMAGES, tmp_path / "m")


def test_gradients_stop_where_they_did(tmp_path):
    def function(x):
        with paddle.no_grad():
            frozen = x * 3
        marked = x * 5
        marked.stop_gradient = True
        return x * 2 + frozen + marked + x.detach()

    assert "graph.call" not in export(function, (-1,), tmp_path / "m")
    x = paddle.to_tensor([1.0], stop_gradient=False)
    assert paddle.grad(as_function(load(tmp_path / "m"))(x), x)[0].tolist() == [2.0]
