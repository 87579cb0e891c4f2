"""The command's like:NAME, which makes zeros in the shape of another argument."""

import numpy as np
import pytest

from command import Project, assert_same

KERNELS = """
    [[jit]] void any(auto a, auto b, int c = 0) {}
    [[jit]] void typed(ndarray<int, 2> out, ndarray<const float, 2> image) {}
    [[jit]] void named(auto bool_, auto int8) {}
    [[vectorize]] double half(float x) { return x / 2; }
    __device__ float table[4] = {1, 2, 3, 4};
    __global__ void copy(float* x) { x[threadIdx.x] = table[threadIdx.x]; }"""


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, KERNELS)


def test_the_type_is_the_suffix_or_the_parameters_or_the_others(project):
    assert_same(project.array("--entry any a=ones:2x3:int16 b=like:a", "b"), np.zeros((2, 3), "i2"))
    assert_same(project.array("--entry any a=1,2 b=like:a:float32", "b"), np.zeros(2, "f4"))
    line = "--entry typed out=like:image image=rand:4x5"
    assert_same(project.array(line, "out"), np.zeros((4, 5), "i4"))


def test_a_name_may_be_that_of_a_type(project):
    assert_same(project.array("--entry named bool_=like:int8 int8=1,2", "bool_"), np.zeros(2))


def test_the_out_of_an_array_function(project):
    assert_same(project.array("--entry half x=2,4 out=like:x", "out"), np.array([1.0, 2]))
    assert "no argument 'y'" in project.refusal("--entry half x=2,4 out=like:y")


def test_a_variable_and_an_expectation(project):
    line = "--entry copy x=ones:4 --n 4 --block 4 --expect x=like:x"
    project.run(f"{line} table=like:x")
    project.jitrun(f"run k.cpp {line}", 5)


def test_it_follows_a_sweep(project):
    line = "bench k.cpp --entry typed image=ones:Nx2 out=like:image --sweep N=3,5 --target cpu"
    project.jitrun(f"{line} --repeat 1 --expect out=zeros:Nx2")


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ("a=1,2 b=like:aa", "b=like:aa: no argument 'aa' is given"),
        ("a=1,2 b=like:c", "The others are: a."),
        ("a=1,2 b=like:", "no argument '' is given"),
        ("a=1,2 b=like:b", "leads back to 'b'"),
        ("a=like:b b=like:a", "leads back to 'a'"),
        ("a=1,2 b=like:a:flaot32", "Did you mean 'float32'?"),
        ("a=1,2 b=liek:a", "Did you mean 'like'?"),
    ],
)
def test_a_bad_one_is_refused(project, values, cause):
    assert cause in project.refusal(f"--entry any {values}")
