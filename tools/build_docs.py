"""Build the manual into `build/docs/en` and `build/docs/zh`. Any warning is a failure."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LANGUAGES = {"en": "en", "zh": "zh_CN"}


def start_build(folder: str, language: str) -> subprocess.Popen[bytes]:
    sphinx = [sys.executable, "-m", "sphinx", "--quiet", "--fail-on-warning", "--conf-dir=docs"]
    options = [f"--define=language={language}", f"--doctree-dir=build/doctrees/{folder}"]
    paths = [f"docs/{folder}", f"build/docs/{folder}"]
    return subprocess.Popen([*sphinx, *options, *sys.argv[1:], *paths], cwd=ROOT)


if __name__ == "__main__":
    builds = [start_build(folder, language) for folder, language in LANGUAGES.items()]
    statuses = [build.wait() for build in builds]
    shutil.copy(ROOT / "docs/index.html", ROOT / "build/docs")
    sys.exit(any(statuses))
