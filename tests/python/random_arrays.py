"""Seeded random arrays, in every layout, for the tests of the array forms."""

import importlib.util

import numpy as np

INTEGERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]
TYPES = ["?", *INTEGERS, "f2", "f4", "f8", "c8", "c16"]


class RandomArrays:
    def __init__(self, seed, target):
        self.random = np.random.default_rng(seed)
        self.libraries = [np]
        if target == "cuda" and importlib.util.find_spec("cupy"):
            self.libraries.append(importlib.import_module("cupy"))

    def pick(self, choices):
        return choices[self.random.integers(len(choices))]

    def shape(self, ranks, extents=(1, 2, 3, 5, 17, 40)):
        return tuple(self.pick(extents) for _ in range(self.pick(ranks)))

    def broadcasting_to(self, shape):
        """With some leading axes dropped, and some of the rest of extent 1."""
        kept = shape[self.pick([0, 0, self.random.integers(len(shape) + 1)]) :]
        return tuple(self.pick([extent, extent, 1]) for extent in kept)

    def values(self, shape, dtype):
        """Small whole numbers, which every type holds and whose sums are exact."""
        dtype = np.dtype(dtype)
        low, high = {"b": (0, 2), "u": (0, 10)}.get(dtype.kind, (-9, 10))
        real, imaginary = self.random.integers(low, high, (2, *shape))
        return np.asarray(real + 1j * imaginary if dtype.kind == "c" else real).astype(dtype)

    def laid_out(self, values):
        """A copy with permuted, stepped, reversed or padded axes. For cuda, on either side."""
        xp = self.pick(self.libraries)
        rank = values.ndim
        if rank == 0 or self.pick([True, False, False]):
            return xp.array(values, order="C")
        order = self.pick([np.arange(rank), self.random.permutation(rank)])
        steps = [self.pick([1, 1, 1, -1, 2, -3]) for _ in order]
        leads = [self.pick([0, 0, 1]) for _ in order]
        extents = [values.shape[axis] * abs(step) for axis, step in zip(order, steps, strict=True)]
        memory = xp.zeros([int(extent) for extent in np.add(extents, leads)], values.dtype)
        view = memory[tuple(slice(lead, None) for lead in leads)]
        view = view[tuple(slice(None, None, step) for step in steps)]
        view = view.transpose(np.argsort(order).tolist())
        view[...] = xp.asarray(values)
        return view


def on_host(array):
    return array.get() if hasattr(array, "get") else np.asarray(array)


def assert_same(actual, expected):
    """In shape, type and every value. A result of no dimensions is a Python number."""
    expected = np.asarray(expected)
    if not hasattr(actual, "dtype"):
        actual = np.asarray(actual, expected.dtype)
    np.testing.assert_array_equal(on_host(actual), expected, strict=True)
