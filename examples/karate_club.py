"""Predict how a karate club split in two, from its friendships and the sides of two members.

The model is the graph convolutional network of Kipf and Welling (2017). Needs `networkx`, which
ships the data of Zachary (1977).
"""

from __future__ import annotations

from typing import NamedTuple

import networkx  # type: ignore[import-untyped]

import paddle
from paddle import geometric, nn

INSTRUCTOR, PRESIDENT = 0, 33
STEPS = 100


class Graph(NamedTuple):
    sources: paddle.Tensor
    targets: paddle.Tensor
    weights: paddle.Tensor


class GraphConvolution(nn.Layer):
    """Projects each node's features, and replaces them by a weighted sum over its neighbours."""

    def __init__(self, in_features: int, out_features: int) -> None:
        super().__init__()
        self.project = nn.Linear(in_features, out_features)

    def forward(self, x: paddle.Tensor, graph: Graph) -> paddle.Tensor:
        sources, targets, weights = graph
        return geometric.send_ue_recv(self.project(x), weights, sources, targets, "mul")


class Network(nn.Layer):
    def __init__(self, members: int, width: int = 16) -> None:
        super().__init__()
        self.first, self.second = GraphConvolution(members, width), GraphConvolution(width, 2)

    def forward(self, x: paddle.Tensor, graph: Graph) -> paddle.Tensor:
        scores: paddle.Tensor = self.second(paddle.tanh(self.first(x, graph)), graph)
        return scores


def load_club() -> tuple[Graph, paddle.Tensor]:
    """The friendships, in both directions and with a loop at each member, and who joined whom."""
    club = networkx.karate_club_graph()
    edges = [*club.to_directed().edges, *((member, member) for member in club)]
    sources, targets = paddle.to_tensor(edges).unbind(1)
    scales = geometric.send_u_recv(paddle.ones([len(club), 1]), sources, targets).rsqrt()
    weights = geometric.send_uv(scales, scales, sources, targets, "mul")
    sides = [int(side == "Officer") for _, side in club.nodes(data="club")]
    return Graph(sources, targets, weights), paddle.to_tensor(sides)


def main() -> None:
    paddle.seed(1)
    graph, sides = load_club()
    features, known = paddle.eye(len(sides)), [INSTRUCTOR, PRESIDENT]
    network = Network(len(sides))
    optimizer = paddle.optimizer.Adam(0.01, parameters=network.parameters(), weight_decay=0.005)
    for _ in range(STEPS):
        nn.functional.cross_entropy(network(features, graph)[known], sides[known]).backward()
        optimizer.step()
        optimizer.clear_grad()

    is_right = (network(features, graph).argmax(1) == sides).tolist()
    unseen = [right for member, right in enumerate(is_right) if member not in known]
    print(f"Predicted the side of {sum(unseen)} of the {len(unseen)} other members")


if __name__ == "__main__":
    main()
