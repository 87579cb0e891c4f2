"""Reductions along rows and columns, and the normalisations that are made of them."""

import torch

from bench.peers.nests.trial import Trial, unwritten, whole_numbers

functional = torch.nn.functional


def softmax(rows: int, columns: int) -> Trial:
    x, y = torch.randn(rows, columns), torch.empty(rows, columns)
    return Trial([x], [unwritten(rows, columns)], [lambda: torch.softmax(x, 1, out=y)])


def layer_norm(rows: int, columns: int) -> Trial:
    x, weight, bias = torch.randn(rows, columns) + 1, torch.randn(columns), torch.randn(columns)
    peers = [lambda: functional.layer_norm(x, (columns,), weight, bias)]
    return Trial([x, weight, bias], [unwritten(rows, columns)], peers)


def rms_norm(rows: int, columns: int) -> Trial:
    x, weight = torch.randn(rows, columns), torch.randn(columns)
    peers = [lambda: functional.rms_norm(x, (columns,), weight, 1e-5)]
    return Trial([x, weight], [unwritten(rows, columns)], peers)


def batch_norm(rows: int, columns: int) -> Trial:
    x = torch.randn(rows, columns) + 1
    peers = [lambda: functional.batch_norm(x, None, None, training=True)]
    return Trial([x], [unwritten(rows, columns)], peers)


def column_sums(rows: int, columns: int) -> Trial:
    x = whole_numbers(8, rows, columns)
    return Trial([x], [unwritten(columns)], [lambda: x.sum(0)])


def argmax(rows: int, columns: int) -> Trial:
    x = whole_numbers(columns, rows, columns)
    peers = [lambda: x.argmax(1), lambda: x.max(1).indices]
    return Trial([x], [torch.full((rows,), -1)], peers)
