"""Convolutions and stencils."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch

from bench.peers.nests.trial import Trial, unwritten

functional = torch.nn.functional


def _by_shifts(x: Any, weight: Any) -> Callable[[], Any]:
    """A sum of shifted views, which can beat PyTorch's convolution when there is one channel."""
    out = torch.empty([n - taps + 1 for n, taps in zip(x.shape, weight.shape, strict=True)])
    terms = [
        (x[tuple(slice(k, k + n) for k, n in zip(shift, out.shape, strict=True))], float(factor))
        for shift, factor in np.ndenumerate(weight.cpu().numpy())
    ]

    def run() -> Any:
        out.zero_()
        for view, factor in terms:
            out.add_(view, alpha=factor)
        return out

    return run


def conv1d(length: int, taps: int) -> Trial:
    x, weight = torch.randn(length), torch.randn(taps)
    peers = [lambda: functional.conv1d(x[None], weight[None, None]), _by_shifts(x, weight)]
    return Trial([x, weight], [unwritten(length - taps + 1)], peers)


def conv2d(rows: int, columns: int, taps: int) -> Trial:
    x, weight = torch.randn(rows, columns), torch.randn(taps, taps)
    peers = [lambda: functional.conv2d(x[None], weight[None, None]), _by_shifts(x, weight)]
    return Trial([x, weight], [unwritten(rows - taps + 1, columns - taps + 1)], peers)


def conv_layer(batch: int, side: int, channels: int, filters: int) -> Trial:
    x, weight = torch.randn(batch, channels, side, side), torch.randn(filters, channels, 3, 3)
    bias = torch.randn(filters)
    peers = [lambda: functional.conv2d(x, weight, bias)]
    return Trial([x, weight, bias], [unwritten(batch, filters, side - 2, side - 2)], peers)


def _five_points(a: Any, centre: float, out: Any) -> Any:
    """The sum of four neighbours and `centre` times the cell, with no temporary array."""
    torch.add(a[:-2, 1:-1], a[2:, 1:-1], out=out)
    return out.add_(a[1:-1, :-2]).add_(a[1:-1, 2:]).add_(a[1:-1, 1:-1], alpha=centre)


def _cross(centre: float) -> Any:
    """The filter that makes a convolution of `_five_points`."""
    return torch.tensor([[[[0, 1, 0], [1, centre, 1], [0, 1, 0]]]], dtype=torch.float32)


def stencil(rows: int, columns: int) -> Trial:
    a, interior, weight = torch.randn(rows, columns), torch.empty(rows - 2, columns - 2), _cross(-4)
    peers = [lambda: _five_points(a, -4, interior), lambda: functional.conv2d(a[None], weight)]
    expected = functional.pad(_five_points(a, -4, interior), (1, 1, 1, 1))
    return Trial([a], [torch.zeros_like(a)], peers, [expected])


def jacobi_2d(n: int, count: int) -> Trial:
    start, weight = torch.rand(n, n), _cross(1) * 0.2

    def by_slices(source: Any, target: Any) -> None:
        _five_points(source, 1, target[1:-1, 1:-1]).mul_(0.2)

    def by_convolution(source: Any, target: Any) -> None:
        target[1:-1, 1:-1] = functional.conv2d(source[None], weight)[0]

    def run(sweep: Any, a: Any, b: Any) -> Any:
        for _ in range(count):
            sweep(a, b)
            sweep(b, a)
        return a, b

    # On the CPU the convolution is many times slower, and would only lengthen the run.
    ways = (by_slices, by_convolution) if start.is_cuda else (by_slices,)
    peers = [partial(run, way, start.clone(), start.clone()) for way in ways]
    return Trial([count], [start.clone(), start.clone()], peers)


def steps(count: int, cells: int) -> Trial:
    """Each step is one of PyTorch's kernels. On a GPU, all are replayed as one graph."""
    start = torch.rand(cells)
    a, b = start.clone(), start.clone()
    views = [(a[:-2], a[2:], b[1:-1]), (b[:-2], b[2:], a[1:-1])] * (count // 2)

    def run() -> Any:
        for left, right, out in views:
            torch.lerp(left, right, 0.5, out=out)
        return a, b

    run()
    inputs, outputs, expected = [count], [start.clone(), start.clone()], [a.clone(), b.clone()]
    if not start.is_cuda:
        return Trial(inputs, outputs, [run], expected)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        run()

    def replay() -> Any:
        graph.replay()
        return a, b  # The graph holds only their addresses, so this keeps them alive.

    return Trial(inputs, outputs, [replay], expected)
