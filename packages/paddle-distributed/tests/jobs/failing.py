"""Counts to 4 with a checkpoint for each step; the first time, rank 1 fails at step 2."""

import os
import signal
import sys
import time
from pathlib import Path

import paddle
import paddle.distributed as dist

state, is_first_time = {"count": paddle.zeros([], "int64")}, not Path("saved/0.metadata").exists()
with open("pids", "a") as file:
    print(os.getpid(), os.getppid(), file=file)
dist.barrier()
if not is_first_time:
    dist.load_state_dict(state, "saved")
    print("resumed at", state["count"].item())
while state["count"] < 4:
    if is_first_time and state["count"] == 2 and dist.get_rank() == 1:
        if sys.argv[1] == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if sys.argv[1] == "stall":
            time.sleep(1000)
        raise ValueError("an accident")
    state["count"] += 1
    dist.save_state_dict(state, "saved")
