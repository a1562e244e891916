"""What the audio classification datasets share."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from paddle import Tensor, nn
from paddle._errors import invalid_argument
from paddle.audio import features
from paddle.audio.backends.wave_backend import load
from paddle.io import Dataset
from paddle.utils import download

feat_funcs: dict[str, Callable[..., nn.Layer] | None] = {
    "raw": None,
    "melspectrogram": features.MelSpectrogram,
    "mfcc": features.MFCC,
    "logmelspectrogram": features.LogMelSpectrogram,
    "spectrogram": features.Spectrogram,
}


def fetch(archive: Mapping[str, str], *members: str) -> list[Path]:
    """Where the archive's members lie, after downloading and unpacking it if one is missing."""
    paths = [Path(download.DATA_HOME, member) for member in members]
    if not all(path.exists() for path in paths):
        download.get_path_from_url(archive["url"], download.DATA_HOME, archive.get("md5"))
    for path, member in zip(paths, members, strict=True):
        if not path.exists():
            raise FileNotFoundError(f"the archive {archive['url']} holds no {member}.")
    return paths


class AudioClassificationDataset(Dataset[tuple[Tensor, int]]):
    """Audio files with their labels. An item is a waveform or its features, and the label.

    Args:
        files: The paths.
        labels: A class for each.
        feat_type: "raw", "spectrogram", "melspectrogram", "logmelspectrogram" or "mfcc".
        sample_rate: Follows the file last read, whose own rate the features use.
        **kwargs: For the feature layer.
    """

    def __init__(
        self,
        files: list[str],
        labels: list[int],
        feat_type: str = "raw",
        sample_rate: int | None = None,
        **kwargs: Any,
    ) -> None:
        if feat_type not in feat_funcs:
            raise RuntimeError(f"feat_type must be one of {list(feat_funcs)}, not {feat_type!r}.")
        if len(files) != len(labels):
            raise invalid_argument(f"there are {len(files)} files, but {len(labels)} labels.")
        self.files, self.labels = files, labels
        self.feat_type, self.feat_config, self.sample_rate = feat_type, kwargs, sample_rate
        self._extractors: dict[int, nn.Layer] = {}

    def __len__(self) -> int:
        return len(self.files)

    def __getitem__(self, index: int) -> tuple[Tensor, int]:
        clip, rate = load(self.files[index])
        clip, self.sample_rate = clip.squeeze(0), rate
        if make := feat_funcs[self.feat_type]:
            if rate not in self._extractors:
                rates = {} if make is features.Spectrogram else {"sr": rate}
                self._extractors[rate] = make(**rates, **self.feat_config)
            clip = self._extractors[rate](clip)
        return clip, self.labels[index]
