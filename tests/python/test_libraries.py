"""PyTorch's, CuPy's and Numba's arrays, and our own on the GPU: no copies, and streams in order."""

import gc

import numpy as np
import pytest

import jitrun

ADD = """
template <class T> void add(ndarray<T> to, ndarray<const T> from) {
  for (auto i : prange(to.size())) to[i] += from[i];
}"""
TWICE = "float twice(float x) { return 2 * x; }"

# About 50 ms pass before the write, so whatever is not ordered after it sees the old value.
LATE = """
__global__ void late(float* x, float value) {
  for (const long start = clock64(); clock64() - start < 100'000'000;) {}
  x[0] = x[0] * 10 + value;
}"""


class Torch:
    def __init__(self):
        self.lib = pytest.importorskip("torch")
        self.array_type = self.lib.Tensor
        self.new_stream = self.lib.cuda.Stream
        self.using = self.lib.cuda.stream

    def array(self, values):
        return self.lib.tensor(values, dtype=self.lib.float32, device="cuda")

    def address(self, array):
        return array.data_ptr()


class CuPy:
    def __init__(self):
        self.lib = pytest.importorskip("cupy")
        self.array_type = self.lib.ndarray

    def array(self, values):
        return self.lib.array(values, "f4")

    def address(self, array):
        return array.data.ptr

    def new_stream(self):
        return self.lib.cuda.Stream(non_blocking=True)

    def using(self, stream):
        return stream


@pytest.fixture(params=[Torch, CuPy])
def library(request, gpu):
    return request.param()


@pytest.fixture
def late(gpu):
    kernel = jitrun.jit(LATE, target="cuda")
    kernel[1, 1].call(jitrun.Array.zeros(1, "f4"), 0).wait()
    return kernel


def test_device_arrays_are_used_where_they_lie(library):
    add = jitrun.jit(ADD, target="cuda")
    x = library.array([1, 2, 3, 4])
    assert add.call(x[::2], x[1::2]).report.bytes_moved == 0
    add(x, np.ones(4, "f4"))
    assert x.tolist() == [4, 3, 8, 5]
    with (
        pytest.raises(jitrun.ArgumentError, match="GPU memory"),
        library.using(library.new_stream()),
    ):
        jitrun.jit(ADD)(x, x)


def test_an_output_is_of_the_inputs_library_and_on_their_stream(library, late):
    twice = jitrun.vectorize(TWICE, target="cuda")
    with library.using(library.new_stream()):
        x = library.array([0])
        twice(x)
        late[1, 1](x, 3)
        doubled = twice(x)
        assert type(doubled) is library.array_type
        assert doubled.tolist() == [6]
        assert twice(x, out=doubled) is doubled


@pytest.mark.parametrize("explicit", [False, True])
def test_a_call_is_in_order_with_the_current_stream(library, late, explicit):
    other = library.new_stream() if explicit else None
    with library.using(current := library.new_stream()):
        x = library.array([0])
        x += 0  # Loading a library's kernel would wait for the GPU, and hide a fault.
        late[1, 1, current](x, 1)
        x += 1
        late[1, 1, other](x, 3)
        x += 1
        assert x.tolist() == [24]


def test_a_launch_does_not_wait(library, late):
    with library.using(current := library.new_stream()):
        result = late[1, 1].call(library.array([0]), 1)
        assert not (current.query() if isinstance(library, Torch) else current.done)
        result.wait()
        assert current.query() if isinstance(library, Torch) else current.done


def test_our_arrays_are_lent_to_them_and_outlive_our_object(library, late):
    ours = jitrun.to_device(np.zeros(1, "f4"))
    address = ours.__cuda_array_interface__["data"][0]
    late[1, 1, jitrun.Stream()](ours, 5)
    with library.using(library.new_stream()):
        theirs = library.lib.from_dlpack(ours)
        del ours
        gc.collect()
        assert (theirs.tolist(), library.address(theirs)) == ([5], address)


def test_our_arrays_and_theirs_mix_on_a_side_stream(library, late):
    add = jitrun.jit(ADD, target="cuda")
    ours = jitrun.Array.zeros(1, "f4")
    with library.using(library.new_stream()):
        theirs = library.array([1])
        add(theirs, ours)
        late[1, 1](ours, 5)
        add(theirs, ours)
        assert theirs.tolist() == [6]


def test_two_libraries_on_two_streams(late):
    torch, cupy = Torch(), CuPy()
    add = jitrun.jit(ADD, target="cuda")
    with torch.using(torch.new_stream()), cupy.new_stream():
        x, y = torch.array([0]), cupy.array([0])
        add(x, y)
        late[1, 1](y, 4)
        add(x, y)
        assert x.tolist() == [4]


def test_cupy_negative_strides(gpu):
    cupy = CuPy()
    x = cupy.array([0, 0, 0])
    jitrun.jit(ADD, target="cuda")(x, cupy.array([1, 2, 3])[::-1])
    assert x.tolist() == [3, 2, 1]


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i8", "f2", "f8", "c8"])
def test_cupy_types_and_layouts(gpu, dtype):
    cupy = CuPy().lib
    copy = jitrun.jit(
        """template <class T> void copy(ndarray<T, 2> to, ndarray<const T, 2> from) {
             for (auto i : prange(to.shape(0)))
               for (auto j : prange(to.shape(1))) to(i, j) = from(i, j);
           }""",
        target="cuda",
    )
    host = np.arange(24).reshape(4, 6).astype(dtype)
    for part in (np.s_[1:, ::2], np.s_[:0]):
        to = cupy.asarray(np.zeros_like(host[part].T))
        copy(to, cupy.asarray(host)[part].T)
        assert np.array_equal(to.get(), host[part].T)


def test_an_unknown_dlpack_lender_is_waited_for(late):
    class Opaque:
        def __dlpack__(self, **options):
            return x.__dlpack__(**options)

    cupy = CuPy()
    with cupy.new_stream():
        x = cupy.array([0])
        late[1, 1](x, 1)
        late[1, 1](Opaque(), 2)
        assert x.tolist() == [12]


def test_numba_device_arrays_and_streams(late):
    cuda = pytest.importorskip("numba.cuda")
    if not cuda.is_available():
        pytest.skip("Numba finds no GPU")
    stream = cuda.stream()
    x = cuda.to_device(np.zeros(1, "f4"), stream)
    late[1, 1](x, 1)
    late[1, 1, stream](x, 2)
    assert x.copy_to_host().tolist() == [12]
    assert cuda.as_cuda_array(jitrun.to_device(np.arange(2))).copy_to_host().tolist() == [0, 1]


def test_torch_on_the_host():
    torch = pytest.importorskip("torch")
    x = torch.arange(4.0)
    jitrun.jit(ADD)(x[::2], x[1::2])
    doubled = jitrun.vectorize(TWICE)(x)
    assert torch.equal(doubled, torch.tensor([2.0, 2, 10, 6]))
    assert jitrun.jit("float f(float x) { return x; }")(x.sum()) == 10
    narrow = torch.randn(1000).bfloat16()
    assert torch.equal(jitrun.vectorize(TWICE)(narrow), 2 * narrow)
    for bad, message in [
        (torch.nn.Parameter(x), "detach"),
        (x.to(torch.complex64).conj(), "resolve_conj"),
        (x.to_sparse(), "cannot lend"),
    ]:
        with pytest.raises(jitrun.ArgumentError, match=f"'to' is .*{message}"):
            jitrun.jit(ADD)(bad, bad)


def test_our_own_arrays_streams_and_events(late):
    first, second = jitrun.Stream(), jitrun.Stream()
    x = jitrun.to_device(np.ones(1, "f4"))
    pinned = jitrun.Array.zeros(1, "f4", place="pinned")
    start = first.record()
    late[1, 1](x, 2, stream=first)
    done = first.record()
    second.after(done)
    x.copy_to(pinned, second)
    second.wait()
    assert np.asarray(pinned).tolist() == [12]
    assert done.milliseconds_since(start) > 10

    doubled = jitrun.vectorize(TWICE, target="cuda")(x)
    assert repr(doubled) == "<jitrun.Array float32 (1,), place='device'>"
    assert doubled.to_host().tolist() == [24]
    with pytest.raises(jitrun.ArgumentError, match="to_host"):
        np.asarray(doubled)


def test_structs_on_the_device(gpu):
    host = np.array([(1.5, 2)], np.dtype([("x", "f8"), ("n", "i4")], align=True))
    ours = jitrun.to_device(host)
    source = "struct P { double x; int n; }; __global__ void f(P* p) { p->x *= p->n; }"
    jitrun.jit(source, target="cuda")[1, 1](ours)
    assert ours.to_host()["x"].tolist() == [3]
