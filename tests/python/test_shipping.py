"""Bundles, and compiling in the background."""

import os
import pickle
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest

import jitrun

BUILD = Path(jitrun.__file__).absolute().parents[2]
if not (BUILD / "bin" / "jitrun").exists():  # The module was built alone.
    BUILD = Path(__file__).resolve().parents[2] / "build"

APP = """
import sys
import numpy as np
from jitrun import cuda, guvectorize, jit, prange, stencil, vectorize

target, n = sys.argv[1], int(sys.argv[2])

def square(x):
    return x * x

@jit(target=target)
def norm(a):
    total = 0.0
    for i in prange(len(a)):
        total += square(a[i])
    return total

@vectorize(target=target)
def add(a, b):
    return a + b

@guvectorize("(n)->()", target=target)
def last(row, out):
    out[0] = row[-1]

@stencil(target=target)
def ahead(a):
    return a[1]

@cuda.jit(target=target)
def double(a):
    i = cuda.grid(1)
    if i < a.size:
        a[i] *= 2

a, out = np.arange(n, dtype=float), np.zeros(2)
assert norm(a) == (a * a).sum()
assert norm(a[1:2]) == 1
assert (add(a, 1.5) == a + 1.5).all()
assert add.reduce(a) == a.sum()
last(a.reshape(2, -1), out)
assert list(out) == [n / 2 - 1, n - 1]
assert (ahead(a)[:-1] == a[1:]).all()
print(double.forall(n).call(a).report.cache)
assert a[-1] == 2 * (n - 1)
"""


def run(*command, **environment):
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode == 0, done.stderr
    return done.stdout


def bundle(*arguments):
    run(BUILD / "bin" / "jitrun", "bundle", *arguments, "--cpu", "x86-64-v2", "--arch", "sm_80")


def test_python_functions_run_from_a_bundle_in_another_folder(target, tmp_path):
    for folder in ("built", "installed"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "app.py").write_text(APP)
    calls, file = tmp_path / "calls.json", tmp_path / "app.jrb"
    run(sys.executable, tmp_path / "built/app.py", target, "6", JITRUN_RECORD=calls)
    bundle(calls, "--output", file)
    shipped = {"JITRUN_BUNDLES": file, "JITRUN_COMPILE": "0"}
    assert (
        run(sys.executable, tmp_path / "installed/app.py", target, "50000", **shipped) == "bundle\n"
    )

    (tmp_path / "installed/app.py").write_text(APP.replace("x * x", "x * x + 0"))
    with pytest.raises(AssertionError, match=r"(?s)TargetError.*another source text"):
        run(sys.executable, tmp_path / "installed/app.py", target, "6", **shipped)


def test_a_runtime_takes_bundles_and_its_functions_pickle(tmp_path):
    source = tmp_path / "half.cpp"
    source.write_text("auto half_of(auto x) { return x / 2; }")
    bundle(source, "x=1.0", "--output", tmp_path / "app.jrb")
    source.unlink()
    runtime = jitrun.Runtime(bundles=[tmp_path / "app.jrb"], compile=False)
    half = runtime.load_file(source).function()
    result = half.call(3.0)
    assert (result.value, result.report.cache) == (1.5, "bundle")
    with pytest.raises(jitrun.TargetError, match=r"half_of\(int64\).*half_of\(float64\)"):
        half(3)
    code = f"import pickle; print(pickle.loads({pickle.dumps(half)!r}).call(1.0).report.cache)"
    assert run(sys.executable, "-c", code) == "bundle\n"


def total(a, k):
    return a.sum() * k


def made(kind):
    if kind == "python":
        return jitrun.jit(total, cache=False)
    if kind == "kernel":
        return jitrun.jit("__global__ void f(double* a, float k) { a[0] = k; }", cache=False)
    return jitrun.jit("double f(ndarray<double> a, float k) { return a[0] * k; }", cache=False)


@pytest.mark.parametrize("kind", ["python", "source", "kernel"])
def test_compile_async_gives_a_future_and_keeps_no_array(kind):
    function, a, k = made(kind), np.ones(1 << 20), np.float32(2)
    assert not function.is_compiled(a, k)
    assert not function.is_compiled(a, k=k)
    future = function.compile_async(a, k=k)
    a = weakref.ref(a)
    assert a() is None
    assert future.result() == "off"
    assert function.is_compiled(np.ones(3), k)


def test_errors_and_stop_requests_come_through_the_future():
    function, stop = made("source"), jitrun.Stop()
    with pytest.raises(jitrun.ArgumentError, match="argument 'a'"):
        function.compile_async(np.ones(3, np.int8), 1.0).result()
    stop.request()
    with pytest.raises(jitrun.Cancelled):
        function.compile_async(np.ones(3), 1.0, stop=stop).result()
    assert not function.is_compiled(np.ones(3), 1.0)
    with pytest.raises(jitrun.ArgumentError, match=r"jitrun\.Stop"):
        function.compile_async(np.ones(3), 1.0, stop=True)
