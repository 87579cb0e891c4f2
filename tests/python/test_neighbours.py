"""target="auto", and sharing arrays and the GPU with other libraries."""

import ctypes
import pickle

import numpy as np
import pytest

import jitrun
from jitrun import prange

ADD_ONE = "void f(ndarray<float> a) { for (auto i : prange(a.size())) a[i] += 1; }"
LATE = """__global__ void late(float* x) {
  for (auto start = clock64(); clock64() - start < 200'000'000;) {} *x = 1; }"""
COPIED = 2


@jitrun.jit(target="auto")
def scale(a, k):
    for i in prange(len(a)):
        a[i] *= k


def test_auto_says_where_it_ran_and_why():
    a = np.ones(10)
    report = scale.call(a, 3.0).report
    target, _, _, _, _ = report
    assert (target, scale.target, list(a)) == ("cpu", "auto", [3] * 10)
    assert "expected to be fastest" in pickle.loads(pickle.dumps(report)).reason
    assert jitrun.jit(ADD_ONE).call(np.ones(1, "f4")).report.reason == ""


def test_auto_serves_each_decorator_at_each_size(capsys):
    @jitrun.vectorize(target="auto")
    def wave(x):
        return np.sin(x) * np.exp(-x)

    @jitrun.jit(target="auto")
    def loud(a):
        total = 0.0
        for i in prange(len(a)):
            total += np.sqrt(a[i]) ** 1.5
        print(len(a) / 2)
        return total

    for n in (5, 2_000_000):
        x = np.linspace(0, 1, n)
        for _ in range(8):
            np.testing.assert_allclose(wave(x), np.sin(x) * np.exp(-x), rtol=1e-12)
            assert loud(x) == pytest.approx((x**0.75).sum())
        assert capsys.readouterr().out == f"{n / 2}\n" * 8


def test_auto_takes_gpu_arrays_to_cuda(gpu):
    a = jitrun.to_device(np.ones(10))
    assert scale.call(a, 2.0).report.target == "cuda"
    assert list(a.to_host()) == [2] * 10


def flags_of(capsule):
    pointer = ctypes.pythonapi.PyCapsule_GetPointer
    pointer.restype, pointer.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
    return ctypes.c_uint64.from_address(pointer(capsule, b"dltensor_versioned") + 24)


def test_dlpack_copies_when_asked_and_a_copy_is_not_written():
    own = jitrun.Array.zeros(3, "f4", place="host")
    np.from_dlpack(own, copy=True)[0] = 1
    np.from_dlpack(own)[1] = 2
    assert list(own.to_host()) == [0, 2, 0]
    capsule = own.__dlpack__(copy=True, max_version=(1, 0))
    assert flags_of(capsule).value & COPIED

    class Copier:
        def __dlpack__(self, **options):
            return np.ones(3, "f4").__dlpack__(max_version=(1, 0), copy=True)

    with pytest.raises(jitrun.ArgumentError, match="read-only"):
        jitrun.jit(ADD_ONE)(Copier())
    assert jitrun.jit("float f(ndarray<const float> a) { return a[2]; }")(Copier()) == 1


def test_a_gpu_array_is_copied_for_dlpack(gpu):
    cupy = pytest.importorskip("cupy")
    own = jitrun.to_device(np.ones(3, "f4"))
    cupy.from_dlpack(own, copy=True)[0] = 5
    assert list(np.from_dlpack(own, device="cpu", copy=True)) == [1, 1, 1]


def test_the_cuda_array_interface_is_in_order_with_any_stream(gpu):
    cupy = pytest.importorskip("cupy")
    late, x = jitrun.jit(LATE, target="cuda"), jitrun.Array.zeros(1, "f4")
    late[1, 1, cupy.cuda.Stream(non_blocking=True)](x)
    assert cupy.asarray(x).get()[0] == 1
    assert jitrun.Array.empty(0).__cuda_array_interface__["data"][0] == 0


def test_pytorch_captures_first_calls_and_new_outputs(gpu):
    torch = pytest.importorskip("torch")
    t, own = torch.zeros(1000, device="cuda"), jitrun.to_device(np.full(1000, 10, "f4"))
    dropped = jitrun.Array.zeros(1 << 20), jitrun.jit(ADD_ONE, target="cuda")
    dropped[1](t)
    add = jitrun.vectorize("float f(float a, float b) { return a + b; }", target="cuda")
    total = jitrun.reduce("float f(float a, float b) { return a + b; }", target="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        del dropped
        jitrun.jit(ADD_ONE, target="cuda")(t)
        scale(t, 2)
        out = add(t, own) * 2
        with pytest.raises(jitrun.TargetError, match="cannot be captured"):
            total(t)
    jitrun.release_device_memory()
    graph.replay()
    graph.replay()
    assert out.tolist() == [40] * 1000
