"""What becomes of a run's results: --save, --expect, and a kernel that runs off an array."""

import resource
import stat

import numpy as np
import pytest

from command import Project, assert_same


@pytest.fixture
def project(tmp_path):
    source = """double f(ndarray<double> a, ndarray<int> b, bool ok = true) {
        printf("ran\\n");
        for (auto i : prange(a.size())) a[i] *= 2;
        assert(ok);
        return 0.5; }"""
    return Project(tmp_path, source)


# --save


@pytest.mark.parametrize(
    ("save", "cause"),
    [
        ("b=absent/b.npy", "No such file or directory"),
        ("b=folder.npy", "not a regular file"),
        ("b=loop.npy", "symbolic links"),
        ("b=b.xlsx", "must end in one of .npy, .csv"),
        ("b=b.png", "a picture is rows x columns"),
        ("b=./old.npy", "twice"),
        ("c=c.npy", "no array 'c'"),
        ("b.npy", "NAME=PATH"),
    ],
)
def test_every_destination_is_checked_before_the_kernel_runs(project, save, cause):
    (project / "old.npy").write_text("old")
    (project / "folder.npy").mkdir()
    (project / "loop.npy").symlink_to("loop.npy")
    assert cause in project.refusal(f"a=1 b=1 --save a=old.npy --save {save}")
    assert (project / "old.npy").read_text() == "old"
    assert project.files() == ["folder.npy", "loop.npy", "old.npy"]


def test_no_file_is_replaced_until_all_are_written(project):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    for name in ("a.npy", "b.npy"):
        (project / name).write_text("old")
    line = "run k.cpp a=1 b=zeros:1e6 --save a=a.npy --save b=b.npy"
    _, err = project.jitrun(line, 2, preexec_fn=limit_file_size)
    assert "cannot save b.npy: File too large" in err
    assert [(project / name).read_text() for name in project.files()] == ["old", "old"]


def test_a_kernel_that_fails_saves_nothing(project):
    project.jitrun("run k.cpp a=1 b=1 ok=false --save a=a.npy", 1)
    assert project.files() == []


def test_save_follows_symbolic_links_and_keeps_permissions(project):
    (project / "data").mkdir()
    (project / "data/real.npy").write_text("old")
    (project / "data/real.npy").chmod(0o640)
    (project / "data/near.npy").symlink_to("real.npy")
    (project / "a.npy").symlink_to("data/near.npy")
    (project / "b.csv").symlink_to("data/new.csv")
    project.run("a=1,2 b=3,4 --save a=a.npy --save b=b.csv")
    assert all((project / name).is_symlink() for name in ["a.npy", "b.csv", "data/near.npy"])
    assert_same(np.load(project / "data/real.npy"), np.array([2.0, 4]))
    assert stat.S_IMODE((project / "data/real.npy").stat().st_mode) == 0o640
    assert (project / "data/new.csv").read_text() == "3\n4\n"


def test_save_may_replace_an_input_but_not_what_is_expected(project):
    np.save(project / "a.npy", [1.0, 2])
    project.run("a=a.npy b=1 --save a=a.npy")
    assert "would overwrite a.npy" in project.refusal("a=1 b=1 --save a=a.npy --expect a=a.npy")
    assert_same(np.load(project / "a.npy"), np.array([2.0, 4]))


# --expect


def test_expect_takes_files_lists_and_the_return_value(project):
    np.save(project / "a.npy", np.array([0.2, np.nan, np.inf], np.float32))
    (project / "t.csv").write_text("a;b\n0,2;7\nnan;8\ninf;9\n")
    expects = ["a=a.npy", "a=t.csv:a", "b=t.csv:b", "b=7,8,9", "return=0.5"]
    project.run("a=0.1,nan,inf b=7,8,9 " + " ".join(f"--expect {text}" for text in expects))


def test_a_field_of_the_result_goes_by_its_own_name_too(tmp_path):
    project = Project(tmp_path, "struct R { int n; double x; }; R f() { return {3, 0.5}; }")
    project.run("--expect n=3 --expect return.x=0.5 --save x=x.npy")
    assert np.load(project / "x.npy") == 0.5


def test_a_failed_expect_shows_the_worst_element_and_still_reports_and_saves(project):
    np.save(project / "right.npy", [2.0, 4.4, 6, 8.1])
    line = "run k.cpp a=1,2,3,4 b=1 --expect a=right.npy --expect b=2 --save a=a.npy"
    out, err = project.jitrun(line, 5)
    assert "a[1] is 4, not 4.4: off by 0.4" in err
    assert "2 of 4 elements differ" in err
    assert "b[0] is 1, not 2" in err
    assert "sum 20" in out
    assert_same(np.load(project / "a.npy"), np.array([2.0, 4, 6, 8]))


@pytest.mark.parametrize(
    ("expect", "status"),
    [
        ("a=2.0000001,0", 0),
        ("a=2.000001,0", 5),
        ("a=2.0000001,0 --rtol 0", 5),
        ("a=2.01,0 --rtol 0.01", 0),
        ("a=2.03,0 --rtol 0.01", 5),
        ("a=2,1e-12 --rtol 0.01", 5),
        ("a=2,1e-12 --atol 1e-9", 0),
        ("a=2,nan --rtol 1", 5),
        ("a=2,inf --rtol 1", 5),
        ("a=2,0,0", 5),
        ("b=1000000001", 5),
    ],
)
def test_the_tolerance(project, expect, status):
    project.jitrun(f"run k.cpp a=1,0 b=1000000000 --expect {expect}", status)


def test_expect_compares_by_index_whatever_the_layout(tmp_path):
    project = Project(tmp_path, "void f(ndarray<double, 2> a) {}")
    right = np.asfortranarray(np.arange(6.0).reshape(2, 3))
    np.save(project / "a.npy", right)
    project.run("a=arange:2x3 --expect a=a.npy")
    assert (
        "shape [3, 2], not [2, 3]" in project.jitrun("run k.cpp a=ones:3x2 --expect a=a.npy", 5)[1]
    )
    right[1, 0] = 9
    np.save(project / "a.npy", right)
    assert "a[1, 0] is 3, not 9" in project.jitrun("run k.cpp a=arange:2x3 --expect a=a.npy", 5)[1]


def test_a_bad_expect_is_bad_usage(project):
    assert "absent.npy" in project.refusal("a=1 b=1 --expect a=absent.npy")
    assert "no array 'c'" in project.refusal("a=1 b=1 --expect c=1")
    assert "need --expect" in project.refusal("a=1 b=1 --rtol 0.1")
    assert "from 0 up" in project.refusal("a=1 b=1 --expect a=2 --rtol -1")
    (project / "a.csv").write_text("two\n")
    project.jitrun("run k.cpp a=1 b=1 --expect a=a.csv --save b=b.npy", 2)
    assert project.files() == ["a.csv"]


# Guard pages


@pytest.fixture(scope="module")
def stray(tmp_path_factory):
    source = """
        [[jit]] float get(ndarray<float> a, ndarray<float> b, int at) { return b[at]; }
        [[jit]] void add(ndarray<float> a, ndarray<float> b, int at) { b[at] += 1; }
        [[jit]] void put(ndarray<float> a, ndarray<float> b, int at) { b[at] = 1; }
        [[jit]] void copy(ndarray<float> a, ndarray<float> b) {
          for (auto i : prange(a.size())) b[i] = a[i];
        }
        [[jit]] int wild(long at) { return at ? *(int*)at : (__builtin_abort(), 0); }
        [[jit]] int deep(int n) { volatile int v[999]; v[0] = n; return deep(n + 1) + v[0]; }
        [[jit]] void deep_elsewhere() {
          for (auto i : prange(64)) if (i > 0) deep(i); else for (volatile bool on = true; on;) {}
        }
        __global__ void fill(float* b) { b[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
        __global__ void wide(float* b) { *(float4*)b = make_float4(1, 2, 3, 4); }"""
    project = Project(tmp_path_factory.mktemp("stray"), source)
    np.save(project / "b.npy", np.ones(5, np.float32))
    (project / "b.csv").write_text("1\n2\n3\n4\n5\n")
    return project


@pytest.mark.parametrize("value", ["ones:5", "1,2,3,4,5", "b.npy", "b.csv"])
def test_every_kind_of_array_ends_at_an_unmapped_page(stray, value):
    complaint = stray.refusal(f"--entry get a=ones:5 b={value} at=5", 1)
    assert "read past the end of array 'b', which is float32[5], at element 5." in complaint


@pytest.mark.parametrize("at", [5, 5000, 2**31 - 1, -1, -5000, -(2**31)])
def test_a_stray_write_names_its_array_and_element(stray, at):
    side = "before the start" if at < 0 else "past the end"
    complaint = stray.refusal(f"--entry put a=ones:5 b=ones:5 at={at} --save b=new.npy", 1)
    assert f"wrote {side} of array 'b', which is float32[5], at element {at}." in complaint
    assert "new.npy" not in stray.files()


def test_what_lies_just_before_an_array_is_not_a_number(stray):
    assert stray.run("--entry get a=1 b=ones:5 at=-1")["return"] == "nan"
    assert "wrote before the start" in stray.refusal("--entry add a=1 b=ones:5 at=-1", 1)


def test_a_fault_on_any_thread_is_reported(stray):
    line = "--entry copy a=ones:4e6 b=zeros:1e6 --target parallel -o threads=4"
    assert "past the end of array 'b'" in stray.refusal(line, 1)


@pytest.mark.parametrize("size", [5, 8])
def test_a_global_kernel_is_guarded_and_its_arrays_are_aligned(stray, size):
    complaint = stray.refusal(f"--entry fill b=zeros:{size} --grid 1 --block {size + 1}", 1)
    assert "wrote past the end of array 'b'" in complaint
    assert stray.array(f"--entry wide b=zeros:{size} --grid 1 --block 1", "b").sum() == 10


def test_other_crashes_are_the_kernels_too(stray):
    assert "wild: the kernel crashed with a bad memory" in stray.refusal("--entry wild at=8", 1)
    assert "a call of abort" in stray.refusal("--entry wild at=0", 1)
    assert "a full stack" in stray.refusal("--entry deep n=0", 1)
    line = "--entry deep_elsewhere --target parallel -o threads=2"
    assert "a full stack" in stray.refusal(line, 1)
