"""The parts of NumPy that are simplest to say in Python. They are compiled as any helper is."""

from __future__ import annotations

import math
import operator
import random
from collections.abc import Callable
from typing import Any

import numpy as np

from jitrun._markers import prange
from jitrun._translator import calls
from jitrun._translator.frame import Frame
from jitrun._translator.library.registry import implements
from jitrun._translator.source import Function
from jitrun._translator.values import Value
from jitrun.cuda._intrinsics import atomic


def _stands_for(*things: Any) -> Callable[[Any], Any]:
    def register(py_func: Any) -> Any:
        function = Function(py_func)

        def implementation(f: Frame, *positional: Value, **named: Value) -> Value:
            return calls.call_function(f, function, positional, named)

        implements(*things)(implementation)
        return py_func

    return register


@_stands_for(np.ptp)
def ptp(a: Any) -> Any:
    return a.max() - a.min()


@_stands_for(np.average)
def average(a: Any, axis: Any = None, weights: Any = None) -> Any:
    if weights is None:
        return np.mean(a, axis)
    return np.sum(a * weights, axis) / np.sum(weights, axis)


@_stands_for(np.nansum)
def nansum(a: Any, axis: Any = None) -> Any:
    return np.sum(np.where(np.isnan(a), False, a), axis)


@_stands_for(np.nanmean)
def nanmean(a: Any, axis: Any = None) -> Any:
    return np.true_divide(np.nansum(a, axis), np.sum(~np.isnan(a), axis))


@_stands_for(np.quantile)
def quantile(a: Any, q: Any) -> Any:
    ordered = np.sort(a.ravel())
    if ordered.size == 0:
        raise ValueError("an empty array has no quantiles")
    place = np.asarray(q) * (ordered.size - 1.0)
    low, high = ordered[np.int64(np.floor(place))], ordered[np.int64(np.ceil(place))]
    part = place - np.floor(place)
    return np.where(np.isnan(ordered[-1]), np.nan, low * (1 - part) + high * part)


@_stands_for(np.percentile)
def percentile(a: Any, q: Any) -> Any:
    return np.quantile(a, np.asarray(q) / 100)


@_stands_for(np.median)
def median(a: Any) -> Any:
    return np.quantile(a, 0.5)


@_stands_for(np.cov)
def cov(m: Any) -> Any:
    if m.ndim == 1:
        return np.var(m, ddof=1)
    centred = m - np.mean(m * 1.0, 1, keepdims=True)
    return centred @ np.conj(centred.T) / (m.shape[1] - 1)


@_stands_for(np.unique)
def unique(ar: Any) -> Any:
    ordered = np.sort(ar.ravel())
    is_first = np.ones(ordered.size, np.bool_)
    is_first[1:] = (ordered[1:] != ordered[:-1]) & (ordered[:-1] == ordered[:-1])
    return ordered[is_first]


def _bisect(a: Any, v: Any, is_right: Any) -> Any:
    low, high = 0, len(a)
    while low < high:
        middle = (low + high) >> 1
        x = a[middle]
        if (x <= v or v != v) if is_right else (x < v or (v != v and x == x)):
            low = middle + 1
        else:
            high = middle
    return low


@_stands_for(np.searchsorted, "searchsorted")
def searchsorted(a: Any, v: Any, side: Any = "left") -> Any:
    if np.ndim(v) == 0:
        return _bisect(a, v, side == "right")
    values = v.ravel()
    places = np.empty(values.size, np.int64)
    for k in prange(values.size):
        places[k] = _bisect(a, values[k], side == "right")
    return places.reshape(v.shape)


@_stands_for(np.digitize)
def digitize(x: Any, bins: Any) -> Any:
    if len(bins) > 1 and bins[0] > bins[-1]:
        return len(bins) - np.searchsorted(bins[::-1], x, "right")
    return np.searchsorted(bins, x, "right")


@_stands_for(np.interp)
def interp(x: Any, xp: Any, fp: Any) -> Any:
    within = np.clip(x * 1.0, xp[0], xp[-1])
    high = np.minimum(np.maximum(np.searchsorted(xp, within, "right"), 1), len(xp) - 1)
    low = np.maximum(high - 1, 0)
    slope = np.true_divide(fp[high] * 1.0 - fp[low], xp[high] - xp[low])
    return np.where(within == xp[high], fp[high], fp[low] + slope * (within - xp[low]))


@_stands_for(np.bincount)
def bincount(x: Any, weights: Any = None, minlength: Any = 0) -> Any:
    if x.size > 0 and x.min() < 0:
        raise ValueError("bincount takes no negative values")
    size = max(np.int64(x.max()) + 1 if x.size > 0 else 0, minlength)
    counts = np.zeros(size, np.int64) if weights is None else np.zeros(size)
    for k in prange(x.size):
        atomic.add(counts, np.uint64(x[k]), 1 if weights is None else weights[k])
    return counts


@_stands_for(np.histogram)
def histogram(a: Any, bins: Any = 10, range: Any = None) -> Any:
    values = a.ravel()
    if np.ndim(bins) == 1:
        edges = bins.astype(np.float64)
    else:
        low, high = (values.min(), values.max()) if range is None else range
        margin = 0.5 * (low == high)
        edges = np.linspace(low - margin, high + margin, bins + 1)
    counts = np.zeros(edges.size - 1, np.int64)
    scale = counts.size / (edges[-1] - edges[0])
    for k in prange(values.size):
        v = values[k]
        if edges[0] <= v <= edges[-1]:
            place = int(min(max(0.0, (v - edges[0]) * scale), counts.size - 1))
            if not edges[place] <= v < edges[place + 1]:  # The guess holds for even bins.
                place = min(_bisect(edges, v, True), counts.size) - 1
            atomic.add(counts, np.uint64(place), 1)
    return counts, edges


@_stands_for(np.roll)
def roll(a: Any, shift: Any) -> Any:
    flat = a.ravel()
    cut = -shift % max(flat.size, 1)
    return np.concatenate((flat[cut:], flat[:cut])).reshape(a.shape)


@_stands_for(np.repeat, "repeat")
def repeat(a: Any, repeats: Any) -> Any:
    flat = np.ravel(a)
    if np.ndim(repeats) == 0:
        return flat[np.arange(flat.size * repeats) // max(repeats, 1)]
    return flat[np.searchsorted(np.cumsum(repeats), np.arange(repeats.sum()), "right")]


@_stands_for(np.diag)
def diag(v: Any, k: Any = 0) -> Any:
    if v.ndim == 2:
        return np.diagonal(v, k)
    matrix = np.zeros((v.size + abs(k), v.size + abs(k)), v.dtype)
    for i in prange(v.size):
        matrix[i + max(-k, 0), i + max(k, 0)] = v[i]
    return matrix


@_stands_for(np.fill_diagonal)
def fill_diagonal(a: Any, val: Any) -> None:
    for i in prange(min(a.shape)):
        a[i, i] = val if np.ndim(val) == 0 else val[i % val.size]


@_stands_for(np.argwhere)
def argwhere(a: Any) -> Any:
    return np.column_stack(np.nonzero(a))


@_stands_for(np.cross)
def cross(a: Any, b: Any) -> Any:
    if a.shape[-1] != 3 or b.shape[-1] != 3:
        raise ValueError("a cross product takes vectors of 3")
    product = np.empty_like(a * b)
    for k in range(3):
        i, j = (k + 1) % 3, (k + 2) % 3
        product[..., k] = a[..., i] * b[..., j] - a[..., j] * b[..., i]
    return product


@_stands_for(np.convolve)
def convolve(a: Any, v: Any, mode: Any = "full") -> Any:
    short, long = min(a.size, v.size), max(a.size, v.size)
    first = 0 if mode == "full" else (short - 1) // 2 if mode == "same" else short - 1
    size = long + short - 1 if mode == "full" else long if mode == "same" else long - short + 1
    sums = np.empty(size, (a[:0] * v[:0]).dtype)
    for k in prange(size):
        low, high = max(0, first + k - v.size + 1), min(a.size, first + k + 1)
        sums[k] = np.dot(a[low:high], v[first + k - high + 1 : first + k - low + 1][::-1])
    return sums


@_stands_for(np.isclose)
def isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> Any:
    return (a == b) | (np.isfinite(b) & (np.abs(a - b) <= atol + rtol * np.abs(b)))


@_stands_for(np.allclose)
def allclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> Any:
    return np.all(np.isclose(a, b, rtol, atol))


@_stands_for(np.array_equal)
def array_equal(a1: Any, a2: Any) -> Any:
    return a1.shape == a2.shape and np.all(a1 == a2)


@_stands_for(np.sinc)
def sinc(x: Any) -> Any:
    return np.where(x == 0, 1.0, np.true_divide(np.sin(np.pi * x), np.pi * x))


@_stands_for(np.logaddexp)
def logaddexp(x1: Any, x2: Any) -> Any:
    gap = np.where(x1 == x2, False, np.abs(x1 - x2))
    return np.maximum(x1, x2) + np.log1p(np.exp(-gap))


@_stands_for(np.random.shuffle, random.shuffle)
def shuffle(x: Any) -> None:
    x[:] = x[np.argsort(np.random.random(len(x)))]


@_stands_for(np.random.permutation)
def permutation(x: Any) -> Any:
    items = np.arange(x) if np.ndim(x) == 0 else x
    return items[np.argsort(np.random.random(len(items)))]


@_stands_for(np.random.choice, random.choice)
def choice(a: Any, size: Any = None, replace: Any = True) -> Any:
    count = a if np.ndim(a) == 0 else len(a)
    if replace or size is None:
        places = np.random.randint(0, count, size)
    else:
        places = np.random.permutation(count)[:size]
    return places if np.ndim(a) == 0 else a[places]


@_stands_for(operator.contains)
def contains(a: Any, b: Any) -> Any:
    for k in range(a.size):  # noqa: SIM110 - any() would not stop early
        if a.flat[k] == b:
            return True
    return False


@_stands_for(np.isin)
def isin(element: Any, test_elements: Any) -> Any:
    ordered = np.sort(np.ravel(test_elements))
    ends = np.searchsorted(ordered, element, "right")
    return (np.searchsorted(ordered, element) != ends) & (element == element)


@_stands_for(np.partition)
def partition(a: Any, kth: Any) -> Any:
    return np.sort(a)


@_stands_for(np.argpartition)
def argpartition(a: Any, kth: Any) -> Any:
    return np.argsort(a)


@_stands_for(np.nanmedian)
def nanmedian(a: Any) -> Any:
    return np.median(a[~np.isnan(a)])


@_stands_for(np.nanvar)
def nanvar(a: Any) -> Any:
    return np.var(a[~np.isnan(a)])


@_stands_for(np.nanstd)
def nanstd(a: Any) -> Any:
    return np.std(a[~np.isnan(a)])


@_stands_for(np.correlate)
def correlate(a: Any, v: Any, mode: Any = "valid") -> Any:
    return np.convolve(a, np.conj(v[::-1]), mode)


@_stands_for(np.corrcoef)
def corrcoef(x: Any, y: Any = None) -> Any:
    c = np.cov(x if y is None else np.vstack((x, y)))
    deviations = np.sqrt(np.diag(c))
    return c / np.outer(deviations, deviations)


@_stands_for(np.delete)
def delete(arr: Any, obj: Any) -> Any:
    is_kept = np.ones(arr.size, np.bool_)
    is_kept[obj] = False
    return arr.ravel()[is_kept]


@_stands_for(np.random.poisson)
def poisson(lam: Any = 1.0) -> Any:
    """Counts the arrivals in a time of `lam`, skipping most of a long one by a gamma draw."""
    count, left = 0, lam * 1.0
    while left > 16:
        skipped = int(left * 0.875)
        time = np.random.gamma(skipped)
        if time > left:
            return count + np.random.binomial(skipped - 1, left / time)
        count, left = count + skipped, left - time
    while (left := left - np.random.exponential()) > 0:
        count += 1
    return count


@_stands_for(np.random.binomial)
def binomial(n: Any, p: Any) -> Any:
    """Halves a large `n` by drawing the median of its uniform numbers."""
    count, left, chance = 0, n + 0, p * 1.0
    while left > 16:
        half = left // 2 + 1
        median = np.random.beta(half, left + 1 - half)
        if median < chance:
            count, left, chance = count + half, left - half, (chance - median) / (1 - median)
        else:
            left, chance = half - 1, chance / median
    while (left := left - 1) >= 0:
        count += np.random.random() < chance
    return count


@_stands_for(np.random.gamma, random.gammavariate)
def gamma(shape: Any, scale: Any = 1.0) -> Any:
    """By Marsaglia and Tsang's method."""
    if not shape > 0:
        raise ValueError("the shape of a gamma distribution must be positive")
    d = shape + (shape < 1) - 1 / 3
    boost = np.random.random() ** (1 / shape) if shape < 1 else 1.0
    while True:
        x = np.random.normal()
        v = (1 + x / math.sqrt(9 * d)) ** 3
        if v > 0 and math.log(np.random.random()) < x * x / 2 + d * (1 - v + math.log(v)):
            return d * v * boost * scale


@_stands_for(np.random.beta, random.betavariate)
def beta(a: Any, b: Any) -> Any:
    x = np.random.gamma(a)
    return x / (x + np.random.gamma(b))
