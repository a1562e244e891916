"""Pichora-Fuller and Dupuis, "Toronto emotional speech set" (2010)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from paddle._errors import require
from paddle.audio.datasets.dataset import AudioClassificationDataset, fetch


class TESS(AudioClassificationDataset):
    """2,800 spoken phrases, each in one of seven emotions.

    Args:
        mode: "train" for all other folds, anything else ("dev") for the fold `split`.
        n_folds: How many folds the files are dealt into, in the order of their paths.
        split: The fold that is held out, from 1 to `n_folds`.
        feat_type: "raw", "spectrogram", "melspectrogram", "logmelspectrogram" or "mfcc".
        archive: The "url" and "md5" of another copy of the archive.
        **kwargs: For the feature layer.

    Examples:
        >>> waveform, label = paddle.audio.datasets.TESS("dev")[0]  # doctest: +SKIP
    """

    archive: Mapping[str, str] = {
        "url": "https://bj.bcebos.com/paddleaudio/datasets/TESS_Toronto_emotional_speech_set.zip",
        "md5": "1465311b24d1de704c4c63e4ccc470c7",
    }
    label_list: Sequence[str] = ["angry", "disgust", "fear", "happy", "neutral", "ps", "sad"]
    audio_path = "TESS_Toronto_emotional_speech_set"

    def __init__(
        self,
        mode: str = "train",
        n_folds: int = 5,
        split: int = 1,
        feat_type: str = "raw",
        archive: Mapping[str, str] | None = None,
        **kwargs: Any,
    ) -> None:
        require(
            isinstance(n_folds, int) and split in range(1, n_folds + 1),
            f"split must be from 1 to the integer n_folds, but they are {split!r} and {n_folds!r}.",
        )
        self.archive = archive or self.archive
        (directory,) = fetch(self.archive, self.audio_path)
        paths = [
            path
            for number, path in enumerate(sorted(directory.rglob("[!.]*.wav")))
            if (number % n_folds + 1 != split) == (mode == "train")
        ]
        # A name reads speaker_word_emotion.
        labels = [self.label_list.index(path.stem.rpartition("_")[2]) for path in paths]
        super().__init__(list(map(str, paths)), labels, feat_type, **kwargs)
