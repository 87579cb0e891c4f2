"""Which Python objects the array forms return."""

import gc

import numpy as np

import jitrun

GAP = "double gap(double x, double y) { return fabs(x - y); }"


def test_a_new_output_is_a_numpy_array_that_outlives_its_function(target):
    gaps = jitrun.vectorize(GAP, target=target)(np.arange(6.0).reshape(2, 3), y=2)
    gc.collect()
    assert type(gaps) is np.ndarray
    assert gaps.flags.writeable
    assert gaps.tolist() == [[2, 1, 0], [1, 2, 3]]


def test_a_given_output_is_returned_itself():
    gap = jitrun.vectorize(GAP)
    x = np.arange(3.0)
    out = x[:]
    assert gap(x, 1, out=out) is out
    assert x.tolist() == [1, 0, 1]
    assert gap(1, 3.5, out=None) == 2.5


def test_several_outputs_are_a_tuple():
    bounds = jitrun.guvectorize(
        """void bounds(ndarray<const int> a, ndarray<int> low, ndarray<int> high) {
             for (int64_t i = 0; i < a.size(); ++i) low[i] = a[i] - 1, high[i] = a[i] + 1;
           }""",
        "(n)->(n),(n)",
    )
    given = np.zeros(2, "i4")
    low, high = bounds(np.array([5, 7], "i4"), None, high=given)
    assert (low.tolist(), high.tolist()) == ([4, 6], [6, 8])
    assert high is given


def test_a_reduction_of_everything_is_a_number():
    add = "auto add(auto a, auto b) { return a + b; }"
    a = np.arange(6).reshape(2, 3)
    total = jitrun.reduce(add, identity=0)(a)
    assert (total, type(total)) == (15, int)
    assert jitrun.reduce(add, identity=0, axis=1)(a).tolist() == [3, 12]


def test_a_stencil_takes_its_options_as_keywords():
    slope = jitrun.stencil(
        "double slope(jitrun::window<double, 1> a) { return a(1) - a(-1); }", cval=7
    )
    assert slope(np.array([1.0, 2, 4, 8])).tolist() == [7, 3, 6, 7]


def test_an_output_of_structs_is_a_structured_array(target):
    types = "struct P { char c; double x; }; struct S { short n; P p[2]; float m[2][3]; };"
    make = jitrun.vectorize(
        types + "S make(int k) { return {short(k), {{1, 2}, {3, k / 2.0}}, {{}, {0, 0, 7}}}; }",
        target=target,
    )
    out = make(np.array([5, 6], "i4"))
    point = np.dtype([("c", "i1"), ("x", "f8")], align=True)
    assert out.dtype == np.dtype([("n", "i2"), ("p", point, 2), ("m", "f4", (2, 3))], align=True)
    assert (out["n"].tolist(), out["p"]["x"].tolist()) == ([5, 6], [[2, 2.5], [2, 3]])
    last = jitrun.vectorize(types + "float last(S s) { return s.m[1][2]; }", target=target)
    assert last(out).tolist() == [7, 7]


def test_a_tuple_keeps_its_order():
    source = """
        #include <tuple>
        std::tuple<char, double, std::tuple<int, int>> f(int n) {
          return {1, 0.5, {n / 10, n % 10}};
        }"""
    assert jitrun.jit(source)(42) == (1, 0.5, (4, 2))


def test_an_output_of_tuples_can_be_passed_on():
    types = "#include <tuple>\nusing P = std::tuple<double, long>;"
    make = jitrun.vectorize(types + "P make(double x) { return {x, 1}; }")
    first = jitrun.vectorize(types + "double first(P p) { return std::get<0>(p); }")
    assert first(make(np.arange(3.0))).tolist() == [0, 1, 2]


def test_an_output_of_structs_can_be_given():
    types = "struct P { double x; int n; };"
    out = np.zeros(2, np.dtype([("x", "f8"), ("n", "i4")], align=True))
    jitrun.vectorize(types + "P f(double x) { return {x, 1}; }")(np.arange(2.0), out=out)
    assert out.tolist() == [(0, 1), (1, 1)]
    jitrun.guvectorize(types + "void f(double x, P& p) { p = {x, 2}; }", "()->()")(
        5, out=out[0, ...]
    )
    assert out.tolist() == [(5, 2), (1, 1)]
