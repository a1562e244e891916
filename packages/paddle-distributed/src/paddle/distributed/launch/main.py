"""The command line of `python -m paddle.distributed.launch`."""

from __future__ import annotations

import argparse
import json
import os
import socket
import sys
import time

from paddle.distributed.launch.job import Job, program, start

_MEETING_SECONDS = 600


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m paddle.distributed.launch",
        description="Run a script in several processes. On several hosts, run this on each.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--nproc_per_node", type=int, help="the processes on each host (default: 1)")
    add("--devices", "--gpus", "--selected_gpus", help="the GPUs, as 0,1: one process for each")
    add("--log_dir", default="log", help="gets workerlog.RANK for each rank")
    add("--max_restart", type=int, default=0, help="start a failed job again this often")
    add("--nnodes", type=int, help="the number of hosts")
    add("--master", metavar="HOST:PORT", help="where the first host waits for the others")
    add("--rank", type=int, help="the number of this host")
    add("--ips", help="the addresses of all hosts, instead of the three options above")
    add("--start_port", type=int, default=6070, help="the master's port, with --ips")
    add("--job_id", default="default", help="hosts with another are turned away")
    add("--server_num", type=int, default=0, help="the parameter servers, on one host")
    add("--trainer_num", "--worker_num", type=int, default=1, help="the workers beside them")
    add("script")
    add("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    if options.server_num:
        if (
            options.ips
            or (options.nnodes or 1) > 1
            or min(options.server_num, options.trainer_num) < 1
        ):
            parser.error("--server_num and --trainer_num must be positive, and are for one host")
        options.nproc_per_node = options.server_num + options.trainer_num
        os.environ["PADDLE_PSERVER_NUMS"] = str(options.server_num)
    options.nproc_per_node = options.nproc_per_node or len((options.devices or "0").split(","))
    if options.ips:
        addresses = options.ips.split(",")
        options.nnodes, options.master = len(addresses), f"{addresses[0]}:{options.start_port}"
        options.rank = next((i for i, each in enumerate(addresses) if _is_local(each)), None)
    if options.nproc_per_node < 1:
        parser.error(f"--nproc_per_node must be positive, but is {options.nproc_per_node}")
    if (options.nnodes or 1) > 1 and not (options.master and options.rank in range(options.nnodes)):
        parser.error("several hosts need --master and a --rank below --nnodes, or --ips")
    return options


def _is_local(address: str) -> bool:
    with socket.socket() as probe:
        try:
            probe.bind((address, 0))
        except OSError:
            return False
    return True


def _lead(options: argparse.Namespace, master: tuple[str, int]) -> Job:
    """Wait for the other hosts, and tell each how to join MPI's launcher."""
    others: dict[int, socket.socket] = {}
    with socket.create_server(master) as server:
        server.settimeout(_MEETING_SECONDS)
        while len(others) < options.nnodes - 1:
            connection = server.accept()[0]
            connection.settimeout(10)
            job_id, _, number = connection.makefile().readline(200).strip().rpartition(" ")
            if job_id == options.job_id and number in map(str, range(1, options.nnodes)):
                others[int(number)] = connection

    def start_proxy(number: int, arguments: list[str]) -> None:
        if number:
            with others[number] as connection:
                connection.sendall(json.dumps(arguments).encode())
        else:
            start([program("hydra_pmi_proxy"), *arguments])

    hosts = [master[0], *(others[number].getpeername()[0] for number in sorted(others))]
    command = [options.script, *options.arguments]
    return Job(
        command,
        options.nproc_per_node,
        options.log_dir,
        hosts,
        start_proxy,
        devices=options.devices,
    )


def _follow(options: argparse.Namespace, master: tuple[str, int]) -> None:
    deadline = time.monotonic() + _MEETING_SECONDS
    while True:
        try:
            connection = socket.create_connection(master)
            break
        except ConnectionError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)
    with connection:
        connection.sendall(f"{options.job_id} {options.rank}\n".encode())
        arguments = json.loads(connection.makefile().read() or "null")
    if arguments is None or start([program("hydra_pmi_proxy"), *arguments]).wait():
        raise ChildProcessError("the job has failed; the first host says why")


def _run(options: argparse.Namespace) -> None:
    if (options.nnodes or 1) == 1:
        command = [options.script, *options.arguments]
        Job(command, options.nproc_per_node, options.log_dir, devices=options.devices).join()
        return
    host, _, port = options.master.rpartition(":")
    if options.rank:
        _follow(options, (host, int(port)))
    else:
        _lead(options, (host, int(port))).join()


def launch() -> None:
    """Run the script on the command line in several processes. `--help` lists the options."""
    options = _options()
    for restarts_left in reversed(range(options.max_restart + 1)):
        try:
            return _run(options)
        except OSError as error:
            print(f"launch: {error}", file=sys.stderr)
            if not restarts_left:
                sys.exit(1)
        except KeyboardInterrupt:
            sys.exit(130)
    return None
