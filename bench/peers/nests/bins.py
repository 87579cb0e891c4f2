"""Sums into bins that the data choose."""

import torch

from bench.peers.nests.trial import Trial, unwritten, whole_numbers


def histogram(count: int) -> Trial:
    values = torch.randint(256, (count,), dtype=torch.uint8)
    counts = torch.full((256,), -1, dtype=torch.int32)
    return Trial([values], [counts], [lambda: torch.bincount(values, minlength=256)])


def histogram_float(count: int) -> Trial:
    values, weights = torch.randint(256, (count,), dtype=torch.uint8), whole_numbers(8, count)
    peers = [lambda: torch.bincount(values, weights, minlength=256)]
    return Trial([values, weights], [unwritten(256)], peers)


def group_sums(count: int, groups: int) -> Trial:
    group, values = torch.randint(groups, (count,), dtype=torch.int32), whole_numbers(8, count)
    peers = [
        lambda: values.new_zeros(groups).index_add_(0, group, values),
        lambda: torch.bincount(group, values, minlength=groups),
    ]
    return Trial([group, values], [unwritten(groups)], peers)
