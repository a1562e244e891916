"""Trains one model in several parallel ways, each of which must give the serial losses."""

import os
import sys

import numpy as np

import paddle
import paddle.distributed as dist
from paddle import nn
from paddle.distributed import fleet
from paddle.distributed.fleet import meta_parallel as split
from paddle.distributed.fleet.utils import sequence_parallel_utils as sequence
from paddle.distributed.sharding import group_sharded_parallel, save_group_sharded_model
from paddle.nn import functional as F

rank, size = dist.get_rank(), dist.get_world_size()
paddle.set_device(os.environ.get("JOB_DEVICE", "cpu"))
paddle.seed(0)
BATCHES = [(paddle.randint(12, shape=[8]), paddle.randint(12, shape=[8])) for _ in range(5)]


def layers():
    paddle.seed(1)
    return [nn.Embedding(12, 8), nn.Linear(8, 16), nn.Tanh(), nn.Linear(16, 8), nn.Linear(8, 12)]


def adam(model):
    clip = nn.ClipGradByGlobalNorm(0.1)
    return paddle.optimizer.Adam(0.05, epsilon=1e-2, parameters=model.parameters(), grad_clip=clip)


def share(x, group):
    return x.split(group.nranks)[group.rank]


def mean(value, group):
    dist.all_reduce(total := value.detach().clone(), dist.ReduceOp.AVG, group)
    return total.item()


def train(model, optimizer, group=None, loss_of=F.cross_entropy, parts=1):
    losses = []
    for batch in BATCHES:
        total = 0
        for x, y in zip(
            *((share(v, group) if group else v).split(parts) for v in batch), strict=True
        ):
            (loss := loss_of(model(x), y).mean() / parts).backward()
            total += loss
        optimizer.step()
        optimizer.clear_grad()
        losses.append(mean(total, group) if group else total.item())
    return losses


serial = nn.Sequential(*layers())
EXPECTED = train(serial, adam(serial))
world = dist.init_parallel_env()


def check(losses, expected=EXPECTED):
    np.testing.assert_allclose(losses, expected, atol=1e-5, rtol=0)


def init(**degrees):
    strategy = fleet.DistributedStrategy()
    strategy.hybrid_configs = degrees
    micro = 8 // (size // np.prod(list(degrees.values()))) // 4
    strategy.pipeline_configs = {"accumulate_steps": 4, "micro_batch_size": micro}
    return fleet.init(is_collective=True, strategy=strategy).get_hybrid_communicate_group()


def data():
    model = nn.Sequential(*layers())
    model.unused = model.create_parameter([2])
    model[1].weight.set_value(model[1].weight + rank)  # The first rank's must win.
    model = paddle.DataParallel(model, comm_buffer_size=1e-4, last_comm_buffer_size=1e-4)
    check(train(model, adam(model), world))
    assert model._layers.unused.grad is None
    with model.no_sync():
        (model(BATCHES[0][0]).sum() * rank).backward()
    held = model._layers[4].bias.grad
    assert bool(held.any()) == bool(rank)
    model(BATCHES[0][0]).sum().backward()
    check(held, len(BATCHES[0][0]) * (1 + (size - 1) / 2))


def batch_norm():
    paddle.seed(2)
    x, weights = paddle.randn([8, 3, 2, 2]) * 3 + 5, paddle.randn([8, 3, 2, 2])
    whole, joint, part = nn.BatchNorm2D(3), nn.SyncBatchNorm(3), share(x, world)
    x.stop_gradient = part.stop_gradient = False
    ((expected := whole(x)) * weights).sum().backward()
    ((found := joint(part)) * share(weights, world)).sum().backward()
    check(found, share(expected, world))
    check(part.grad, share(x.grad, world))
    check(joint._variance, whole._variance)


def split_model(hcg, *parts):
    model, group = nn.Sequential(*parts), hcg.get_model_parallel_group()
    for own, whole in zip(model.parameters(), nn.Sequential(*layers()).parameters(), strict=True):
        own.set_value(
            whole.split(group.nranks, own.split_axis)[group.rank] if own.is_distributed else whole
        )
    return fleet.distributed_model(model)


def tensor():
    hcg = init(mp_degree=2)
    model = split_model(
        hcg,
        split.VocabParallelEmbedding(12, 8),
        split.ColumnParallelLinear(8, 16, has_bias=True, gather_output=False),
        nn.Tanh(),
        split.RowParallelLinear(16, 8, input_is_parallel=True),
        split.ColumnParallelLinear(8, 12, has_bias=True, gather_output=False),
    )
    optimizer = fleet.distributed_optimizer(adam(model))
    check(train(model, optimizer, hcg.get_data_parallel_group(), split.ParallelCrossEntropy()))
    dist.save_state_dict(model.state_dict(), "split")
    dist.load_state_dict((whole := nn.Sequential(*layers())).state_dict(), "split")
    check(whole[3].weight, serial[3].weight)
    check(dist.checkpoint.merged_state_dict(model.state_dict())["1.weight"], serial[1].weight)


class Calls(nn.Layer):
    def __init__(self, function):
        super().__init__()
        self.forward = function


def sequence_parts():
    hcg = init(mp_degree=2)
    model = split_model(
        hcg,
        nn.Embedding(12, 8),
        Calls(sequence.ScatterOp.apply),
        sequence.ColumnSequenceParallelLinear(8, 16, has_bias=True, gather_output=False),
        nn.Tanh(),
        sequence.RowSequenceParallelLinear(16, 8, input_is_parallel=True),
        Calls(sequence.GatherOp.apply),
        nn.Linear(8, 12),
    )
    sequence.register_sequence_parallel_allreduce_hooks(model, 1, False)
    check(train(model, fleet.distributed_optimizer(adam(model)), hcg.get_data_parallel_group()))


def pipeline():
    for stages, interval in ((size, 0), (2, 2)):
        replicas = init(pp_degree=stages).get_data_parallel_group()
        model = split.PipelineLayer(
            layers(), stages, None, F.cross_entropy, recompute_interval=interval
        )
        model = fleet.distributed_model(model)
        optimizer = fleet.distributed_optimizer(adam(model))
        batches = [[share(x, replicas) for x in batch] for batch in BATCHES]
        first = mean(model.eval_batch(batches[0], compute_loss=True), replicas)
        check([mean(model.train_batch(batch, optimizer), replicas) for batch in batches])
        check(first, EXPECTED[0])


def tied():
    def output(layer, x):
        return x @ layer.weight.T

    embedding, *middle, _ = layers()
    attr = paddle.ParamAttr(initializer=nn.initializer.Assign(embedding.weight.numpy()))
    whole = nn.Sequential(embedding, *middle, Calls(lambda x: output(embedding, x)))
    expected = train(whole, adam(whole))
    init(pp_degree=size)
    ends = [
        split.SharedLayerDesc("e", nn.Embedding, f, "weight", 12, 8, weight_attr=attr)
        for f in (None, output)
    ]
    model = split.PipelineLayer([ends[0], *layers()[1:4], ends[1]], size, loss_fn=F.cross_entropy)
    model = fleet.distributed_model(model)
    optimizer = fleet.distributed_optimizer(adam(model))
    check([model.train_batch(batch, optimizer).item() for batch in BATCHES], expected)


def sharded():
    for level in ("os", "os_g", "p_g_os"):
        model = nn.Sequential(*layers())
        model, optimizer, _ = group_sharded_parallel(model, adam(model), level, segment_size=10)
        check(train(model, optimizer, world, parts=2))
        save_group_sharded_model(model, level, optimizer)
        check(paddle.load(f"{level}/model.pdmodel")["3.weight"], serial[3].weight)
        model.set_state_dict(nn.Sequential(*layers()).state_dict())
        check(F.cross_entropy(model(BATCHES[0][0]), BATCHES[0][1]), EXPECTED[0])
    hcg = init(sharding_degree=size)
    model = fleet.distributed_model(nn.Sequential(*layers()))
    check(train(model, fleet.distributed_optimizer(adam(model)), hcg.get_sharding_parallel_group()))


def memory():
    def held(shards):
        start = paddle._C.memory_stats()["allocated"]
        model = nn.Sequential(*[nn.Linear(512, 512) for _ in range(8)])
        optimizer = adam(model)
        if shards:
            model, optimizer, _ = group_sharded_parallel(model, optimizer, "p_g_os", segment_size=0)
        for _ in range(2):
            loss = model(paddle.ones([1, 512])).sum()
            peak = paddle._C.memory_stats()["allocated"] - start
            loss.backward()
            optimizer.step()
        return peak

    assert held(True) < 1.1 * held(False) / size


def auto():
    mesh = dist.ProcessMesh(np.arange(size).reshape(-1, 2), ["dp", "mp"])
    cuts = {"0": dist.Shard(1), "1": dist.Shard(1), "3": dist.Shard(0)}

    def cut(name, layer, mesh):
        if name in cuts:
            layer.weight = dist.shard_tensor(layer.weight, mesh, [dist.Replicate(), cuts[name]])

    for stage in (None, dist.ShardingStage1("dp"), dist.ShardingStage3("dp")):
        model = dist.shard_layer(nn.Sequential(*layers()), mesh, cut)
        assert model[1].weight._local_shape == [8, 8] and model[1].weight.shape == [8, 16]
        loader = dist.shard_dataloader(BATCHES, mesh, shard_dims="dp")
        step = dist.to_static(
            model, loader, F.cross_entropy, dist.shard_optimizer(adam(model), stage)
        )
        check([step(*batch) for batch in loader()])
        check(model[3].weight.numpy(), serial[3].weight)
    dist.save_state_dict(step.state_dict(), "auto")
    dist.load_state_dict((whole := nn.Sequential(*layers())).state_dict(), "auto")
    check(whole[1].weight, serial[1].weight)


def placements():
    mesh, ends = dist.ProcessMesh(np.arange(size).reshape(-1, 2)), dist.ProcessMesh([size - 1, 0])
    kinds = dist.Replicate(), dist.Shard(0), dist.Shard(1), dist.Partial()
    layouts = [(mesh, [a, b]) for a in kinds for b in kinds] + [(ends, [dist.Shard(0)])]
    paddle.seed(3)
    whole, w = paddle.randn([4, 8]), paddle.randn([8, 4])
    whole.stop_gradient = False

    def function(x):
        y = F.layer_norm(F.softmax(x.reshape([2, 2, 8]), 0).transpose([1, 0, 2]), 8)
        y += x[:2].cumsum(1)
        return (y @ w).mean(1).square().sum() + (x.T @ x).sum() / 9

    function(whole).backward()
    for source, target in zip(layouts * 3, layouts[1:] * 4, strict=False):
        x = dist.shard_tensor(whole, *source)
        check((moved := dist.reshard(x, *target)).numpy(), whole)
        assert moved.placements == target[1]
        (result := function(moved)).backward()
        check(result.item(), function(whole).item())
        check(x.grad.numpy(), whole.grad)
    terms = dist.shard_tensor(whole, mesh, [dist.Replicate(), dist.Shard(1)]) @ w
    assert terms.placements[1].is_partial()


def fit():
    def fitted(count):
        model = paddle.Model(network := nn.Sequential(*layers()))
        model.prepare(adam(network), nn.CrossEntropyLoss())
        dataset = paddle.io.TensorDataset([paddle.concat(x) for x in zip(*BATCHES, strict=True)])
        model.fit(dataset, dataset, count, shuffle=False, save_dir="fitted", verbose=0)

    fitted(8 // size)
    check(paddle.load("fitted/final.pdparams")["3.weight"], serial[3].weight)


def static():
    init(mp_degree=1)
    paddle.enable_static()
    x, y = (paddle.static.data(name, [None], "int64") for name in "xy")
    loss = F.cross_entropy((model := nn.Sequential(*layers()))(x), y)
    fleet.distributed_optimizer(adam(model)).minimize(loss)
    (executor := paddle.static.Executor()).run(paddle.static.default_startup_program())
    paddle.disable_static()
    model.set_state_dict(nn.Sequential(*layers()).state_dict())
    feeds = [{"x": share(a, world), "y": share(b, world)} for a, b in BATCHES]
    program = paddle.static.default_main_program()
    check([mean(paddle.to_tensor(executor.run(program, feed, [loss])[0]), world) for feed in feeds])


for name in sys.argv[1:]:
    globals()[name]()
