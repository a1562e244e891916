"""A click-through model on parameter servers, fed from files in the slot format."""

import sys

import numpy as np

import paddle
from paddle.distributed import fleet

paddle.enable_static()
mode, resumes = sys.argv[1], len(sys.argv) > 2
fleet.init()
words = paddle.static.data("words", [None, 1], "int64", lod_level=1)
label = paddle.static.data("label", [None, 1], "float32")
entry = paddle.distributed.CountFilterEntry(2)
rows = paddle.static.nn.sparse_embedding(words, [10**12, 4], entry=entry)
logit = paddle.static.nn.fc(paddle.static.nn.sequence_pool(rows, "sum"), 1)
loss = paddle.nn.functional.binary_cross_entropy_with_logits(logit, label)
strategy = fleet.DistributedStrategy()
strategy.a_sync, strategy.a_sync_configs = mode != "sync", {"k_steps": 4 if mode == "geo" else -1}
fleet.distributed_optimizer(paddle.optimizer.Adam(0.05), strategy).minimize(loss)

if fleet.is_server():
    fleet.init_server("saved" if resumes else None)
    fleet.run_server()
    sys.exit()

rng, path = np.random.default_rng(fleet.worker_index()), f"part{fleet.worker_index()}"
with open(path, "w") as file:
    for _ in range(320):
        ids = rng.integers(0, 20, rng.integers(1, 4))
        print(len(ids), *(ids * (10**10 + 1)), 1, int((ids - 9.5).sum() > 0), file=file)
dataset = paddle.distributed.InMemoryDataset()
dataset.init(batch_size=32, use_var=[words, label], pipe_command="cat")
dataset.set_filelist([path])
dataset.load_into_memory()
dataset.global_shuffle(fleet)
assert dataset.get_memory_data_size(fleet) == 640


class Losses(list):
    var_dict = {"loss": loss}  # noqa: RUF012

    def handler(self, values):
        self.append(values["loss"])


(executor := paddle.static.Executor()).run(paddle.static.default_startup_program())
fleet.init_worker()
for _ in range(0 if resumes else 6):
    executor.train_from_dataset(dataset=dataset)
executor.infer_from_dataset(dataset=dataset, print_period=1, fetch_handler=(losses := Losses()))
assert np.mean(losses) < 0.2, losses
fleet.barrier_worker()
if fleet.is_first_worker():
    fleet.save_persistables(executor, "saved")
fleet.stop_worker()
