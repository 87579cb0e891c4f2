"""Measures between pairs of vectors."""

from typing import Any

import torch

from bench.peers.nests.trial import Trial, unwritten, whole_numbers


def cosine(pairs: int, length: int) -> Trial:
    a, b = torch.randn(pairs, length), torch.randn(pairs, length)

    def by_products() -> Any:
        return torch.einsum("ij,ij->i", a, b) / (a.norm(dim=1) * b.norm(dim=1))

    return Trial([a, b], [unwritten(pairs)], [lambda: torch.cosine_similarity(a, b), by_products])


def distances(m: int, n: int, dimensions: int) -> Trial:
    a, b = torch.randn(m, dimensions), torch.randn(n, dimensions)
    return Trial([m, n, dimensions, a, b], [unwritten(m, n)], [lambda: torch.cdist(a, b)])


def nearest_centre(count: int, clusters: int, dimensions: int) -> Trial:
    points, centres = whole_numbers(20, count, dimensions), whole_numbers(20, clusters, dimensions)
    scores = torch.empty(count, clusters)

    def by_product() -> Any:
        """A point's own length is the same for every centre, so it is left out."""
        torch.addmm(centres.square().sum(1), points, centres.T, alpha=-2, out=scores)
        return scores.min(1).indices

    return Trial([points, centres], [torch.full((count,), -1)], [by_product])


def nbody(count: int) -> Trial:
    position, mass, softening = torch.rand(count, 3) - 0.5, torch.rand(count, 1), 0.01
    pull = torch.empty(count, count)

    def by_products() -> Any:
        """Two matrix products spare PyTorch an array of all the offsets."""
        squares, ones = position.square().sum(1, keepdim=True), torch.ones_like(mass)
        left = torch.cat([-2 * position, squares + softening, ones], 1)
        torch.mm(left, torch.cat([position, ones, squares], 1).T, out=pull)
        sums = pull.rsqrt_().pow_(3) @ torch.cat([mass * position, mass], 1)
        return sums[:, :3] - position * sums[:, 3:]

    return Trial([position, mass[:, 0], softening], [unwritten(count, 3)], [by_products])
