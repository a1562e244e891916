"""Message passing, segments, renumbering and sampling, against loops over the edges."""

import functools
import operator

import numpy as np

from optable import FLOATS, INTEGERS, OpSpec, Raises, Sample, integers, normal, suite, uniform
from paddle import geometric

SRC, DST = np.array([0, 1, 2, 0, 0, 2]), np.array([1, 3, 1, 0, 1, 3])
NONE = np.zeros(0, "int64")
REDUCTIONS = ("sum", "mean", "max", "min")
MESSAGES = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": lambda x, y: (x / y).astype(x.dtype),
}


def reduce(messages, targets, count, how):
    result = np.zeros((count, *messages.shape[1:]), messages.dtype)
    for target in np.unique(targets):
        result[target] = getattr(np, how)(messages[targets.ravel() == target], 0)
    return result


def segment(how, data, segment_ids):
    return reduce(data, segment_ids, segment_ids.max(initial=-1) + 1, how)


def send_u_recv(x, src, dst, reduce_op="sum", out_size=None):
    return reduce(x[src.ravel()], dst, int(out_size or len(x)), reduce_op)


def send_uv(x, y, src, dst, message_op="add"):
    pairs = zip(x[src], y[dst], strict=True)
    return np.stack([np.atleast_1d(MESSAGES[message_op](a, b)) for a, b in pairs])


def send_ue_recv(x, y, src, dst, message_op="add", reduce_op="sum", out_size=None):
    messages = send_uv(x, y, src, np.arange(len(y)), message_op)
    return reduce(messages, dst, out_size or len(x), reduce_op)


def reindex_heter_graph(x, neighbors, count):
    nodes = list(dict.fromkeys([*x, *np.concatenate(neighbors)]))
    sources = [nodes.index(node) for node in np.concatenate(neighbors)]
    targets = np.concatenate([np.repeat(np.arange(len(x)), each) for each in count])
    return tuple(np.array(part, x.dtype) for part in (sources, targets, nodes))


ROW, COLPTR, NODES = np.arange(10, 19), np.array([0, 4, 4, 6, 9]), np.array([3, 0, 1, 2, 0])


def check_sample(result, row, colptr, nodes, sample_size=-1, eids=None, return_eids=False):
    neighbors, counts, *ids = result
    assert counts.dtype == np.int32 and neighbors.dtype == row.dtype and len(ids) == return_eids
    assert len(counts) == len(nodes) and counts.sum() == len(neighbors)
    for node, drawn in zip(nodes, np.split(neighbors, np.cumsum(counts)), strict=False):
        known = row[colptr[node] : colptr[node + 1]].tolist()
        if 0 <= sample_size < len(known):
            assert len(drawn) == len(set(drawn) & set(known)) == sample_size
        else:
            assert drawn.tolist() == known
    if return_eids:
        assert ids[0].tolist() == eids[neighbors - 10].tolist()


def check_weighted_sample(result, row, colptr, weights, *args, **kwargs):
    check_sample(result, row, colptr, *args, **kwargs)


SEGMENTS = np.array([0, 0, 2, 2, 2])
WITH_NAN = np.array([[1.0, np.nan], [np.nan, -np.inf], [np.inf, 2.0], [0.0, 2.0], [1.0, 2.0]])
WHOLE = integers(4, 2, low=-20), integers(6, 2, low=1)
REFUSED, CRASHES = "upstream refuses it", "upstream crashes"
COUNT = np.array([2, 0, 3], "int32")

SPECS = [
    *(
        OpSpec(
            getattr(geometric, f"segment_{how}"),
            [
                Sample(normal(5, 2), SEGMENTS),
                Sample(normal(5), SEGMENTS.astype("int32")[:, None]),
                Sample(integers(5, 2, 2, low=-9), SEGMENTS + 1),
                Sample(WITH_NAN, SEGMENTS).no_grad().differs("NaN always counts as the extreme"),
                Sample(normal(0, 2), NONE).differs(CRASHES),
            ],
            functools.partial(segment, how),
            errors=[
                Raises(ValueError, "0 follows 2", Sample(normal(2), np.array([2, 0]))),
                Raises(IndexError, "-1", Sample(normal(2), np.array([-1, 0]))),
                Raises(ValueError, "length 3", Sample(normal(3), np.array([0, 0]))),
                Raises(ValueError, "int32 or int64", Sample(normal(2), normal(2))),
            ],
        )
        for how in REDUCTIONS
    ),
    OpSpec(
        geometric.send_u_recv,
        [
            *(Sample(normal(4, 2), SRC[:4], DST[:4], how) for how in REDUCTIONS),
            *(Sample(integers(4, 19, low=-9), SRC, DST, how) for how in REDUCTIONS),
            Sample(normal(4, 2), SRC, DST, "max").differs("a repeated edge counts once"),
            Sample(normal(3, 2, 2), SRC.astype("int32"), DST.astype("int32"), "mean", out_size=5),
            Sample(normal(4), SRC[:, None], DST[:, None], out_size=0),
            Sample(normal(2, 2), NONE, NONE, "min"),
            Sample(normal(4, 0), SRC, DST, "max"),
        ],
        send_u_recv,
        errors=[
            Raises(IndexError, "destination index 3", Sample(normal(3), SRC, DST)),
            Raises(IndexError, "source index -1", Sample(normal(4), SRC - 1, DST, "max")),
            Raises(ValueError, "length 6", Sample(normal(4), SRC, DST[1:])),
            Raises(ValueError, "reduce_op", Sample(normal(4), SRC, DST, "prod")),
            Raises(ValueError, "0-d", Sample(normal(), SRC, DST)),
        ],
    ),
    OpSpec(
        geometric.send_ue_recv,
        [
            *(
                Sample(x, y, SRC, DST, message, how)
                for x, y, messages in [
                    (normal(4, 2), uniform(6, low=1, high=2), MESSAGES),
                    (*WHOLE, ("add", "sub", "mul")),
                ]
                for message in messages
                for how in REDUCTIONS
            ),
            *(Sample(*WHOLE, SRC, DST, "div", how).differs(REFUSED) for how in REDUCTIONS),
            Sample(normal(3), normal(6), SRC, DST, "mul", out_size=5),
            Sample(normal(4, 2, 3), normal(6, 2, 1), SRC, DST, "mul"),
            Sample(normal(4, 2, 1), normal(6, 3), SRC, DST, "mul", "max"),
            Sample(normal(4, 2), normal(6, 3, 1), SRC, DST, "add", "mean"),
        ],
        send_ue_recv,
        errors=[
            Raises(ValueError, "6 edges", Sample(normal(4), normal(5), SRC, DST)),
            Raises(ValueError, "broadcast", Sample(normal(4, 2), normal(6, 3), SRC, DST)),
            Raises(ValueError, "message_op", Sample(normal(4), normal(6), SRC, DST, "pow")),
        ],
    ),
    OpSpec(
        geometric.send_uv,
        [
            *(Sample(normal(3, 2), uniform(4, low=1, high=2), SRC, DST, how) for how in MESSAGES),
            Sample(normal(3), normal(4), SRC, DST),
            Sample(normal(3, 2, 1), normal(4, 3), SRC, DST, "mul"),
        ],
        send_uv,
        errors=[Raises(IndexError, "dst_index", Sample(normal(3), normal(4), SRC, DST - 1))],
    ),
    OpSpec(
        geometric.reindex_graph,
        [
            *(
                Sample(np.array([5, 1, 2], dtype), np.array([8, 5, 4, 8, 2], dtype), COUNT)
                for dtype in INTEGERS
            ),
            Sample(NONE, NONE, NONE.astype("int32")).differs(REFUSED),
        ],
        lambda x, neighbors, count: reindex_heter_graph(x, [neighbors], [count]),
        errors=[Raises(ValueError, "adds up to 5", Sample(SRC[:3], SRC, COUNT))],
        dtypes=FLOATS[:1],
    ),
    OpSpec(
        geometric.reindex_heter_graph,
        [Sample(SRC[:3], [ROW[:5], DST[:5] * 4], [COUNT, COUNT[::-1].copy()])],
        reindex_heter_graph,
        errors=[Raises(ValueError, "2 tensors", Sample(SRC[:3], [ROW, ROW], [COUNT]))],
        dtypes=FLOATS[:1],
    ),
    OpSpec(
        geometric.sample_neighbors,
        [
            Sample(ROW, COLPTR, NODES).differs(CRASHES),
            Sample(ROW, COLPTR, NODES, 0),
            Sample(ROW, COLPTR, NONE, 2),
            Sample(*(x.astype("int32") for x in (ROW, COLPTR, NODES)), 3),
            Sample(ROW, COLPTR, NODES, 2, eids=ROW * 3, return_eids=True),
        ],
        check=check_sample,
        errors=[
            Raises(IndexError, "input_nodes", Sample(ROW, COLPTR, NODES + 1)),
            Raises(ValueError, "colptr", Sample(ROW[:3], COLPTR, NODES)),
            Raises(ValueError, "eids", Sample(ROW, COLPTR, NODES, return_eids=True)),
        ],
        dtypes=FLOATS[:1],
    ),
    OpSpec(
        geometric.weighted_sample_neighbors,
        [
            Sample(ROW, COLPTR, uniform(9), NODES).differs(CRASHES),
            Sample(ROW, COLPTR, np.zeros(9, "float32"), NODES, 2, eids=ROW * 3, return_eids=True),
        ],
        check=check_weighted_sample,
        errors=[Raises(ValueError, "edge_weight", Sample(ROW, COLPTR, -uniform(9), NODES, 1))],
        grad_order=0,
    ),
]

TestGeometric = suite(SPECS)
