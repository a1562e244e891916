import paddle
import paddle.distributed as dist


def work(factor):
    dist.all_reduce(x := paddle.to_tensor(factor))
    print(f"rank {dist.get_rank()} has {x.item()}")


if __name__ == "__main__":
    dist.spawn(work, (21,), nprocs=2)
