"""The linear algebra whose loops have the shapes of PolyBench's."""

import torch

from bench.peers.nests.trial import Trial, unwritten

ALPHA, BETA = 1.5, 0.5  # With a beta under 1, repeated updates stay finite.


def gemm(rows: int, depth: int, columns: int) -> Trial:
    a, b, c = torch.randn(rows, depth), torch.randn(depth, columns), torch.randn(rows, columns)
    return Trial([ALPHA, BETA, a, b], [c.clone()], [lambda: c.addmm_(a, b, alpha=ALPHA, beta=BETA)])


def atax(rows: int, columns: int) -> Trial:
    a, x = torch.randn(rows, columns), torch.randn(columns)
    return Trial([a, x], [unwritten(columns)], [lambda: (a @ x) @ a])


def bicg(rows: int, columns: int) -> Trial:
    a, p, r = torch.randn(rows, columns), torch.randn(columns), torch.randn(rows)
    return Trial([a, p, r], [unwritten(rows), unwritten(columns)], [lambda: (a @ p, r @ a)])


def mvt(n: int) -> Trial:
    a, (u, v, x, y) = torch.randn(n, n), (torch.randn(n) for _ in range(4))
    return Trial([a, u, v], [x.clone(), y.clone()], [lambda: (x.addmv_(a, u), y.addmv_(a.T, v))])


def gesummv(n: int) -> Trial:
    a, b, x = torch.randn(n, n), torch.randn(n, n), torch.randn(n)
    peers = [lambda: (b @ x).addmv_(a, x, alpha=ALPHA, beta=BETA)]
    return Trial([ALPHA, BETA, a, b, x, unwritten(n)], [unwritten(n)], peers)


def syrk(n: int, depth: int) -> Trial:
    a, c = torch.randn(n, depth), torch.randn(n, n)
    expected = c.addmm(a, a.T, alpha=ALPHA, beta=BETA).tril() + c.triu(1)
    peers = [lambda: c.addmm_(a, a.T, alpha=ALPHA, beta=BETA)]
    return Trial([ALPHA, BETA, a], [c.clone()], peers, [expected])


def covariance(rows: int, columns: int) -> Trial:
    x = torch.randn(rows, columns) + 1
    inputs = [x, unwritten(columns), unwritten(rows, columns)]
    return Trial(inputs, [unwritten(columns, columns)], [lambda: torch.cov(x.T)])


def doitgen(planes: int, rows: int, length: int) -> Trial:
    """The basis is a reflection, so that repeated products neither grow nor vanish."""
    normal = torch.nn.functional.normalize(torch.randn(length), dim=0)
    basis = (torch.eye(length) - 2 * normal.outer(normal)).roll(1, 0)  # Rolled out of symmetry.
    a, out = torch.randn(planes, rows, length), torch.empty(planes, rows, length)
    return Trial([basis], [a.clone()], [lambda: torch.matmul(a, basis, out=out)])
