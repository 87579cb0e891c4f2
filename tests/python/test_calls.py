"""Arguments, results, options and errors, as Python sees them."""

import array
import ast
import ctypes
import pickle
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

import jitrun

SCALE = """
void scale(ndarray<double> a, double by = 2, double plus = 0) {
  for (auto i : prange(a.size())) a[i] = a[i] * by + plus;
}"""
TOTAL = """
template <class T> T total(ndarray<const T> a) {
  T sum = 0;
  for (auto i : prange(a.size())) sum += a[i];
  return sum;
}"""
ECHO = "auto echo(auto x) { return x; }"
PARTICLE = "struct Particle { double mass; int id; };"
PARTICLE_DTYPE = np.dtype([("mass", "f8"), ("Order", "i4")], align=True)


def test_arrays_change_in_place_and_the_report_says_where(target):
    scale = jitrun.jit(SCALE, target=target)
    a = np.arange(6.0)
    assert scale(a[::-2], 10) is None
    assert a.tolist() == [0, 10, 2, 30, 4, 50]
    report = scale.call(a, 1).report
    assert (report.target, report.device) == (target, scale.device)
    assert report.bytes_moved == (2 * a.nbytes if target == "cuda" else 0)


def test_no_layout_is_copied():
    probe = jitrun.jit("""
        struct Seen { uint64_t address; float value; };
        Seen probe(ndarray<const float, 2> a) { return {(uint64_t)a.data(), a(1, 2)}; }""")
    base = np.arange(48, dtype="f4").reshape(6, 8)
    for a in (base, base.T, base[::-1, ::2], np.broadcast_to(base[0], (3, 8))):
        assert probe(a) == (a.ctypes.data, a[1, 2])


@pytest.mark.parametrize("dtype", "bhilqBHILQfdFD")
def test_each_element_type(dtype):
    a = np.array([1, 2, 4], dtype)
    result = jitrun.jit("#include <complex>\n" + TOTAL)(a)
    assert result == 7
    assert type(result) is type(a[0].item())


def test_scalars_keep_their_value_and_type():
    echo = jitrun.jit("#include <complex>\n#include <cuda_fp16.h>\n" + ECHO)
    for value in (True, -(2**63), 2**64 - 1, 0.1, 1 - 2j):
        assert (echo(value), type(echo(value))) == (value, type(value))
    for value in (np.True_, np.float32(0.1), np.float16(0.1), np.int8(-3), np.array(2.5)):
        assert (echo(value), type(echo(value))) == (value.item(), type(value.item()))


def test_other_buffers():
    total = jitrun.jit(TOTAL)
    assert total(b"\x01\x02") == 3
    assert total(array.array("d", [1.5, 2])) == 3.5
    assert total((ctypes.c_int * 3)(1, 2, 3)) == 6


class OnlyDLPack:
    def __init__(self, inner):
        self.inner = inner

    def __dlpack__(self, **options):
        return self.inner.__dlpack__(**options)


class OldDLPack(OnlyDLPack):
    def __dlpack__(self, stream=None):
        return self.inner.__dlpack__()


@pytest.mark.parametrize("wrap", [OnlyDLPack, OldDLPack])
def test_dlpack_lends_without_a_copy_or_a_leak(wrap):
    a = np.arange(4.0)
    view = a[::-2]
    references = sys.getrefcount(view)
    jitrun.jit(SCALE)(wrap(view))
    assert a.tolist() == [0, 2, 2, 6]
    assert sys.getrefcount(view) == references


@pytest.mark.parametrize("wrap", [OnlyDLPack, memoryview, np.asarray])
def test_read_only_data_is_not_written(wrap):
    a = np.ones(3)
    a.flags.writeable = False
    with pytest.raises(jitrun.ArgumentError, match=r"'a'.*read-only"):
        jitrun.jit(SCALE)(wrap(a))
    assert jitrun.jit(TOTAL)(wrap(a)) == 3


def test_pointers_take_none_and_arrays_of_no_dimensions():
    store = jitrun.jit("bool store(double* to) { if (to) *to = 7; return to; }")
    cell = np.zeros(())
    assert (store(None), store(cell), cell) == (False, True, 7)


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ([("mass", "f8"), ("id", "f4")], "'id' is float32 at byte 8, but in .*'id' is int32"),
        ([("mass", "i8"), ("id", "i4")], "'mass' is int64 at byte 0"),
        ([("mass", "f8"), ("id", "S4")], r"'id' is \|S4"),
        ([("mass", "f8"), ("id", "u4")], "'id' is uint32"),
        ([("id", "i4"), ("mass", "f8")], "'id' is int32 at byte 0, but in .*'mass' is float64"),
        ([("mass", "f4", 2), ("id", "i8")], r"'mass\[0\]' is float32"),
    ],
)
def test_a_structured_array_must_agree_with_the_struct(fields, problem):
    given = np.zeros(2, np.dtype(fields, align=True))
    for source, call in [
        ("void f(ndarray<Particle> p) {}", lambda f: f(given)),
        ("void f(Particle p) {}", lambda f: f(given[0])),
        ("__global__ void f(Particle* p) {}", lambda f: f[1, 1](given)),
        ("[[vectorize]] int f(Particle p) { return p.id; }", lambda f: f(given)),
        (
            "[[vectorize]] Particle f(int k) { return {1, k}; }",
            lambda f: f(np.int32([1, 2]), out=given),
        ),
    ]:
        with pytest.raises(jitrun.ArgumentError, match=problem):
            call(jitrun.jit(PARTICLE + source))


def test_a_structured_array_may_describe_the_same_bytes_another_way():
    f = jitrun.jit("""#include <complex>
        enum Kind { gas, dust };
        struct Cell { float v[2]; std::complex<float> z; Kind kind; char tag[2]; short bits : 3; };
        int f(ndarray<const Cell> c) { return c[0].kind; }""")
    names = [("x", "f4"), ("y", "f4"), ("z", "f4", 2), ("kind", "i4"), ("tag", "S2"), ("b", "u2")]
    assert f(np.ones(1, names)) == 1
    assert f(np.zeros(1, "V24")) == 0
    swapped = jitrun.jit("struct P { float x, y; }; void f(ndarray<P> p) {}")
    with pytest.raises(jitrun.ArgumentError, match="'y' is float32 at byte 0"):
        swapped(np.zeros(1, [("y", "f4"), ("x", "f4")]))


def test_structs_in_and_out():
    heaviest = jitrun.jit(
        PARTICLE
        + """
        struct Found { Particle best; float range[2]; };
        Found heaviest(ndarray<const Particle> all, Particle best) {
          for (int64_t i = 0; i < all.size(); ++i) if (all[i].mass > best.mass) best = all[i];
          return {best, {1, 2}};
        }"""
    )
    particles = np.array([(1.5, 1), (9.5, 2), (3.5, 3)], PARTICLE_DTYPE)
    found = heaviest(particles, particles[0])
    assert (found.best.mass, found.best.id, found.range) == (9.5, 2, (1, 2))

    with pytest.raises(jitrun.ArgumentError, match=r"'best' .* Pass a structured NumPy scalar"):
        heaviest(particles, found.best)
    packed = np.zeros(3, [("mass", "f8"), ("id", "i4")])
    with pytest.raises(jitrun.ArgumentError, match=r"12 bytes.*16 bytes"):
        heaviest(packed, particles[0])


def test_keyword_arguments():
    scale = jitrun.jit(SCALE)
    a = np.ones(1)
    scale(plus=1, a=a, by=3)
    scale(a, by=10)
    assert a[0] == 40
    for args, keywords, message in [
        ((a,), {"times": 2}, "no parameter 'times'. The call is scale(ndarray<double> a"),
        ((a, 2), {"by": 2}, "'by' is given twice"),
        ((a,), {"plus": 2}, "'by' is missing, and only the last ones"),
        ((), {"by": 2}, "'a' is missing"),
        ((a,), {"stop": 1}, "Pass a jitrun.Stop"),
        ((a,), {"stream": "fast"}, "Pass a jitrun.Stream"),
        ((a,), {"stream": 64}, 'the target is "cpu"'),
    ]:
        with pytest.raises(jitrun.ArgumentError) as caught:
            scale(*args, **keywords)
        assert message in str(caught.value)
    assert a[0] == 40


def test_keywords_choose_among_overloads_and_parameters_outrank_settings():
    f = jitrun.jit("int f(int a) { return a; } int f(int stream, int out) { return stream - out; }")
    assert (f(a=1), f(out=2, stream=7)) == (1, 5)


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ([1.0], "type list, which has no array memory"),
        ("text", "type str"),
        (2**64, "more than 64 bits"),
        (np.ones(2, ">f8"), "big-endian"),
        (np.ones(2, object), "format 'O'"),
        (np.zeros(2, [("x", object)]), "kernels do not have"),
        (np.ones(2, np.longdouble), "format 'g'"),
        (np.ones(2, np.clongdouble), "format 'Zg'"),
        (np.array(["a"]), "kernels do not have"),
        (np.zeros(2, "datetime64[s]"), "cannot lend its memory"),
        (np.ma.ones(2), "would not see its mask"),
        (np.ones((1,) * 17), "17 dimensions"),
        (np.ones(2, "f4"), "Pass float64 data"),
        (np.ones((2, 2)), "1 dimension"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_argument_is_named(argument, message):
    with pytest.raises(jitrun.ArgumentError, match=f"^scale: argument 'a' is .*{message}"):
        jitrun.jit(SCALE)(argument)


def test_what_is_not_a_number_or_a_parameter_is_told_so():
    twice = jitrun.jit("double twice(double x) { return 2 * x; }")
    with pytest.raises(
        jitrun.ArgumentError, match=r"type str, but the parameter is double\. Pass a n"
    ):
        twice("2")
    with pytest.raises(jitrun.ArgumentError, match=r"'opt'\. Give that option where"):
        twice(2, opt=0)


def test_target_backend_is_refused_at_once_as_a_key_error():
    with pytest.raises(KeyError) as caught:
        jitrun.jit("void f() { this does not compile; }", target_backend="cuda")
    assert isinstance(caught.value, jitrun.OptionError)
    assert str(caught.value).startswith(
        "Unrecognized options: {'target_backend'}. Did you mean target=\"cuda\"?\n"
    )


def test_options_take_python_values(tmp_path):
    (tmp_path / "k.h").write_text("constexpr int k = 100;")
    source = '#include "k.h"\nint f() { return k + A + B; }'
    common = {"include_dirs": [tmp_path], "fastmath": {"nnan"}, "opt": np.int64(2), "entry": None}
    assert jitrun.jit(source, defines={"A": 20, "B": True}, **common)() == 121
    assert jitrun.jit(source, defines=("A=3", "B=4"), **common)() == 107
    scoped = {"cpu": {"defines": {"A": 1, "B": None}}, "cuda.defines": ["A=5"]}
    assert jitrun.jit(source, **scoped, **common)() == 102
    for bad in (
        {"cuda": {"max_registers": 1}},
        {"parallel": {"threads": 2}},
        {"opt": object()},
        {"targte": None},
        {"opt": 2**70},
    ):
        with pytest.raises(jitrun.OptionError):
            jitrun.jit(SCALE, **bad)
    with pytest.raises(jitrun.OptionError, match="cuda"):
        jitrun.available("gpu")
    assert "fastmath" in [option.name for option in jitrun.known_options()]


def test_a_runtime_takes_no_python_function():
    with pytest.raises(TypeError, match="as decorators"):
        jitrun.Runtime().jit(lambda a: a)


def test_a_compile_error_has_a_place_and_crosses_processes(tmp_path):
    path = tmp_path / "bad.cpp"
    path.write_bytes(b"int f() {\n  return missing;  // caf\xe9\n}")
    with pytest.raises(jitrun.CompileError) as caught:
        jitrun.load_file(path).function()()
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.file, error.line) == (str(path), 2)
    assert str(error) == str(caught.value)


def test_a_failed_assert_leaves_the_function_usable(target):
    check = jitrun.jit(
        "void check(ndarray<int> a) { for (auto i : prange(a.size())) assert(a[i] > 0); }",
        target=target,
    )
    with pytest.raises(jitrun.KernelError, match=r"a\[i\] > 0"):
        check(np.zeros(3, "i4"))
    check(np.ones(3, "i4"))


def test_a_compiler_warning_is_a_python_warning_once():
    source = "void f(ndarray<int> a) { for (int i = 1; i < a.size(); ++i) a[i] += a[i - 1]; }"
    for _ in ("compiled", "found in the cache"):
        scan = jitrun.jit(source, target="parallel")
        with pytest.warns(jitrun.CompileWarning, match="parallel") as caught:
            scan(np.ones(3, "i4"))
        assert [(str(w.message), w.filename) for w in caught] == [(scan.warnings()[0], __file__)]
        with warnings.catch_warnings(action="error"):
            scan(np.ones(3, "i4"))


def test_a_function_describes_itself():
    scale = jitrun.jit(SCALE, parallel=True)
    assert repr(scale) == "<jitrun.Function scale on parallel>"
    [[a, by, _]] = scale.signatures()
    assert (a.name, a.kind, a.dtype, a.ndim, by.has_default) == ("a", "array", "f8", 1, True)
    assert "parallel" in scale.inspect("loops", a=np.ones(1))
    with pytest.raises(jitrun.ArgumentError, match="loops, signature"):
        scale.inspect(np.ones(1))
    with pytest.raises(jitrun.ArgumentError, match="takes no grid"):
        scale[1, 1]


def test_a_runtime_has_its_own_cache_and_headers(tmp_path):
    def compile_in(runtime):
        runtime.add_header("k.h", "constexpr int k = 4;")
        f = runtime.jit('#include "k.h"\nint f(int x) { return k * x; }')
        return f.compile(1), f(2)

    runtime = jitrun.Runtime(cache_dir=tmp_path / "cache")
    assert compile_in(runtime) == ("miss", 8)
    assert compile_in(jitrun.Runtime(cache_dir=tmp_path / "cache")) == ("disk", 8)
    info = runtime.cache_info()
    assert (info.folder, info.entries, info.misses) == (tmp_path / "cache", 1, 1)
    assert runtime.cache_entries()[0].description.startswith("f(")
    runtime.prune_cache(0)
    assert runtime.cache_entries() == []


def test_a_host_array_of_ours_is_shared_with_numpy():
    ours = jitrun.Array.zeros((2, 3), place="host")
    ours.copy_from(np.arange(6.0))
    jitrun.jit("void f(ndarray<double, 2> a) { a(1, 2) = -1; }")(ours)
    shared = np.from_dlpack(ours)
    np.asarray(ours)[0, 0] = 9
    del ours
    assert shared.tolist() == [[9, 1, 2], [3, 4, -1]]
    assert jitrun.Array.zeros(2, PARTICLE_DTYPE, place="host").to_host().dtype == PARTICLE_DTYPE
    with pytest.raises(jitrun.ArgumentError, match="pinned"):
        jitrun.Array.empty(1, place="gpu")


def test_the_stubs_name_what_the_module_has():
    def public(names):
        return {name for name in names if not name.startswith("_")}

    core = jitrun._core
    stubs = ast.parse(Path(core.__file__).with_name("_core.pyi").read_text())
    declared = {node.name: node for node in stubs.body if hasattr(node, "name")}
    assert public(declared) == public(vars(core))
    for name in public(declared):
        if isinstance(declared[name], ast.ClassDef):
            members = public(member.name for member in declared[name].body)
            assert members == public(vars(getattr(core, name))), name
