"""Jobs of real processes. The scripts in `jobs` hold the assertions on values."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from paddle.distributed.launch.job import program

JOBS = Path(__file__).with_name("jobs")
WAYS = ["data batch_norm fit static", "tensor sequence_parts pipeline tied", "sharded memory"]


def test_collectives(launch, tmp_path):
    launch("--nproc_per_node 3", "collectives.py")
    assert sorted(os.listdir(tmp_path / "log")) == [f"workerlog.{rank}" for rank in range(3)]


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("ways", [*WAYS, "auto placements"])
def test_parallel_training_gives_the_serial_losses(launch, ways, count):
    launch(f"--nproc_per_node {count}", "training.py", *ways.split())


@pytest.mark.parametrize("mode", ["sync", "async", "geo"])
def test_parameter_servers(launch, mode):
    launch("--server_num 2 --trainer_num 2", "clicks.py", mode)
    if mode == "sync":
        launch("--server_num 1 --trainer_num 2", "clicks.py", mode, "resume")


def test_plain_mpiexec(tmp_path):
    command = [program("mpiexec"), "-n", "2", sys.executable, JOBS / "training.py", "data"]
    assert subprocess.run(command, cwd=tmp_path, timeout=100).returncode == 0


def test_spawn():
    output = subprocess.check_output([sys.executable, JOBS / "spawning.py"], text=True, timeout=100)
    assert sorted(output.splitlines()) == ["rank 0 has 42", "rank 1 has 42"]


def is_running(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ("raise", "rank 1 exited with 1"),
        ("kill", "rank 1 was killed by SIGKILL"),
        ("stall", "some rank has not made the matching call"),
    ],
)
def test_a_failure_ends_the_job_and_a_restart_resumes(launch, tmp_path, how, message):
    timeout = "5" if how == "stall" else "60"
    options = "--nproc_per_node 2 --max_restart 1"
    output = launch(options, "failing.py", how, PADDLE_DISTRIBUTED_TIMEOUT=timeout)
    assert message in output
    assert "resumed at 2" in output
    assert not any(map(is_running, (tmp_path / "pids").read_text().split()))


TWO_HOSTS = """
set -e
ip link set lo up
unshare --net sleep 100 & other=$!
trap 'kill $other' EXIT
while [ "$(readlink /proc/$other/ns/net)" = "$(readlink /proc/$$/ns/net)" ]; do sleep 0.1; done
ip link add one type veth peer name two netns $other
ip addr add 10.9.0.1/24 dev one && ip link set one up
nsenter -t $other -n sh -c 'ip link set lo up; ip addr add 10.9.0.2/24 dev two; ip link set two up'
[ $# = 0 ] && exit
nsenter -t $other -n "$@" & second=$!
"$@"
wait $second
"""


def test_two_hosts(tmp_path):
    hosts = ["unshare", "--user", "--map-root-user", "--net", "sh", "-c", TWO_HOSTS, "sh"]
    if (trial := subprocess.run(["env", *hosts], capture_output=True, text=True)).returncode:
        pytest.skip(f"network namespaces cannot be made here: {trial.stderr}")
    launcher = [sys.executable, "-m", "paddle.distributed.launch", "--ips", "10.9.0.1,10.9.0.2"]
    command = [*hosts, *launcher, JOBS / "training.py", "data"]
    assert subprocess.run(command, cwd=tmp_path, timeout=100).returncode == 0
    assert sorted(os.listdir(tmp_path / "log")) == ["workerlog.0", "workerlog.1"]
