"""What Python functions are told when they cannot be compiled, or fail: in Python's own terms."""

import inspect
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import jitrun
from jitrun import cuda, jit, njit, prange


def line_of(function, marker="# here"):
    lines, first = inspect.getsourcelines(getattr(function, "py_func", function))
    return first + next(k for k, line in enumerate(lines) if marker in line)


def grows(a):
    found = []  # here
    for x in a:
        found.append(x)


def counts(a):
    seen = {}  # here
    seen[1] = a


def spells(a):
    return "n" + "m"  # here


def solves(a):
    return np.linalg.solve(a, a)  # here


class Box:
    size = 1


def boxes(a):
    return Box()  # here


def differs(a):
    b = 1
    if a[0] > 0:  # here
        b = a
    return b


def unknown(a):
    return np.fft.fft(a)  # here


def misspelt(a):
    return b  # here  # noqa: F821


def too_early(a):
    for _ in a:
        y = x  # here  # noqa: F821
        x = y  # noqa: F841


def catches(a):
    try:  # here
        return a[0]
    except IndexError:
        return 0


def in_kernel_only(a):
    return cuda.grid(1)  # here


def floating_index(a):
    return a[a[0]]  # here


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (grows, "list that grows.*np.empty"),
        (counts, "dict.*searchsorted"),
        (spells, "string"),
        (solves, "np.linalg.solve.*from Python"),
        (boxes, "class 'Box'.*named tuple"),
        (differs, "'b' is a 1-dimensional array of float64 on one path, and a number"),
        (unknown, "np.fft.fft"),
        (misspelt, "'b' is not defined"),
        (too_early, "'x' is read before"),
        (catches, "'try'"),
        (in_kernel_only, "cuda.jit"),
        (floating_index, "integer is needed"),
    ],
)
def test_what_cannot_be_translated_is_refused_at_its_line(function, words):
    with pytest.raises(jitrun.CompileError, match=words) as caught:
        njit(function)(np.ones(3))
    assert (caught.value.file, caught.value.line) == (__file__, line_of(function))
    assert "# here" in str(caught.value)


def test_an_error_in_a_helper_names_the_call_too():
    with pytest.raises(jitrun.CompileError, match="in this call of 'grows'") as caught:
        njit(lambda a: grows(a))(np.ones(3))
    assert caught.value.line == line_of(grows)


@pytest.mark.parametrize("argument", [[1.0], {"a": 1}, Box()])
def test_an_argument_of_another_class_is_refused_where_it_is_used(argument):
    with pytest.raises(jitrun.CompileError, match=rf"{type(argument).__name__} \(pass an? "):
        njit(lambda a: a.size)(argument)


def test_target_backend_is_refused_at_the_decorator():
    with pytest.raises(jitrun.OptionError, match='Did you mean target="cuda"'):
        jit(target_backend="cuda")


def test_cuda_without_a_gpu_says_so():
    if jitrun.available("cuda"):
        pytest.skip("there is a GPU")
    with pytest.raises(jitrun.TargetError):
        jit(lambda a: a + 1, target="cuda")(np.ones(3))


def test_the_sample_runs_where_it_is_asked(target):
    sample = Path(__file__).parents[2] / "samples" / "increment.py"
    done = subprocess.run([sys.executable, sample, target], capture_output=True, text=True)
    assert done.stdout.endswith("the sum is 30000000\n"), done.stderr


def test_source_from_exec_is_refused():
    scope = {}
    exec("def f(x): return x", scope)
    with pytest.raises(jitrun.CompileError, match="source of 'f' cannot be read"):
        njit(scope["f"])(1)


class OddError(Exception):
    pass


def test_raise_and_assert_keep_their_classes(target):
    @jit(target=target)
    def check(a, kind):
        for i in prange(a.size):
            if a[i] > 1 and kind == 0:
                raise OddError(f"element {i} is odd")  # here
            assert a[i] <= 1 or kind != 1, "too large"
        return a + a[1:]

    a = np.array([0, 0, 5])
    for _ in range(2):
        with pytest.raises(
            OddError, match=rf"check: .*py:{line_of(check)}: element 2 is odd"
        ) as caught:
            check(a, 0)
        with pytest.raises(AssertionError, match="too large"):
            check(a, 1)
        with pytest.raises(ValueError, match="lengths 2 and 3"):
            check(a, 2)
        check(np.zeros(0, int), 2)
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), jitrun.KernelError)


def test_division_by_zero_follows_the_error_model():
    assert njit(lambda a, b: (a / b, a // b, a % b))(1, 0) == (np.inf, 0, 0)
    for function in (lambda a, b: a / b, lambda a, b: a // b, lambda a, b: a % b):
        with pytest.raises(ZeroDivisionError) as caught:
            njit(function, error_model="python")(1, 0)
        assert isinstance(caught.value, jitrun.KernelError)


def test_boundscheck(target):
    @jit(target=target, boundscheck=True)
    def fill(double, k):
        for i in prange(3):
            double[i, k] = 1  # here

    fill(np.zeros((3, 4)), -4)
    for k in (4, -5):
        with pytest.raises(IndexError, match=rf"py:{line_of(fill)}: .*{k}.*'double'"):
            fill(np.zeros((3, 4)), k)


def test_an_array_keeps_its_name_beside_a_helpers():
    def edges():
        bounds = np.zeros(2)
        return bounds[1:]

    @njit(parallel=True)
    def count(keys):
        counts = np.zeros(3)
        step = edges()[0]
        for i in prange(keys.size):
            counts[keys[i]] += step
        return counts

    with pytest.warns(jitrun.CompileWarning, match=r"'counts\[.*\]' is updated"):
        count(np.arange(3))


def test_racecheck_and_warnings():
    @njit(parallel=True, racecheck=True)
    def count(new, keys):
        for i in prange(keys.size):
            new[keys[i]] += 1  # here

    line = line_of(count)
    with (
        pytest.warns(
            jitrun.CompileWarning, match=rf"py:{line}: warning: .*cuda.atomic.add"
        ) as seen,
        pytest.raises(jitrun.KernelError, match=rf"(?s)py:{line}.*new\b"),
    ):
        count(np.zeros(3), np.zeros(9, int))
    assert not re.search(r"_new_|int64_t|\?", str(seen[0].message))


def test_the_loops_listing():
    @njit(parallel=True)
    def relax(a):
        for t in range(1, len(a)):  # serial
            a[t, 0] += a[t - 1, 0]
        a[1:] *= 2  # here

    listing = relax.inspect("loops", np.ones((3, 3)))
    assert re.search(rf"py:{line_of(relax, '# serial')}: serial.*a\[t - 1, 0\]", listing)
    assert f"py:{line_of(relax)}: parallel" in listing


def test_it_works_in_ipython_and_pickles_from_there(run_script):
    pytest.importorskip("IPython")
    printed = run_script(r"""
        import multiprocessing, pickle
        from IPython.core.interactiveshell import InteractiveShell
        shell = InteractiveShell.instance()
        shell.run_cell("import jitrun\nSTEP = 1\ndef less(n): return n - STEP")
        shell.run_cell("@jitrun.njit\ndef f(n):\n    return 1 if n < 2 else n * f(less(n))")
        shell.run_cell("print(f(5))")
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print(pool.map(shell.user_ns["f"], [3, 4]))
    """)
    assert printed.splitlines() == ["120", "[6, 24]"]


def test_a_write_that_a_reshape_would_lose_is_refused():
    @njit
    def writes(a):
        a.reshape(2, 2)[0, 0] = 7

    @njit
    def returns(a):
        return a.reshape(2, 2)

    a = np.arange(8.0)
    with pytest.raises(jitrun.CompileError, match="the reshape of one with gaps"):
        writes(a[::2])
    with pytest.raises(jitrun.CompileError, match="the reshape of one with gaps"):
        njit(lambda b: writes(b.reshape(2, 2)))(a[::2])
    with pytest.raises(jitrun.CompileError, match="the reshape of one with gaps"):
        njit(lambda b: writes(returns(b)))(a[::2])
    with pytest.raises(jitrun.CompileError, match="the reshape of one with gaps"):
        njit(lambda b: writes(b.reshape(2, 2) if b[0] else np.zeros((2, 2))))(a[::2])
    writes(a[:4])
    assert returns(a[::2]).tolist() == [[7, 2], [4, 6]]
