import operator

import pytest

import paddle
import paddle.distributed as dist
from paddle.distributed import rpc

dist.init_parallel_env()
rank, size = dist.get_rank(), dist.get_world_size()
ranks = list(range(size))


def mine(dtype="float32"):
    return paddle.full([2], rank + 1, dtype)


def firsts(tensors):
    return [int(x[0]) for x in tensors]


for dtype in ("float32", "float64", "bfloat16", "float16", "int64"):
    for op, expected in ((dist.ReduceOp.SUM, 6), (dist.ReduceOp.MAX, 3), (dist.ReduceOp.PROD, 6)):
        dist.all_reduce(x := mine(dtype), op)
        assert x.astype("int64").tolist() == [expected] * 2
dist.all_reduce(column := (matrix := paddle.ones([2, 2]))[:, 0], sync_op=False).wait()
assert matrix.tolist() == [[3, 1], [3, 1]]
dist.all_reduce(x := paddle.arange(3_000_001) + rank)  # In several messages.
assert paddle.equal_all(x, 3 * paddle.arange(3_000_001) + 3)
dist.reduce(x := mine(), 1, dist.ReduceOp.AVG)
assert int(x[0]) == (2 if rank == 1 else rank + 1)
dist.broadcast(x := mine(), 2)
assert int(x[0]) == 3
dist.all_gather(found := [], mine())
assert firsts(found) == [1, 2, 3]
dist.stream.all_gather(x := paddle.empty([6]), mine())
assert x.tolist() == [1, 1, 2, 2, 3, 3]
dist.gather(mine(), found := [], 1)
assert firsts(found) == ([1, 2, 3] if rank == 1 else [])
dist.scatter(x := mine(), [paddle.full([2], 10.0 * r) for r in ranks], 0)
assert int(x[0]) == 10 * rank
dist.reduce_scatter(x := mine(), [mine() * r for r in ranks])
assert int(x[0]) == 6 * rank
dist.alltoall(found := [], [mine() * 10 + r for r in ranks])
assert firsts(found) == [10 * (r + 1) + rank for r in ranks]
x = paddle.empty([3 * (rank + 1)])
dist.alltoall_single(x, paddle.full([6], float(rank)), [1, 2, 3], [rank + 1] * 3)
assert x.tolist() == sorted(ranks * (rank + 1))

ring = [(dist.isend, mine(), rank + 1), (dist.irecv, x := mine(), rank - 1)]
for task in dist.batch_isend_irecv([dist.P2POp(op, y, peer % size) for op, y, peer in ring]):
    task.wait()
assert int(x[0]) == (rank - 1) % size + 1

dist.all_gather_object(found := [], {"rank": rank})
assert found == [{"rank": r} for r in ranks]
dist.broadcast_object_list(found := [str(rank)], 1)
assert found == ["1"]
dist.scatter_object_list(found := [], ["a", "b", "c"])
assert found == ["abc"[rank]]

ends = dist.new_group([0, 2])
dist.all_reduce(x := mine(), group=ends)
assert int(x[0]) == (2 if rank == 1 else 4)

rpc.init_rpc(f"worker{rank}")
assert rpc.rpc_sync(f"worker{(rank + 1) % size}", dist.get_rank) == (rank + 1) % size
with pytest.raises(ZeroDivisionError):
    rpc.rpc_async("worker0", operator.truediv, (1, 0)).wait()
rpc.shutdown()
