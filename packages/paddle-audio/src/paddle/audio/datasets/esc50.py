"""Piczak, "ESC: Dataset for Environmental Sound Classification" (2015)."""

from __future__ import annotations

import csv
from collections.abc import Mapping, Sequence
from typing import Any

from paddle._errors import require
from paddle.audio.datasets.dataset import AudioClassificationDataset, fetch

_LABELS = (
    "Dog; Rooster; Pig; Cow; Frog; Cat; Hen; Insects (flying); Sheep; Crow; "
    "Rain; Sea waves; Crackling fire; Crickets; Chirping birds; Water drops; Wind; "
    "Pouring water; Toilet flush; Thunderstorm; "
    "Crying baby; Sneezing; Clapping; Breathing; Coughing; Footsteps; Laughing; "
    "Brushing teeth; Snoring; Drinking, sipping; "
    "Door knock; Mouse click; Keyboard typing; Door, wood creaks; Can opening; "
    "Washing machine; Vacuum cleaner; Clock alarm; Clock tick; Glass breaking; "
    "Helicopter; Chainsaw; Siren; Car horn; Engine; Train; Church bells; Airplane; "
    "Fireworks; Hand saw"
)


class ESC50(AudioClassificationDataset):
    """2,000 environmental sounds of five seconds, in 50 classes and five folds.

    Args:
        mode: "train" for the four other folds, anything else ("dev") for the fold `split`.
        split: The fold that is held out, from 1 to 5.
        feat_type: "raw", "spectrogram", "melspectrogram", "logmelspectrogram" or "mfcc".
        archive: The "url" and "md5" of another copy of the archive.
        **kwargs: For the feature layer.

    Examples:
        >>> mfcc, label = paddle.audio.datasets.ESC50("dev", feat_type="mfcc")[0]  # doctest: +SKIP
    """

    archive: Mapping[str, str] = {
        "url": "https://paddleaudio.bj.bcebos.com/datasets/ESC-50-master.zip",
        "md5": "7771e4b9d86d0945acce719c7a59305a",
    }
    label_list: Sequence[str] = _LABELS.split("; ")
    meta = "ESC-50-master/meta/esc50.csv"
    audio_path = "ESC-50-master/audio"

    def __init__(
        self,
        mode: str = "train",
        split: int = 1,
        feat_type: str = "raw",
        archive: Mapping[str, str] | None = None,
        **kwargs: Any,
    ) -> None:
        require(split in range(1, 6), f"split must be from 1 to 5, but is {split!r}.")
        self.archive = archive or self.archive
        table, directory = fetch(self.archive, self.meta, self.audio_path)
        with table.open(encoding="utf-8", newline="") as lines:
            rows = [
                row
                for row in csv.DictReader(lines)
                if (int(row["fold"]) != split) == (mode == "train")
            ]
        files = [str(directory / row["filename"]) for row in rows]
        super().__init__(files, [int(row["target"]) for row in rows], feat_type, **kwargs)
