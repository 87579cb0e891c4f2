"""A Function as a Python object: pickling, and what it says of itself."""

import copy
import functools
import inspect
import multiprocessing
import operator
import pickle
import pydoc
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import jitrun

ADD = "double add(double x, double y) { return x + y; }"
COUNTER = "int count() { static int calls = 0; return ++calls; }"
SCALE = """
    __constant__ float factor;
    __global__ void scale(float* a) { a[threadIdx.x] *= factor; }"""


@pytest.fixture(scope="module")
def elsewhere():
    """Calls a function in one spawned process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield lambda function, *args, **keywords: pool.submit(function, *args, **keywords).result()


def launch(kernel, a):
    kernel[1, a.size](a)
    return a


def test_each_form_runs_in_another_process(elsewhere):
    a = np.arange(6.0).reshape(2, 3)
    first = "void first(ndarray<const double> a, double& out) { out = a[0]; }"
    left = "double left(jitrun::window<double, 2> a) { return a(0, -1); }"
    assert elsewhere(jitrun.jit(ADD), 1, y=2) == 3
    assert elsewhere(jitrun.vectorize(ADD), a, 1).tolist() == (a + 1).tolist()
    assert elsewhere(jitrun.guvectorize(first, "(n)->()"), a).tolist() == [0, 3]
    assert elsewhere(jitrun.reduce(ADD, axis=1), a).tolist() == [3, 12]
    assert elsewhere(jitrun.stencil(left, border="wrap"), a).tolist() == np.roll(a, 1, 1).tolist()


def test_options_travel(elsewhere):
    f = jitrun.jit("int f() { return N; }", defines={"N": 7}, target="parallel", cuda={"opt": 1})
    f._quiet()
    assert elsewhere(operator.attrgetter("target"), f) == "parallel"
    assert elsewhere(f) == 7


def test_a_worker_registers_each_function_once(elsewhere):
    one, other = jitrun.jit(COUNTER), jitrun.jit(COUNTER)
    assert [elsewhere(f) for f in (one, one, other, one, other)] == [1, 2, 1, 3, 2]


def test_in_its_own_process_a_function_unpickles_as_itself():
    f = jitrun.jit(ADD)
    assert pickle.loads(pickle.dumps(f)) is copy.deepcopy(f) is f


def test_a_pickle_outlives_its_function():
    assert pickle.loads(pickle.dumps(jitrun.jit(ADD)))(1, 2) == 3


def test_a_modules_function_takes_its_variables_along(elsewhere):
    module = jitrun.load(SCALE)
    for factor in 2, 5:
        module.set("factor", factor)
        scaled = elsewhere(launch, module.function("scale"), np.ones(2, "f4"))
        assert scaled.tolist() == [factor, factor]


def test_an_instantiation_keeps_its_arguments(elsewhere):
    module = jitrun.load("namespace n { template <int K> int f() { return K; } }")
    assert elsewhere(module.function("n::f<4>")) == 4


@pytest.mark.parametrize("then", ["stays", "changes", "goes"])
def test_a_file_is_as_it_was_loaded(elsewhere, tmp_path, then):
    path = tmp_path / "f.cpp"
    path.write_text('#include "beside.h"\nint f(int x) { assert(x); return BESIDE; }')
    (tmp_path / "beside.h").write_text("#define BESIDE 3")
    f = jitrun.load_file(path).function()
    if then == "changes":
        path.write_text("int f(int) { return 0; }")
    elif then == "goes":
        path.unlink()
    assert elsewhere(f, 1) == 3
    with pytest.raises(jitrun.KernelError, match=r"f\.cpp:2"):
        elsewhere(f, 0)


def test_a_runtimes_headers_and_cache_travel(elsewhere, tmp_path):
    runtime = jitrun.Runtime(cache_dir=tmp_path)
    functions = []
    for k in 1, 2:
        runtime.add_header("k.h", f"constexpr int k = {k};")
        functions.append(runtime.jit('#include "k.h"\nint f() { return k; }'))
    entries = runtime.cache_info().entries
    assert [elsewhere(f) for f in functions] == [1, 2]
    assert runtime.cache_info().entries > entries


def test_struct_results_travel(elsewhere):
    f = jitrun.jit("""
        struct Inner { int a[2]; };
        struct Outer { Inner inner; double in; };
        Outer f() { return {{{1, 2}}, 0.5}; }""")
    result = elsewhere(f)
    assert result == (((1, 2),), 0.5)
    assert result.inner.a == (1, 2)
    assert type(result) is type(f())


def test_joblib():
    joblib = pytest.importorskip("joblib")
    add = jitrun.jit(ADD)
    assert joblib.Parallel(2)(joblib.delayed(add)(k, 1) for k in range(4)) == [1, 2, 3, 4]


def test_name_docstring_and_signature():
    f = jitrun.jit("namespace n { float f(ndarray<const float> a, int k = 0) { return a[k]; } }")
    assert (f.__name__, f.__qualname__) == ("f", "n::f")
    assert f.__doc__ == "n::f(ndarray<const float> a, int k = ...)"
    assert str(inspect.signature(f)) == "(a: 'ndarray<const float>', k: 'int' = Ellipsis)"
    assert f.__doc__ in pydoc.render_doc(f)
    assert jitrun.Function.__doc__.startswith("C++ that is compiled")


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("int f(int x) { return 0; } int f(float x) { return 1; }", ["x"]),
        ("int f(int x) { return 0; } int f(int x, int y) { return 1; }", ["args", "keywords"]),
        ("int f(int a, int lambda, int b) { return 0; }", ["a", "lambda_", "b"]),
        ("struct S { ndarray<int> a, b; }; int f(S s, int k) { return 0; }", ["s", "k"]),
        ("__global__ void f(int* p) {}", ["p"]),
        ("auto f(auto x) { return x; }", ["x"]),
    ],
)
def test_parameter_names(source, names):
    f = jitrun.jit(source)
    assert list(inspect.signature(f).parameters) == names
    assert f.__doc__.count("f(") == source.count(" f(")


def test_wraps_and_partial():
    add = jitrun.jit(ADD)
    wrapper = functools.wraps(add)(lambda *args: add(*args))
    assert (wrapper.__name__, wrapper.__doc__) == ("add", "add(double x, double y)")
    assert inspect.signature(wrapper) == inspect.signature(add)
    increment = functools.partial(add, 1)
    assert increment(2) == pickle.loads(pickle.dumps(increment))(y=2) == 3
    assert list(inspect.signature(increment).parameters) == ["y"]

    functools.update_wrapper(add, launch)
    assert (add.__name__, add(1, 2)) == ("launch", 3)
