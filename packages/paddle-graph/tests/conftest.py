import tarfile
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """The folder of the models that upstream saved; see models/README.md."""
    folder = tmp_path_factory.mktemp("models")
    with tarfile.open(Path(__file__).parent / "models" / "upstream.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Absent before 3.11.4.
        archive.extractall(folder)
    return folder
