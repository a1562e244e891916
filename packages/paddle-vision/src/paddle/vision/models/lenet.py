"""LeNet (LeCun et al., 1998)."""

from __future__ import annotations

from paddle import Tensor, nn

__all__ = ["LeNet"]


class LeNet(nn.Layer):
    """A small classifier of grey images that are 28 pixels square.

    Args:
        num_classes: The number of scores; 0 or less leaves the classifier out.

    Examples:
        >>> list(paddle.vision.models.LeNet()(paddle.zeros([2, 1, 28, 28])).shape)
        [2, 10]
    """

    def __init__(self, num_classes: int = 10) -> None:
        super().__init__()
        self.num_classes = num_classes
        self.features = nn.Sequential(
            nn.Conv2D(1, 6, 3, padding=1),
            nn.ReLU(),
            nn.MaxPool2D(2, 2),
            nn.Conv2D(6, 16, 5),
            nn.ReLU(),
            nn.MaxPool2D(2, 2),
        )
        if num_classes > 0:
            self.fc = nn.Sequential(
                nn.Linear(400, 120), nn.Linear(120, 84), nn.Linear(84, num_classes)
            )

    def forward(self, inputs: Tensor) -> Tensor:
        x: Tensor = self.features(inputs)
        if self.num_classes > 0:
            x = self.fc(x.flatten(1))
        return x
