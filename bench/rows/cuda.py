"""Launches, loops and compiles on the GPU."""

from bench.driver.probes import Native, Python
from bench.driver.row import GB_PER_S, MS, US, Goal, Measure, Row, Side


def _cuda(arguments: str) -> Native:
    return Native(arguments, program="jitrun-bench-cuda")


def _cupy(series: str, label: str) -> Side:
    return Side(Python("cupy", "cupy_gpu", "bandwidths"), series, label)


def _bandwidth(dtype: str) -> list[Row]:
    probe = _cuda(f"increment-bandwidth {dtype}")
    method = "`a[i] += 1` over 2 GiB, bytes read and written"
    return [
        Row(
            name=f"bandwidth-{dtype}",
            unit=GB_PER_S,
            ours=Side(probe, "jitrun"),
            peer=Side(probe, "copy", "device copy"),
            goal=Goal(Measure.SPEED, 0.95),
            method=method,
            needs_gpu=True,
        ),
        Row(
            name=f"bandwidth-{dtype}-cupy",
            unit=GB_PER_S,
            ours=Side(probe, "jitrun"),
            peer=_cupy(dtype, "ElementwiseKernel"),
            goal=None,
            method=method,
            needs_gpu=True,
        ),
    ]


ROWS = [
    Row(
        name="launch",
        unit=US,
        ours=Side(_cuda("launch-overhead"), "jitrun"),
        peer=Side(_cuda("launch-overhead"), "bare", "cuLaunchKernel"),
        goal=Goal(Measure.COST, 1.15),
        method="Host time to queue a checked launch, 101 alternating batches of 500",
        needs_gpu=True,
    ),
    *_bandwidth("float32"),
    *_bandwidth("float64"),
    Row(
        name="bandwidth-nest",
        unit=GB_PER_S,
        ours=Side(_cuda("nest-bandwidth"), "jitrun"),
        peer=Side(_cuda("nest-bandwidth"), "copy", "device copy"),
        goal=None,
        method="`a(i, j) += 1` in two plain loops, over 2 GiB of float32",
        needs_gpu=True,
    ),
    Row(
        name="sum-cuda",
        unit=GB_PER_S,
        ours=Side(_cuda("sum-bandwidth"), "bandwidth"),
        peer=_cupy("sum", "cupy.sum"),
        goal=Goal(Measure.SPEED, 0.95),
        method="2 GiB of doubles to a host scalar",
        needs_gpu=True,
    ),
    Row(
        name="loop-cuda",
        unit=MS,
        ours=Side(_cuda("host-loop"), "time"),
        peer=Side(Python("numba-cuda", "numba_gpu", "host-loop"), "time", "numba-cuda"),
        goal=Goal(Measure.SPEED, 4),
        method="Ten million doubles in a `std::vector`, copies included",
        needs_gpu=True,
    ),
    Row(
        name="compile-global",
        unit=MS,
        ours=Side(_cuda("new-kernel"), "jitrun"),
        peer=Side(_cuda("new-kernel"), "bare", "NVRTC"),
        goal=Goal(Measure.COST, 1.4),
        method="11 new sources; ours includes the disk store and loading",
        needs_gpu=True,
    ),
]
