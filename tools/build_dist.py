"""Build each distribution's sdist, and its wheel from that sdist, into `dist/`."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DIST = ROOT / "dist"

if __name__ == "__main__":
    for pyproject in sorted(ROOT.glob("packages/*/pyproject.toml")):
        build = [sys.executable, "-m", "build", "--installer=uv", "--outdir", DIST]
        subprocess.run([*build, pyproject.parent], check=True)
    for wheel in list(DIST.glob("*-linux_*.whl")):  # Tagged for the oldest glibc that it runs on.
        subprocess.run(["auditwheel", "repair", "--wheel-dir", DIST, wheel], check=True)
        wheel.unlink()
