"""The array forms' workloads: each as a form, as a prange loop, and in NumPy's terms.

The data are float32 values of -1, 0 and 1, so that every order of summing gives the same bits.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Case:
    name: str
    about: str
    form: str
    by_hand: str  # Takes the same arguments, and then the output unless that is one number.
    shapes: Callable[[int], list[Shape]]  # For about n * n elements.
    expected: Callable[..., Any]


def _add(options: str = "") -> str:
    return f"[[reduce(identity=0{options})]] float add(float a, float b) {{ return a + b; }}"


def _cross(a: Any, b: Any) -> Any:
    return a[:, [1, 2, 0]] * b[:, [2, 0, 1]] - a[:, [2, 0, 1]] * b[:, [1, 2, 0]]


def _blur(a: Any) -> Any:
    out = a * 0
    out[1:-1, 1:-1] = (a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:]) / 4
    return out


GAP = Case(
    "vectorize",
    "`|x - y|` of two contiguous arrays",
    "[[vectorize]] float gap(float x, float y) { return fabsf(x - y); }",
    """void gap(ndarray<const float> x, ndarray<const float> y, ndarray<float> out) {
         for (auto i : prange(out.size())) out[i] = fabsf(x[i] - y[i]);
       }""",
    lambda n: [(n * n,), (n * n,)],
    lambda x, y: abs(x - y),
)

BROADCAST = Case(
    "broadcast",
    "A matrix times a row, plus a column",
    "[[vectorize]] float affine(float x, float a, float b) { return x * a + b; }",
    """void affine(ndarray<const float, 2> x, ndarray<const float> a, ndarray<const float, 2> b,
                   ndarray<float, 2> out) {
         for (auto i : prange(x.shape(0)))
           for (auto j : prange(x.shape(1))) out(i, j) = x(i, j) * a[j] + b(i, 0);
       }""",
    lambda n: [(n, n), (n,), (n, 1)],
    lambda x, a, b: x * a + b,
)

MATVEC = Case(
    "matvec",
    "`(m,n),(n)->(m)` over 8 by 8 matrices",
    """[[guvectorize("(m,n),(n)->(m)")]]
       void matvec(ndarray<const float, 2> a, ndarray<const float> x, ndarray<float> out) {
         for (int64_t i = 0; i < a.shape(0); ++i) {
           float sum = 0;
           for (int64_t j = 0; j < a.shape(1); ++j) sum += a(i, j) * x[j];
           out[i] = sum;
         }
       }""",
    """void matvec(ndarray<const float, 3> a, ndarray<const float, 2> x, ndarray<float, 2> out) {
         for (auto k : prange(a.shape(0)))
           for (int64_t i = 0; i < a.shape(1); ++i) {
             float sum = 0;
             for (int64_t j = 0; j < a.shape(2); ++j) sum += a(k, i, j) * x(k, j);
             out(k, i) = sum;
           }
       }""",
    lambda n: [(n * n // 64, 8, 8), (n * n // 64, 8)],
    lambda a, x: (a * x[:, None, :]).sum(axis=2),
)

CROSS = Case(
    "cross",
    "`(3),(3)->(3)`, the cross product",
    """[[guvectorize("(3),(3)->(3)")]]
       void cross(ndarray<const float> a, ndarray<const float> b, ndarray<float> out) {
         out[0] = a[1] * b[2] - a[2] * b[1];
         out[1] = a[2] * b[0] - a[0] * b[2];
         out[2] = a[0] * b[1] - a[1] * b[0];
       }""",
    """void cross(ndarray<const float, 2> a, ndarray<const float, 2> b, ndarray<float, 2> out) {
         for (auto k : prange(a.shape(0))) {
           out(k, 0) = a(k, 1) * b(k, 2) - a(k, 2) * b(k, 1);
           out(k, 1) = a(k, 2) * b(k, 0) - a(k, 0) * b(k, 2);
           out(k, 2) = a(k, 0) * b(k, 1) - a(k, 1) * b(k, 0);
         }
       }""",
    lambda n: [(n * n // 4, 3), (n * n // 4, 3)],
    _cross,
)

SUM = Case(
    "sum",
    "The sum of all elements, to a number on the host",
    _add(),
    """float sum(ndarray<const float> x) {
         float total = 0;
         for (auto i : prange(x.size())) total += x[i];
         return total;
       }""",
    lambda n: [(n * n,)],
    lambda x: x.sum(),
)

ROW_SUMS = Case(
    "rows",
    "Sums along a square matrix's last axis",
    _add(", axis=1"),
    """void sums(ndarray<const float, 2> x, ndarray<float> out) {
         for (auto i : prange(x.shape(0))) {
           float total = 0;
           for (auto j : prange(x.shape(1))) total += x(i, j);
           out[i] = total;
         }
       }""",
    lambda n: [(n, n)],
    lambda x: x.sum(axis=1),
)

COLUMN_SUMS = Case(
    "columns",
    "Sums along its first axis",
    _add(", axis=0"),
    """void sums(ndarray<const float, 2> x, ndarray<float> out) {
         for (auto j : prange(x.shape(1))) {
           float total = 0;
           for (auto i : prange(x.shape(0))) total += x(i, j);
           out[j] = total;
         }
       }""",
    lambda n: [(n, n)],
    lambda x: x.sum(axis=0),
)

BLUR = Case(
    "stencil",
    "The mean of four neighbours, with a border of 0",
    """[[stencil]] float blur(jitrun::window<float, 2> a) {
         return (a(-1, 0) + a(1, 0) + a(0, -1) + a(0, 1)) / 4;
       }""",
    """void blur(ndarray<const float, 2> a, ndarray<float, 2> out) {
         const int64_t m = a.shape(0), n = a.shape(1);
         for (auto i : prange(1, m - 1))
           for (auto j : prange(1, n - 1))
             out(i, j) = (a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1)) / 4;
         for (auto i : prange(m)) out(i, 0) = out(i, n - 1) = 0;
         for (auto j : prange(n)) out(0, j) = out(m - 1, j) = 0;
       }""",
    lambda n: [(n, n)],
    _blur,
)

CASES = [GAP, BROADCAST, MATVEC, CROSS, SUM, ROW_SUMS, COLUMN_SUMS, BLUR]
