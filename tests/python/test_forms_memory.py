"""The array forms make no temporary of an input's size."""


def test_the_peak_of_memory_stays_near_the_arrays_own(run_script):
    growth = run_script("""
        import resource
        import numpy as np
        import jitrun

        options = {"target": "parallel"}
        add = "auto add(auto a, auto b) { return a + b; }"
        scale = jitrun.vectorize("double f(double a, double b) { return a * b; }", **options)
        sums = {axis: jitrun.reduce(add, axis=axis, **options) for axis in (None, 0, 1)}
        slope = jitrun.stencil("double f(auto a) { return a(1, 0); }", border="wrap", **options)
        first = jitrun.guvectorize(
            "void f(ndarray<const float> x, double& y) { y = x[0]; }", "(n)->()", **options
        )
        x, out = np.ones((4096, 4096), "f4"), np.ones((4096, 4096))
        calls = [
            (scale, (x.T, x[0]), out),  # A cast, strides and a broadcast.
            (scale, (out, 2), out),
            (slope, (x,), out),
            (first, (x.T,), out[0]),
            (sums[None], (x.reshape(-1, 4)[:, :2],), None),
            *((f, (view,), None) for f in sums.values() for view in (x, x.T)),
        ]
        for f, inputs, given in calls:
            f.compile(*inputs, out=given)
        scale(x[0], 1)

        def peak():
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024

        before = peak()
        for f, inputs, given in calls:
            f(*inputs, out=given)
        print((peak() - before) / x.nbytes)
    """)
    assert float(growth) < 0.2
