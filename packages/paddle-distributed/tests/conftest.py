import os
import subprocess
import sys
from pathlib import Path

import pytest

JOBS = Path(__file__).with_name("jobs")


@pytest.fixture
def launch(tmp_path):
    """Runs `jobs/SCRIPT ARGUMENTS` under the launcher, and checks its exit status."""

    def run(options, script, *arguments, status=0, **environment):
        command = [sys.executable, "-m", "paddle.distributed.launch", *options.split()]
        done = subprocess.run(
            [*command, JOBS / script, *arguments],
            cwd=tmp_path,
            env=os.environ | {"PADDLE_DISTRIBUTED_TIMEOUT": "60"} | environment,
            capture_output=True,
            text=True,
            timeout=110,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run
