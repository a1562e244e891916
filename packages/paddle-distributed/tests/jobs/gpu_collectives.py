"""Every collective on the tensors of GPUs. The argument is the engine that must carry them."""

import sys

import paddle
import paddle.distributed as dist

dist.init_parallel_env()
place = paddle.set_device("gpu")
rank, size = dist.get_rank(), dist.get_world_size()
ranks, total = list(range(size)), size * (size + 1) // 2
print(f"rank {rank} has {paddle.get_device()}")
assert place.gpu_device_id() == dist.ParallelEnv().device_id


def mine(dtype="float32"):
    return paddle.full([2], rank + 1, dtype)


def firsts(tensors):
    assert all(x.place == place for x in tensors)
    return [x[0].item() for x in tensors]


for dtype in ("float32", "float64", "bfloat16", "float16", "int64", "int16"):
    for op, expected in [
        (dist.ReduceOp.SUM, total),
        (dist.ReduceOp.MAX, size),
        (dist.ReduceOp.MIN, 1),
    ]:
        dist.all_reduce(x := mine(dtype), op)
        assert firsts([x]) == [expected]
dist.all_reduce(x := mine() + 1, dist.ReduceOp.PROD)
assert firsts([x]) == [{1: 2, 2: 6}[size]]
dist.all_reduce(x := mine("complex64"))
assert firsts([x]) == [total]
dist.all_reduce(x := paddle.to_tensor([rank == 0, False]))
assert x.tolist() == [True, False]
dist.all_reduce(paddle.empty([0]))
dist.all_reduce((matrix := paddle.ones([2, 2]))[:, 0], sync_op=False).wait()
assert matrix.tolist() == [[size, 1], [size, 1]]
with paddle.device.stream_guard(paddle.device.Stream()):
    task = dist.all_reduce(x := mine(), sync_op=False)
task.wait()
assert firsts([x + 1]) == [total + 1]
dist.reduce(x := mine(), size - 1, dist.ReduceOp.AVG)
assert firsts([x]) == [total / size if rank == size - 1 else rank + 1]
dist.broadcast(x := mine(), size - 1)
assert firsts([x]) == [size]
dist.all_gather(found := [], mine())
assert firsts(found) == [r + 1 for r in ranks]
dist.gather(mine(), found := [], 0)
assert firsts(found) == ([] if rank else [r + 1 for r in ranks])
dist.scatter(x := mine(), [paddle.full([2], 10.0 * r, device="cpu") for r in ranks], 0)
assert firsts([x]) == [10 * rank]
dist.reduce_scatter(x := mine(), [mine() * (r + 1) for r in ranks])
assert firsts([x]) == [total * (rank + 1)]
dist.alltoall(parts := [mine() * 10 + r for r in ranks], parts)
assert firsts(parts) == [10 * (r + 1) + rank for r in ranks]
x = paddle.empty([size * rank])
dist.alltoall_single(x, paddle.full([sum(ranks)], float(rank)), ranks, [rank] * size)
assert x.tolist() == sorted(ranks * rank)
dist.all_gather_object(found := [], mine())
assert firsts(found) == [r + 1 for r in ranks]
if size > 1:
    for task in [dist.isend(mine(), 1 - rank), dist.irecv(x := mine(), 1 - rank)]:
        task.wait()
    assert firsts([x]) == [2 - rank]
dist.barrier()
assert dist.get_backend() == sys.argv[1]
assert (dist.get_group().channel._nccl is not None) == (size > 1 and sys.argv[1] == "NCCL")
