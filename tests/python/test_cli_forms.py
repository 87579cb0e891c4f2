"""The array forms from the command line, and `inspect` beside the library's."""

import numpy as np
import pytest

import jitrun
from command import Project, assert_same

KERNELS = """
    [[vectorize]] double gap(double x, double y) { return fabs(x - y); }
    [[guvectorize("(m,n),(n)->(m)")]]
    void matvec(ndarray<const float, 2> a, ndarray<const float> x, ndarray<float> y) {
      for (int i = 0; i < a.shape(0); ++i) {
        y[i] = 0;
        for (int j = 0; j < a.shape(1); ++j) y[i] += a(i, j) * x[j];
      }
    }
    [[reduce(identity=0)]] auto add(auto a, auto b) { return a + b; }
    [[stencil]] double slope(jitrun::window<double, 1> a) { return a(1) - a(-1); }
    [[jit]] template <class T> T sum(ndarray<const T> x) {
      T total = 0;
      for (auto i : prange(x.size())) total += x[i];
      return total;
    }"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("forms"), KERNELS)


def test_vectorize_broadcasts_into_out(project):
    expected = abs(np.arange(6.0).reshape(2, 3) - [5, 1, 0])
    line = "--entry gap x=arange:2x3 y=5,1,0"
    report = project.run(f"{line} --save out=out.npy")
    assert (report["cache"], report["return"]) == ("miss", None)
    assert_same(np.load(project / "out.npy"), expected)
    report = project.run(f"{line} out=zeros:2x3 --expect out=out.npy")
    assert (report["cache"], list(report["arrays"])) == ("disk", ["x", "y", "out"])
    assert "float64[4]" in project.refusal(f"{line} out=zeros:4")


def test_guvectorize_names_its_outputs_as_it_does(project):
    expected = (np.arange(12).reshape(2, 2, 3) @ [1, 2, 3]).astype(np.float32)
    assert_same(project.array("--entry matvec a=arange:2x2x3 x=1,2,3", "y"), expected)


def test_reduce_takes_its_array_under_the_first_name(project):
    report = project.run("--entry add a=arange:100 --expect out=4950")
    assert (report["return"], report["arrays"]["out"]["shape"]) == (4950, [])
    assert_same(project.array("--entry add a=arange:2x3 -o axis=0", "out"), np.array([3.0, 5, 7]))
    assert "no parameter 'b'" in project.refusal("--entry add a=1 b=2")


def test_stencil_fills_the_border_of_a_given_output(project):
    out = project.array("--entry slope a=1,2,4,8 -o cval=7 out=zeros:4", "out")
    assert out.tolist() == [7, 3, 6, 7]


def test_one_struct_is_shown_and_an_array_of_them_is_refused(tmp_path):
    source = "struct P { int a; float b; }; [[vectorize]] P f(int n) { return {n, n / 2.f}; }"
    project = Project(tmp_path, source)
    assert project.run("n=3")["return"] == {"a": 3, "b": 1.5}
    assert "'out' is an array of structs" in project.refusal("n=3,4")


def test_a_scalar_takes_the_type_of_the_array_beside_it(tmp_path):
    project = Project(tmp_path, "[[vectorize]] template <class T> T f(T x, T y) { return x + y; }")
    assert_same(project.array("x=ones:2:float32 y=0.5", "out"), np.ones(2, "f4") + 0.5)


def test_only_a_form_has_an_out(project):
    assert "no parameter or array result 'out'" in project.refusal("--entry sum x=1 out=0")


def test_check_needs_no_arguments(project, tmp_path):
    rows = project.json("check k.cpp")["checked"]
    compiled = [row["entry"] for row in rows if row["cache"]]
    assert (len(rows), compiled) == (5, ["gap", "matvec", "slope"])
    source = """
        [[guvectorize("(3),(n)->(m)")]] void f(ndarray<int> a, ndarray<int> b, ndarray<int> c) {}
        [[reduce(axis=1)]] int g(int a, int b) { return a + b; }"""
    assert Project(tmp_path, source).jitrun("check k.cpp")[0] == "f: ok on cpu\ng: ok on cpu\n"


def test_the_signature_of_a_form_has_its_outputs(project):
    out, _ = project.jitrun("inspect k.cpp --entry gap --show signature")
    assert out.endswith("  returns out: float64 array\n")


@pytest.mark.parametrize(
    ("view", "part"),
    [
        ("loops", "parallel: prange; reduction of total by +"),
        ("signature", "ndarray<const float> x: float32, 1-d array, read only\n  returns float32"),
        ("ir", "fadd"),
        ("asm", "addps"),
    ],
)
def test_inspect_shows_what_the_library_does(project, monkeypatch, view, part):
    line = f"inspect k.cpp --entry sum x=ones:4:float32 --show {view}"
    monkeypatch.chdir(project.folder)
    shown = jitrun.load_file("k.cpp").function("sum").inspect(view, np.ones(4, np.float32))
    assert part in shown
    assert project.json(line) == {"entry": "sum", "target": "cpu", view: shown}
