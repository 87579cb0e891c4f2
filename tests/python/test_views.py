"""Views, and arrays that a kernel makes, against NumPy."""

import collections
import dataclasses

import numpy as np
import pytest

import jitrun
from random_arrays import assert_same, on_host

NAMES = "using jitrun::all, jitrun::none, jitrun::slice;\n"


def jit(source, target, **options):
    return jitrun.jit(NAMES + source, target=target, **options)


def test_slices_follow_pythons_rules(target, arrays):
    f = jit(
        """#include <tuple>
           auto f(ndarray<const int, 3> a, long start, long stop, long step, int j) {
             return std::tuple(jitrun::copy(a(slice(start, stop, step), j, all)),
                               jitrun::copy(a(all, slice(none, stop, step), slice(start, none))),
                               jitrun::copy(a(slice(start, none, step), all, 0).transposed()),
                               jitrun::copy(a(slice(stop))));
           }""",
        target,
    )
    for _ in range(150):
        a = arrays.values(arrays.shape([3], (1, 2, 5, 17)), "i4")
        start, stop = arrays.random.integers(-20, 20, 2).tolist()
        step, j = arrays.pick([1, 2, 7, -1, -3, 2**62]), arrays.pick(range(a.shape[1]))
        expected = a[start:stop:step, j], a[:, :stop:step, start:], a[start::step, :, 0].T, a[:stop]
        for got, want in zip(f(arrays.laid_out(a), start, stop, step, j), expected, strict=True):
            assert_same(got, want)


def test_a_reshape_is_a_view_wherever_numpys_is(target, arrays):
    f = jit(
        """void f(ndarray<int, 3> a, long n, long m) {
             auto view = a.reshaped(n, -1, m);
             for (auto i : prange(view.shape(0)))
               for (auto j : prange(view.shape(1)))
                 for (auto k : prange(view.shape(2))) view(i, j, k) += 100 * i + 10 * j + k;
           }""",
        target,
    )
    outcomes = set()
    for _ in range(100):
        a = arrays.laid_out(arrays.values(arrays.shape([3], (1, 2, 4, 6)), "i4"))
        n = arrays.pick([d for d in (1, 2, 3, 4) if a.size % d == 0])
        m = arrays.pick([d for d in (1, 2, 4, 6) if a.size // n % d == 0])
        i, j, k = np.indices((n, a.size // n // m, m))
        expected = on_host(a) + (100 * i + 10 * j + k).reshape(a.shape).astype("i4")
        try:
            f(a, n, m)
            assert_same(a, expected)
            outcomes.add("view")
        except jitrun.KernelError as error:
            assert "without moving its elements" in str(error)
            assert not a.flags.c_contiguous
            outcomes.add("refused")
    assert outcomes == {"view", "refused"}


def test_views_of_one_array_that_overlap_keep_the_serial_answer(target, arrays):
    f = jit(
        """void f(ndarray<long> a, int shift) {
             auto to = a(slice(shift, none)), from = a(slice(none, none, 2));
             for (int i = 0; i < from.size() - shift; ++i) to[i] += from[i];
           }""",
        target,
    )
    a = arrays.values((5001,), "i8")
    expected = a.copy()
    for i in range(2501 - 3):
        expected[3 + i] += expected[2 * i]
    f(a, 3)
    assert_same(a, expected)


def test_the_proof_sees_through_views_made_in_the_loop():
    f = jit(
        """void f(ndarray<float, 2> a) {
             for (int j = 0; j < a.shape(1); ++j) jitrun::assign(a(all, j), j);
             for (int j = 0; j < a.shape(1); ++j) a.transposed()[j][0] += a(1, j);
             for (int j = 0; j < a.shape(0) - 1; ++j) a(slice(1, none), 0)[j] = a(j, 0);
             for (int j = 0; j < a.shape(1); ++j) a.transposed()(j, 1) = a(j, 0);
             for (int j = 0; j < a.shape(0); ++j) a.reshaped(-1)[j] = a(j, 0);
           }""",
        "parallel",
    )
    lines = f.inspect("loops", np.zeros((3, 3), "f4")).splitlines()
    assert [line.split(": ")[1] for line in lines] == ["parallel"] * 2 + ["serial"] * 3


def test_iterators_honour_strides_and_a_pointer_takes_a_shape(target, arrays):
    f = jit(
        """#include <algorithm>
           void f(double* data, int n, int m) {
             ndarray<double, 2> a(data, n, m);
             for (auto j : prange(m)) {
               auto column = a(slice(none, none, -1), j);
               std::sort(column.begin(), column.end());
               for (double& each : column) each += j;
             }
           }""",
        target,
    )
    a = arrays.random.random((70, 33))
    expected = np.sort(a, axis=0)[::-1] + np.arange(33)
    f(a, *a.shape)
    assert_same(a, expected)


def test_assign_reads_first(target, arrays):
    f = jit(
        """void f(ndarray<float, 2> a, ndarray<const signed char> x) {
             jitrun::assign(a, a.transposed());
             jitrun::assign(a(slice(1, none)), a(slice(none, -1)));
             jitrun::assign(a(all, 0), x);
             for (auto i : prange(a.shape(0))) {
               jitrun::assign(a[i], a(i, slice(none, none, -1)));
               jitrun::assign(a(i, slice(2)), 7);
             }
           }""",
        target,
    )
    for n in (1, 5, 601):
        a, x = arrays.values((n, n), "f4"), arrays.values((n,), "i1")
        expected = a.T.copy()
        expected[1:] = expected[:-1].copy()
        expected[:, 0] = x
        expected = expected[:, ::-1].copy()
        expected[:, :2] = 7
        given = arrays.laid_out(a)
        f(given, x)
        assert_same(given, expected)


def test_temporaries_are_swapped_captured_and_returned_with_numbers(target, arrays):
    f = jit(
        """struct State { int steps; jitrun::array<double> now;
                          double first; jitrun::array<double> old; };
           State f(ndarray<const double> x, int steps) {
             State s{steps, jitrun::copy(x)};
             for (int t = 0; t < steps; ++t) {
               auto next = jitrun::zeros<double>(x.size());
               next[0] = t;
               for (long i = 1; i < x.size(); ++i) next[i] = s.now[i - 1] + s.now[i];
               s.old = s.now;
               std::swap(s.now, next);
             }
             s.first = s.now[1];
             return s;
           }""",
        target,
    )
    x = arrays.values((40001,), "f8")
    old = now = x
    for t in range(30):
        old, now = now, np.concatenate([[t], now[:-1] + now[1:]])
    given = arrays.laid_out(x)
    state = f(given, 30)
    assert (state._fields, state.steps, state.first) == (
        ("steps", "now", "first", "old"),
        30,
        now[1],
    )
    assert type(state.now) is type(given)
    assert_same(state.now, now)
    assert_same(state.old, old)
    assert f(given, 0).old.shape == (0,)


IN_A_LOOP = """void f(ndarray<float, 2> a) {
  for (auto i : prange(a.shape(0))) {
    auto t = jitrun::copy(a[i]);
    for (long j = 0; j < t.size(); ++j) a(i, j) = t[t.size() - 1 - j];
  }
}"""


@pytest.mark.parametrize("on", ["cpu", "parallel"])
def test_a_cpu_loop_makes_arrays(on):
    a = np.arange(300_000, dtype="f4").reshape(-1, 30)
    expected = a[:, ::-1].copy()
    jit(IN_A_LOOP, on)(a)
    assert_same(a, expected)


def test_what_a_gpu_cannot_do_is_a_compile_error(gpu):
    with pytest.raises(jitrun.CompileError, match=r":4:.*cannot make an array. Make one before"):
        jit(IN_A_LOOP, "cuda")(np.zeros((2, 2), "f4"))
    source = (
        "auto f(ndarray<int> x, int k) { return jitrun::select(x, [&](int v) { return v > k; }); }"
    )
    with pytest.raises(jitrun.CompileError, match=r"host's variable 'k'\. Capture by value"):
        jit(source, "cuda")(np.zeros(2, "i4"), 1)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("x(slice(0, 1, n))", "a slice's step is 0"),
        ("x.reshaped(2, n + 4)", r"cannot reshape \(6\) to \(2, 4\)"),
        ("x.reshaped(n, -1)", r"cannot reshape \(6\) to \(0, -1\)"),
        ("jitrun::assign(x, x(slice(n + 2)))", r"the shape \(2\) to a view of the shape \(6\)"),
        ("jitrun::empty<int>(3, n - 1)", r"no array has the shape \(3, -1\)"),
        (
            "jitrun::zeros<int>(n + (1L << 40), 1L << 40)",
            r"no array has the shape \(1099511627776,",
        ),
        ("jitrun::empty<char>(n + (1L << 50))", "no memory is left.* 1125899906842624 bytes"),
        ("jitrun::inclusive_scan(x, kept)", "differ in length: 6 and 1000000"),
    ],
)
def test_bad_sizes_name_the_line_and_the_numbers(target, statement, message):
    f = jit(
        f"""void f(ndarray<int> x, long n) {{
              auto kept = jitrun::zeros<int>(1000000);
              {statement};
            }}""",
        target,
    )
    with pytest.raises(jitrun.KernelError, match=f":4: .*{message}"):
        f(np.zeros(6, "i4"), 0)


def test_a_failure_frees_the_arrays(run_script):
    growth = run_script("""
        import resource, jitrun
        f = jitrun.jit('''void f(long n) {
          auto a = jitrun::zeros<char>(n);
          for (auto i : prange(2)) { auto b = jitrun::zeros<char>(n); assert(b[i] == 1); }
        }''', target="parallel")
        def fail(times):
            for _ in range(times):
                try: f(8 << 20)
                except jitrun.KernelError: pass
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        print(-fail(5) + fail(60))""")
    assert int(growth) < 100


def test_boundscheck_knows_a_views_own_extent(target):
    f = jit(
        "void f(ndarray<int, 2> a) { for (auto i : prange(3)) a(slice(2), 1)[i] = 1; }",
        target,
        boundscheck=True,
    )
    with pytest.raises(jitrun.KernelError, match=r"index 2 .* 2"):
        f(np.zeros((5, 5), "i4"))


def test_the_sources_own_names_keep_their_meaning():
    f = jitrun.jit("""int sort(ndarray<int>) { return 1; }
                      template <class A> int copy(A, A) { return 2; }
                      int f() { auto a = jitrun::empty<int>(2);
                                return sort(a) + 10 * copy(a, a); }""")
    assert f() == 21


def test_a_view_cannot_be_returned():
    with pytest.raises(jitrun.CompileError, match="does not own its elements"):
        jitrun.jit("auto f(ndarray<int> x) { return x; }")(np.zeros(1, "i4"))


def test_a_struct_of_arrays_takes_a_tuple_or_a_dataclass(target):
    f = jit(
        """struct Column { ndarray<const double> values; ndarray<const bool> valid; double fill; };
           auto f(Column c, int scale) {
             auto out = jitrun::empty<double>(c.values.size());
             for (long i = 0; i < out.size(); ++i)
               out[i] = scale * (c.valid[i] ? c.values[i] : c.fill);
             return out;
           }""",
        target,
    )
    values, valid = np.arange(4.0), np.array([True, False, True, False])
    shuffled = dataclasses.make_dataclass("Shuffled", ["fill", "values", "valid"])
    named = collections.namedtuple("Named", ["a", "b", "c"])
    for column in (values, valid, 2.5), named(values, valid, 2.5), shuffled(2.5, values, valid):
        assert_same(f(column, 2), np.array([0.0, 5, 4, 5]))
        assert_same(f(scale=2, c=column), np.array([0.0, 5, 4, 5]))
    with pytest.raises(jitrun.ArgumentError, match="'c' has 2 members, but the parameter has 3"):
        f((values, valid), 2)
    with pytest.raises(jitrun.ArgumentError, match=r"'c\.valid' is"):
        f((values, values, 1), 2)
