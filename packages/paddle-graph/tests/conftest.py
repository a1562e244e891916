import tarfile
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """The folder of the models that upstream saved; see models/README.md."""
    folder = tmp_path_factory.mktemp("models")
    with tarfile.open(Path(__file__).parent / "models" / "upstream.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder
