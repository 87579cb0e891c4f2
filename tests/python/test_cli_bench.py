"""`jitrun bench` on the CPU. Where a test needs one row to be slower, it is so a thousandfold."""

import re

import numpy as np
import pytest

from command import Project, assert_same

KERNELS = """
    [[jit]] double total(ndarray<double> a, int64_t n) {
      assert(n == a.size());
      double sum = 0;
      for (auto i : prange(n)) { a[i] += 1; sum += a[i]; }
      return sum;
    }
    [[jit]] void once(ndarray<int> a) { printf("ran"); assert(a[0] == 7); a[0] = 8; }

    __device__ int calls = 3;
    __global__ void count(int* a) { assert(calls == 3); *a = ++calls; }

    // Right only for blocks of 32 threads or more. The smallest of those dawdles.
    __global__ void fill(int* a) {
      if (blockDim.x == 32 && threadIdx.x == 0) for (volatile int k = 0; k < 4000000;) k = k + 1;
      if (blockDim.x >= 32) a[blockIdx.x * blockDim.x + threadIdx.x] = 1;
    }"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("bench"), KERNELS)


def bench(project, line, **settings):
    return project.json(f"bench k.cpp --repeat 3 {line}", **settings)


def column(report, key):
    return [row.get(key) for row in report["results"]]


def test_each_usable_target_is_timed_and_the_others_say_why_not(project):
    report = bench(project, "--entry total a=rand:1000 n=1000")
    cpu, parallel, cuda = report["results"]
    assert column(report, "target") == ["cpu", "parallel", "cuda"]
    assert "cannot run here" in cuda["error"]
    for row in cpu, parallel:
        ms = row["ms"]
        assert 0 < ms["min"] <= ms["call"] <= ms["max"]
        assert (ms["transfer"], ms["run"]) == (0, ms["call"])
        assert ms["compile"] > 0
        assert row["spread"] == pytest.approx((ms["max"] - ms["min"]) / 4 / ms["call"])
        assert row["speedup"] == pytest.approx(cpu["ms"]["call"] / ms["call"])
        assert (row["runs"], row["agrees"]) == (3, True)
    assert min(cpu, parallel, key=lambda row: row["ms"]["call"])["fastest"]
    assert report["agree"]


def test_the_table(project):
    out, err = project.jitrun("bench k.cpp --entry total a=rand:10 n=10")
    heading = "target compile ms transfer ms run ms call ms spread speed-up result"
    assert heading in " ".join(out.split())
    assert re.search(r"(?m)^cpu .*% +1\.00x +reference\nparallel .*% +[\d.]+x +agrees$", out)
    assert re.search(r"cuda was left out:\n.*\n\nThe results agree.\nFastest: ", out)
    assert err == ""


def test_a_target_that_was_asked_for_must_run(project):
    out, err = project.jitrun("bench k.cpp --entry total a=1 n=1 --target cpu,cuda --repeat 1", 4)
    assert "reference" in out
    assert 'Target "cuda" cannot run here' in err


def test_every_run_starts_from_the_same_arrays_and_variables(project):
    report = bench(project, "--entry once a=7 --target cpu --expect a=8 --save a=a.npy")
    assert column(report, "runs") == [3]
    assert_same(np.load(project / "a.npy"), np.array([8], np.int32))
    report = bench(project, "--entry count a=0 --grid 1 --block 1 --target cpu --expect calls=4")
    assert column(report, "agrees") == [True]


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [("1e1..1e3", [10, 100, 1000]), ("4..20:2", [4, 8, 16, 20]), ("30,5", [5, 30])],
)
def test_a_sweep_sets_shapes_and_scalars(project, sizes, expected):
    report = bench(
        project, f"--entry total a=zeros:N n=N --sweep N={sizes} --expect a=ones:N --target cpu"
    )
    assert (report["sweep"], column(report, "size")) == ("N", expected)
    assert all(column(report, "agrees"))


def test_a_sweep_says_which_target_wins_at_each_size(project):
    report = bench(project, "--entry total a=zeros:n --sweep n=10,1000 --target cpu,parallel")
    small, large = (row["target"] for row in report["results"] if row["fastest"])
    both = (
        f"{small} for n=10; {large} for n=1000" if small != large else f"{small} for n=10 to 1000"
    )
    assert report["findings"] == ["The results agree.", f"Fastest: {both}."]


def test_of_block_sizes_it_names_the_fastest_that_is_right(project):
    line = "--entry fill a=zeros:128 --n 128 --block 16,32,100,64,2048 --target cpu"
    report = bench(project, f"{line} --expect a=ones:128")
    assert column(report, "block") == ["16", "32", "100", "64", "2048"]
    assert column(report, "agrees") == [False, True, None, True, None]
    assert column(report, "fastest") == [False, False, None, True, None]
    wrong, _, crashed, _, refused = report["results"]
    assert "a[0] is 0, not 1" in wrong["difference"]
    assert "past the end of array 'a'" in crashed["error"]
    assert "from 1 to 1024" in refused["error"]
    assert report["findings"][1].startswith("Fastest that is right: cpu with --block 64,")


def test_without_expect_the_first_row_is_the_reference_even_after_a_crash(project):
    report = bench(project, "--entry fill a=zeros:128 --n 128 --block 32,100,16,64 --target cpu")
    assert column(report, "agrees") == [True, None, False, True]
    assert not report["agree"]
    assert "Fastest that agrees with the first: cpu with --block 64," in report["findings"][1]


def test_it_fails_if_no_result_is_as_expected(project):
    line = "--entry fill a=zeros:128 --n 128 --block 8,16 --target cpu --expect a=ones:128"
    assert column(bench(project, line, status=5), "fastest") == [False, False]


def test_lists_of_macros_may_size_the_block_and_shared_memory(tmp_path):
    source = """__global__ void transpose(const float* a, float* b) {
        static_assert(TILE != 3);
        extern __shared__ float tile[];
        int x = blockIdx.x * TILE, y = blockIdx.y * TILE, i = threadIdx.x, j = threadIdx.y;
        tile[j * TILE + i] = a[(y + j) * SIDE + x + i];
        __syncthreads();
        b[(x + j) * SIDE + y + i] = tile[i * TILE + j]; }"""
    project = Project(tmp_path, source)
    np.save(project / "b.npy", np.arange(64, dtype=np.float32).reshape(8, 8).T)
    launch = "--n 8,8 --block TILE,TILE --shared 4xblock"
    values = "a=arange:8x8 b=zeros:8x8 --expect b=b.npy"
    report = bench(project, f"{values} {launch} -D TILE=2,3,4 -D 'SIDE=max(8,1)' --target cpu")
    assert column(report, "defines") == [["TILE=2"], ["TILE=3"], ["TILE=4"]]
    assert column(report, "agrees") == [True, None, True]
    assert "static assertion failed" in report["results"][1]["error"]


def test_targets_that_disagree_are_told_apart_from_rounding(tmp_path):
    project = Project(tmp_path, "float f() { return 1 + ERROR; }")
    report = bench(project, "-D ERROR=0,1e-6,1e-2 --target cpu")
    assert column(report, "agrees") == [True, True, False]
    assert column(bench(project, "-D ERROR=0,1e-6 --target cpu --rtol 0"), "agrees") == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("a=1 n=2", 1, "assertion failed"),
        ("a=1", 2, "needs a value for 'n'"),
        ("a=1 n=1 --sweep M=1,2", 2, "no parameter 'M'"),
        ("a=1 n=1 --sweep n=9..1", 2, "--sweep takes sizes"),
        ("a=1 n=1 --repeat 0", 2, "1 or more"),
        ("a=1 n=1 -o opt=9", 2, "opt"),
        ("a=1 n=1 -D sum=", 3, "error:"),
    ],
)
def test_errors_have_the_statuses_of_run(project, line, status, cause):
    out, err = project.jitrun(f"bench k.cpp --entry total --target cpu {line}", status)
    assert out == ""
    assert cause in err
