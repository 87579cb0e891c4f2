"""A Function as a C function pointer, as SciPy takes them."""

import ctypes
import gc
import math
import sys

import numpy as np
import pytest
from scipy import LowLevelCallable, integrate, ndimage

import jitrun


def integral(f, *limits, **options):
    return integrate.quad(LowLevelCallable(f.ctypes), *limits, **options)[0]


@pytest.mark.parametrize("register", [jitrun.jit, jitrun.vectorize])
def test_quad(register):
    assert integral(register("double f(double x) { return sin(x); }"), 0, math.pi) == pytest.approx(
        2
    )


def test_pointers():
    f = jitrun.jit("double f(int n, const double* x) { return x[0] * x[n - 1]; }")
    assert integral(f, 0, 1, args=(6,)) == pytest.approx(3)
    least = jitrun.jit("""
        int least(double* values, long count, double* result, void* data) {
          *result = values[0];
          for (long i = 1; i < count; ++i) *result = min(*result, values[i]);
          return 1;
        }""")
    a = np.random.default_rng(0).random((5, 5))
    filtered = ndimage.generic_filter(a, LowLevelCallable(least.ctypes), 3)
    assert filtered.tolist() == ndimage.minimum_filter(a, 3).tolist()


def test_each_pointer_keeps_its_own_function_alive():
    pointers = [jitrun.jit(f"float f(short x) {{ return x + {k}; }}").ctypes for k in range(3)]
    gc.collect()
    assert [pointer(-1) for pointer in pointers] == [-1, 0, 1]


def test_the_address_is_the_pointers():
    f = jitrun.jit(
        "template <class T> T f(T x) { return x * N; }", entry="f<int>", defines={"N": 3}
    )
    assert ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)(f.address)(2) == 6
    assert f.address == ctypes.cast(f.ctypes, ctypes.c_void_p).value


def test_workers_may_print_while_the_caller_holds_the_gil(capsys):
    f = jitrun.jit(
        'void f() { for (auto i : prange(9999)) printf("."); }', parallel=True, threads=4
    )
    ctypes.PYFUNCTYPE(None)(f.address)()
    assert capsys.readouterr().out == "." * 9999


def test_a_failure_is_reported_and_gives_nan(monkeypatch):
    reports = []
    monkeypatch.setattr(sys, "unraisablehook", reports.append)
    f = jitrun.jit("double f(double x) { assert(x > 0); return x; }")
    assert math.isnan(f.ctypes(-1))
    assert [type(report.exc_value) for report in reports] == [jitrun.KernelError]
    assert str(reports[0].exc_value).startswith("f: <source>:1: ")
    with pytest.warns(integrate.IntegrationWarning):
        assert math.isnan(integral(f, -1, 1))
    assert f.ctypes(2) == 2


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("auto f(auto x) { return x; }", "each call decides the type of 'x'"),
        ("int f(int) { return 0; } int f(float) { return 1; }", "overloads"),
        ("int f(ndarray<int> a) { return 0; }", "'a' is ndarray<int>"),
        ("struct S { int x; }; S f() { return {}; }", "returns neither"),
        ("__global__ void f() {}", "only a jit function"),
    ],
)
def test_functions_that_c_cannot_call(source, message):
    f = jitrun.jit(source)
    with pytest.raises(jitrun.ArgumentError, match=message):
        _ = f.ctypes
    assert not hasattr(f, "address")
