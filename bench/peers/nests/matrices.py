"""Products of matrices and vectors, and the transpose."""

import numpy as np
import torch

from bench.peers.nests.trial import Trial, unwritten


def matvec(rows: int, columns: int) -> Trial:
    a, x = torch.randn(rows, columns), torch.randn(columns)
    return Trial([a, x], [unwritten(rows)], [lambda: a @ x])


def matvec_transposed(rows: int, columns: int) -> Trial:
    a, x = torch.randn(rows, columns), torch.randn(rows)
    return Trial([rows, columns, a, x], [unwritten(columns)], [lambda: x @ a])


def spmv(rows: int, longest: int) -> Trial:
    """Short rows are the commonest. A row's columns are spread over the whole width, in order."""
    lengths = (longest ** torch.rand(rows)).long()
    starts = torch.cat([lengths.new_zeros(1), lengths.cumsum(0)])
    row = torch.repeat_interleave(lengths)
    place, spacing = torch.arange(len(row)) - starts[row], rows // lengths[row]
    columns = place * spacing + torch.randint_like(row, rows) % spacing
    parts, x = [starts.int(), columns.int(), torch.randn(len(row))], torch.randn(rows)
    a = torch.sparse_csr_tensor(*parts, (rows, rows))
    return Trial([*parts, x], [unwritten(rows)], [lambda: a @ x])


def matmul(n: int) -> Trial:
    a, b, c = (torch.randn(n, n) for _ in range(3))
    return Trial([a, b], [unwritten(n, n)], [lambda: torch.mm(a, b, out=c)])


def matmul_transposed(n: int) -> Trial:
    a, b, c = (torch.randn(n, n) for _ in range(3))
    return Trial([a, b], [unwritten(n, n)], [lambda: torch.mm(a, b.T, out=c)])


def matmul_transposed_numpy(n: int) -> Trial:
    a, b, c = (torch.randn(n, n) for _ in range(3))
    left, right, out = a.numpy(), b.numpy().T, c.numpy()
    return Trial([a, b], [unwritten(n, n)], [lambda: np.matmul(left, right, out=out)])


def matmul_batched(count: int, rows: int, depth: int, columns: int) -> Trial:
    a, b = torch.randn(count, rows, depth), torch.randn(count, depth, columns)
    c = torch.empty(count, rows, columns)
    return Trial([a, b], [unwritten(*c.shape)], [lambda: torch.bmm(a, b, out=c)])


def triangular(n: int, depth: int) -> Trial:
    a, c = torch.randn(n, depth), torch.empty(n, n)
    peers = [lambda: torch.mm(a, a.T, out=c)]
    return Trial([a], [torch.zeros(n, n)], peers, expected=[(a @ a.T).tril()])


def transpose(rows: int, columns: int) -> Trial:
    a, b = torch.randn(rows, columns), torch.empty(columns, rows)
    # On the CPU, a copy of two dimensions is tiled but serial, and one of three is parallel.
    peers = [lambda: b.copy_(a.T), lambda: b[None].copy_(a.T[None])]
    return Trial([a], [unwritten(columns, rows)], peers)
