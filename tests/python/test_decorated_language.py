"""Python functions, against the same functions as Python and NumPy run them."""

import cmath
import collections
import copy
import enum
import math
import pathlib
import subprocess
import sys

import numpy as np
import pytest

import jitrun
from jitrun import njit, prange

pytestmark = pytest.mark.filterwarnings("ignore::jitrun.CompileWarning")

RANDOM = np.random.default_rng(7)
X, Y = RANDOM.normal(size=(2, 37))
K = RANDOM.integers(-20, 20, 37)
A, B, CUBE = RANDOM.normal(size=(5, 7)), RANDOM.normal(size=(7, 3)), RANDOM.normal(size=(3, 4, 5))
TABLE = np.arange(10.0) ** 2
Point = collections.namedtuple("Point", "x y")
PACKED = np.zeros(6, [("tag", "i1"), ("mass", "f8"), ("place", "f4", 3)])
PACKED["mass"] = X[:6]
CASES = []


class Mode(enum.IntEnum):
    ADD = 1
    SCALE = 2


def case(*arguments, loops=True):
    """`loops` says whether it has a parallel loop, without which cuda refuses it."""

    def register(function):
        CASES.append(pytest.param(function, arguments, loops, id=function.__name__))
        return function

    return register


def undecorated(x, scale=2.0, *more):
    return x * scale + len(more)


@njit
def extremes(a):
    return a.min(), a.max()


@njit("int64(int64)")
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def is_even(n):
    if n == 0:
        return True
    return is_odd(n - 1)


def is_odd(n):
    return n != 0 and is_even(n - 1)


def tail(a, skipped):
    return a[skipped:]


def bump(a):
    a[0] += 1
    return a[0]


def apply(f, x):
    return f(x)


@case(X, K)
def numbers(x, k):
    out = np.empty((x.size, 6))
    for i in range(x.size):
        out[i, 0] = k[i] // 7 + k[i] % -3 + k[i] / 4 + 2 ** (k[i] & 7)
        out[i, 1] = x[i] // 0.3 + x[i] % -0.7 + abs(x[i]) ** 0.5 + x[i] ** -3
        out[i, 2] = math.hypot(x[i], k[i]) + np.arctan2(x[i], 2) + math.erf(x[i]) + math.log(3, 2)
        out[i, 3] = round(x[i] * 3) + round(x[i], 2) + int(x[i] * 5) + math.floor(x[i])
        out[i, 4] = (cmath.exp(1j * x[i]) * (2 + 1j) ** 2).conjugate().imag + abs(complex(x[i], 1))
        out[i, 5] = (
            max(x[i], 0, k[i]) + math.gcd(k[i], 12) + (k[i] in (1, 2, 3)) + divmod(k[i], 4)[1]
        )
    return out


@case(X, Y, 3)
def helpers_and_closures(x, y, n):
    def shifted(v, by=1):
        return v + by * n

    total = 0
    for i in prange(len(x)):
        total += undecorated(x[i]) + undecorated(scale=y[i], x=1) + undecorated(1, 2, 3, 4)
        total += (
            apply(shifted, x[i]) + apply(lambda v: v * y[i], 2) + apply(np.cos, shifted(*(1, 2)))
        )
    low, high = extremes(x)
    return total, (low, high), Point(y=low, x=fibonacci(10)), is_even(7)


@case(X, K, (2, 3.5), Point(1, X), Mode.SCALE, None)
def tuples_and_none(x, k, pair, point, mode, missing):
    first, second = pair
    found = None
    for i, (a, b) in enumerate(zip(x, k), 1):  # noqa: B905
        if a > 1 and b < 0:
            found = i
            break
    else:
        first = -1
    if missing is not None:
        first = missing[0]
    weights = (1, 2.5, first)
    out = x * weights[k[0] % 3] if mode == Mode.SCALE else x + second
    for v in reversed(weights[1:]):
        out += v * point.y
    return out, found, None if second > 1 else 3


@case(A, X)
def slices_are_views(a, x):
    row, corner = a[1], a[::-2, 5:1:-1]
    row[1:] = corner[0, 0]
    corner.T[1] *= 2
    a[-1, ...] = x[2:30:4]
    tail(x, 30)[:] = a[2]
    a.reshape(7, -1)[0] += 1
    a.ravel()[-3:] = 9
    return tail(x * 2, -4), a[:, None, 2], a[10:], x[-100:3]


@case(X, A)
def overlapping_statements(x, a):
    x[1:] = x[:-1] + x[1:]
    x[:] = x[::-1]
    a[:, :5] += a[:, :5].T
    a -= a[0]
    a[1:, 1:] -= np.outer(a[1:, 0], a[0, 1:])
    x[0], x[1] = x[1], x[0]
    return x[0] + bump(x) + x[0]


@case(A, A.copy(), 3)
def swapped_arrays(u, v, steps):
    old = u
    for _ in range(steps):
        v[1:-1] = (u[2:] + u[:-2]) / 2
        u, v = v, u
        new = np.empty_like(old)
        new[:] = old[::-1]
        old = new[:, ::-1]
    return u, old


@case(A, B, X[:7], A[:, :1], A[:1])
def broadcasting_and_products(a, b, x, column, row):
    centred = a - a.mean(axis=0) + column * row - a[:, 2:3]
    return centred @ b, a @ x, x @ b, np.dot(x, x), a.T.dot(a), np.where(a > 0, x, 0), np.trace(a)


@case(CUBE, K)
def reductions(c, k):
    along = (
        c.sum(axis=1),
        np.max(c, 2),
        c.argmin(0),
        np.std(c, axis=-1),
        c.sum((0, 2), keepdims=True),
    )
    whole = c.prod(), c.var(), np.argmax(c), k.sum(), k.min(), (k > 18).any(), np.all(c < 9)
    return along, whole, sum(k), np.cumsum(k), np.cumprod(c, 1), max(v * v for v in k)


@case(4, X)
def new_arrays(n, x):
    a = np.zeros((n, 2), np.int32), np.ones(n, x.dtype), np.full((2, n), 7), np.eye(n, k=1)
    b = np.arange(n), np.arange(1, n, 0.5), np.linspace(0, 1, n), np.array([[1, 2.5], [n, 4]])
    return a, b, x.astype(np.float32), np.array([i * i for i in range(n)]), np.zeros_like(x, "i2")


@case(X, K, A)
def masks_and_index_arrays(x, k, a):
    kept = x[(x > 0) & (k != 3)]
    x[k < 0] = 0
    a[a > 1] *= -1
    a[k[:3] % 5, 2] = x[:3]
    x[k] = x[::-1]
    return kept, a[k[:4] % 5], a[:, [0, -1]], a[a[:, 0] < 0], np.nonzero(a > 0), np.where(k > 9)[0]


@case(X, K, A)
def sorting_and_joining(x, k, a):
    order, ordered = np.argsort(x), np.sort(a)
    joined = np.concatenate((x, k)), np.vstack((a, x[:7])), np.stack((x, x), 1), np.append(k, 1)
    x.sort()
    return order, ordered, joined, np.unique(k), np.searchsorted(x, a), np.median(k), np.diff(k)


@case(X, np.array([-3, 0, 4, 4, 9], np.int32))
def narrow_bounds(x, starts):
    sums, last = np.zeros(starts.size - 1), 0
    for row in range(sums.size):
        for k in range(starts[row], starts[row + 1]):
            sums[row] += x[k] * tail(x, k).size
            last = k
    return sums, last


@case(X, K)
def histograms(x, k):
    uneven = np.histogram(x, np.array([-9.0, -1, 0, 0, 0.1, 7]))
    return uneven, np.histogram(k, 10, (-5, 5)), np.histogram(np.arange(71) / 10, 70)


@case(X, K, A)
def more_of_numpy(x, k, a):
    counts = np.bincount(k + 20), np.histogram(x, 5), np.percentile(x, 30), np.clip(k, -3, 3)
    moved = np.roll(a, 3), np.repeat(k, 2), np.flip(a), np.triu(a), np.diag(x[:3]), np.diag(a)
    fitted = np.interp(x, TABLE / 40, TABLE**2), np.convolve(x, x[:4], "same"), np.cov(a)
    return counts, moved, fitted, np.cross(x[:3], x[3:6]), np.allclose(x, x), np.round(x, 1)


@case(CUBE)
def other_orders_of_axes(c):
    turned = c.transpose(1, 2, 0)
    total = 0.0
    for index, value in np.ndenumerate(turned):
        total += value * index[0] + c.flat[index[1]]
    return tail(turned, 1), turned.copy().reshape(20, 3), total


def weigh(record, factor):
    record["mass"] *= factor


@case(PACKED, PACKED.astype(np.dtype(PACKED.dtype.descr, align=True)))
def records(packed, aligned):
    for i in range(len(packed)):
        weigh(packed[i], i)
        packed[i]["place"][1] = packed["mass"][i]
        aligned[i]["place"][:] = packed[i]["place"] + 1
    packed["tag"][:] = 3
    aligned[0] = aligned[5]
    return packed["mass"].sum(), packed[1:3].copy()


@case(K, A)
def reductions_in_prange(k, a):
    top, count, column_sums = -1e9, 0, np.zeros(a.shape[1])
    for i in prange(a.shape[0]):
        local = np.zeros(3)
        local[i % 3] = TABLE[i]
        if a[i, 0] > top:
            top = a[i, 0]
        if k[i] > 0:
            count += 1
        column_sums += a[i] * local.sum()
    return top, count, column_sums


@case(A)
def temporaries_in_prange(a):
    out = np.empty(len(a))
    for i in prange(len(a)):
        centred = a[i] - a[i].mean()
        out[i] = np.sort(centred)[1]
    return out


@case(27, loops=False)
def types_meet_where_paths_join(n):
    steps, mean = 0, 0
    while (n := n // 2 if n % 2 == 0 else 3 * n + 1) != 1:
        if steps > 0:
            mean += (n - previous) / steps  # noqa: F821
        previous = n  # noqa: F841
        steps += 1
    for last in range(steps, 0, -n - 7):  # noqa: B007
        pass
    return steps, mean, last


@case(X)
def names_that_cxx_has(double):
    std, NAN, exp, new, α = 1, 2, 3, double * 2, 0.5  # noqa: N806
    for all in range(len(new)):
        new[all] += std + NAN + np.exp(exp) * α
    return new


@case(
    CUBE,
    X * (1 + 2j),
    np.asfortranarray(A),
    PACKED.astype(np.dtype(PACKED.dtype.descr, align=True)),
)
def writes_through_views(c, z, a, records):
    parts = z.real
    parts *= 2
    bump(z.imag[3:])
    a.flat[8] = a.flat[-2]
    a.flat[9] += 1
    c[0, 0, 0] += bump(c[0, 0]) + bump(c[1][2])
    return bump(records[1]["place"]) + bump(records["mass"][::-2]) + bump(records["place"][:, 2])


@case(A, 1)
def a_length_of_one_from_an_argument(a, n):
    return a + np.ones((n, 7)), a * a[:n]


@case(X, K)
def flags_and_rows_in_prange(x, k):
    are_small, has_zero, totals = True, False, np.zeros((2, 3))
    for i in prange(x.size):
        are_small &= x[i] < 9
        if k[i] == 0:
            has_zero = True
        row = totals[1]
        row += x[i]
    steps = range(k[0]) if k[0] > 0 else range(-k[0], 30, 2)
    return are_small, has_zero, totals, sum(steps), k[3] in k, 2**-1


@case(X, K)
def statistics(x, k):
    found = np.isin(k, k[:5]), np.delete(x, 3), np.nanstd(x), np.nanmedian(x)
    return found, np.corrcoef(x, x * k), np.correlate(x, x[:5]), np.partition(x, 4)[4]


def assert_alike(found, expected):
    if isinstance(expected, tuple):
        assert type(found) is type(expected)
        for pair in zip(found, expected, strict=True):
            assert_alike(*pair)
    elif isinstance(expected, np.ndarray) and expected.dtype.names:
        assert found.dtype == expected.dtype
        assert_alike(
            *(tuple(each[name] for name in each.dtype.names) for each in (found, expected))
        )
    elif expected is None:
        assert found is None
    else:
        assert (np.shape(found), np.asarray(found).dtype) == (
            np.shape(expected),
            np.asarray(expected).dtype,
        )
        np.testing.assert_allclose(found, expected, rtol=1e-11, atol=1e-13)


@pytest.mark.parametrize(("function", "arguments", "loops"), CASES)
def test_a_function_gives_what_python_does(target, function, arguments, loops):
    compiled = jitrun.jit(function, target=target)
    ours, theirs = (tuple(map(copy.deepcopy, arguments)) for _ in "ab")
    if target == "cuda" and not loops:
        with pytest.raises(jitrun.CompileError, match="no parallel loop"):
            compiled(*ours)
        return
    expected = function(*theirs)
    result = compiled.call(*ours)
    assert result.report.target == target
    assert_alike(result.value, expected)
    assert_alike(ours, theirs)
    assert_alike(compiled(*ours), function(*theirs))


def test_arguments_that_overlap(target):
    def shift(to, source):
        to[:] = source * 2

    compiled, x = jitrun.jit(shift, target=target), np.arange(5000.0)
    compiled(x[:10], x[10:20].copy())
    expected = np.append(x[0], x[:-1] * 2)
    compiled(x[1:], x[:-1])
    assert (x == expected).all()


def test_a_negative_argument_wraps_where_a_positive_one_did_not(target):
    @jitrun.jit(target=target)
    def rolled(a, k):
        out = np.empty(3)
        for i in range(3):
            out[i] = a[i + k]
        return out

    assert (rolled(X, 2) == X[2:5]).all()
    assert (rolled(X, -2) == X[[-2, -1, 0]]).all()
    assert "?" not in rolled.inspect("source", X, 2)


def test_an_argument_comes_back_as_itself_and_an_input_may_be_read_only(target):
    @jitrun.jit(target=target)
    def scale(a, factors):
        a *= factors
        return a

    a = np.ones(3)
    for expected in (2, 4):
        assert scale(a, np.broadcast_to(2.0, 3)) is a
        assert (a == expected).all()


def test_signatures_and_locals_convert():
    @njit(
        ["float32(int32, float32[:])", jitrun.int64(jitrun.float64, jitrun.int64[::1])],
        locals={"low": jitrun.uint8},
    )
    def f(x, a):
        low = int(x) + 256
        return low / 2 + a[0]

    assert f(3, np.ones(1, "f4")) == 2.5
    assert f(3.0, np.ones(1, "i8")) == 2
    with pytest.raises(TypeError, match="is declared as"):
        f(1, np.ones((1, 1)))
    with pytest.raises(jitrun.OptionError, match="flaot64 is no type"):
        njit("flaot64(int64)")


def test_globals_are_read_at_the_first_call():
    factor, table = 2, np.ones(3)

    @njit
    def f(x):
        return x * factor * table[1]

    factor = 3
    assert f(1) == 3
    factor, table[1] = 4, 5
    assert (f(1), f(1.0)) == (3, 3)


def test_a_caller_with_no_target_takes_on_a_parallel_callees():
    total = njit(lambda a: a.sum(), parallel=True)
    assert njit(lambda a: total(a)).call(X).report.target == "parallel"
    assert njit(lambda a: total(a), target="cpu").call(X).report.target == "cpu"


def test_random_numbers_follow_the_seed_and_not_the_target(target):
    def draw(n):
        out = np.empty(n)
        for i in range(n):
            out[i] = np.random.random()
        return out, np.random.normal(3, 2, n), np.random.randint(2, 5, n), np.random.permutation(9)

    seed, compiled = njit(lambda k: np.random.seed(k)), jitrun.jit(draw, target=target)
    seed(1)
    uniform, normal, integers, order = first = compiled(20_000)
    assert (uniform != compiled(20_000)[0]).all()
    seed(1)
    assert_alike(njit(draw)(20_000), first)
    assert (uniform.mean(), uniform.var()) == pytest.approx((1 / 2, 1 / 12), abs=0.01)
    assert (normal.mean(), normal.std()) == pytest.approx((3, 2), abs=0.05)
    assert (set(integers), sorted(order)) == ({2, 3, 4}, list(range(9)))


def test_print(capsys):
    def show(x):
        print("100%", x, x / 3, x > 1, (x, None), f"x={x}", sep="; ")

    show(2)
    expected = capsys.readouterr().out
    njit(show)(2)
    assert capsys.readouterr().out == expected


def test_a_branch_that_constants_rule_out_has_no_say_in_the_types():
    @njit
    def pruned(a, b, c, x):
        if (-2.25) ** 2 < 0.5:
            a = 0.5
        if x < 3 <= 0.5 or (x < 3 and (-2.25) ** 2 < 3):
            b = 0.5
        k = 0
        while k < 3 and 3:
            k, c = k + 1, k
        return a, b, c

    assert [(type(each), each) for each in pruned(1, 2, 0.5, 1.0)] == [(int, 1), (int, 2), (int, 2)]


def test_a_while_that_must_run_hides_the_types_before_it():
    @njit
    def f(a):
        x = 0.5
        left = 2
        while left > 0:
            left -= 1
            for k in range(3):
                if k == left:
                    continue
            x = a
        return x

    assert repr(f(3)) == "3"  # As Numba's is.


def test_narrow_operands_have_the_types_that_numba_gives():
    @njit
    def narrow(x, signed, unsigned, flag):
        return x / signed, x / unsigned, abs(flag)

    single, double, one = narrow(np.float32(1), np.int16(3), np.uint16(3), True)
    assert (single, double) == (float(np.float32(1 / 3)), 1 / 3)
    assert (type(one), one) == (int, 1)


def test_a_float_wraps_into_a_narrow_integer(target):
    @jitrun.jit(target=target)
    def narrow(a, small, large):
        for i in range(a.size):
            small[i] = -9.0 if a[i] > 0 else a[i]
            large[i] = np.uint32(a[i] - 5)

    small, large = np.zeros(2, np.uint8), np.zeros(2, np.uint32)
    narrow(np.array([1.0, -300.0]), small, large)
    assert (small.tolist(), large.tolist()) == ([247, 212], [2**32 - 4, 2**32 - 305])


def test_a_hundred_random_functions_agree_with_numba():
    pytest.importorskip("numba", "0.68.1")  # Before that, small unsigned numbers had a signed sum.
    script = pathlib.Path(__file__).with_name("random_functions.py")
    done = subprocess.run([sys.executable, script, "0", "100"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(done.stdout.split()[0]) > 90


def test_a_returned_view_of_an_argument_shares_its_elements(target):
    @jitrun.jit(target=target)
    def parts(a, b, z, swaps):
        for _ in range(swaps):
            a, b = b, a
        a += 1
        return a, a[1:, ::-2].T, tail(b.ravel(), 99), z.imag

    a, b, z = A.copy(), A.copy(), X * 1j
    for _ in range(2):
        whole, turned, empty, imag = parts(a, b, z, 3)
        assert whole is b
        assert turned.__array_interface__ == b[1:, ::-2].T.__array_interface__
        assert imag.__array_interface__ == z.imag.__array_interface__
        assert empty.shape == (0,)
    assert njit(lambda n: np.arange(n))(2).dtype.type is np.int64


def test_an_integer_power_wraps():
    assert njit(lambda x: (x**2, x**2 > 0))(2**32 - 1) == (1 - 2**33, False)


def test_a_product_in_a_loop_wraps():
    @njit
    def factorial(n):
        product = 1
        for i in range(1, n + 1):
            product *= i
        return product % 1000, product < 0

    assert factorial(21) == ((math.factorial(21) % 2**64 - 2**64) % 1000, True)


@pytest.mark.parametrize(
    ("draw", "mean", "variance"),
    [
        (lambda: np.random.gamma(0.5, 2), 1, 2),
        (lambda: np.random.beta(2, 2), 0.5, 0.05),
        (lambda: np.random.binomial(100, 0.3), 30, 21),
        (lambda: np.random.poisson(50), 50, 50),
    ],
)
def test_distributions(draw, mean, variance):
    @njit
    def sample(n):
        np.random.seed(0)
        return np.array([draw() for _ in range(n)])

    numbers = sample(50_000)
    assert (numbers.mean(), numbers.var()) == pytest.approx((mean, variance), rel=0.04)
