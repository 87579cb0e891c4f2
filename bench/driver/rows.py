"""The table: every speed goal, and the probes that measure it. A new benchmark is a row here."""

from bench.driver.probes import CachedRun, LargeLoop, Native, Python
from bench.driver.row import GB_PER_S, MIB, MS, NS, PER_CALL, US, Goal, Measure, Row, Side


def _cuda(arguments: str) -> Native:
    return Native(arguments, program="jitrun-bench-cuda")


def _numba(arguments: str) -> Side:
    return Side(Python("numba", "numba_cpu", arguments), "time", "Numba")


def _cupy(arguments: str, label: str) -> Side:
    return Side(Python("cupy", "cupy_gpu", arguments), "bandwidth", label)


def _compile(target: str, times_faster: float) -> Row:
    return Row(
        name=f"compile-{target}",
        unit=MS,
        ours=Side(Native(f"new-function {target}"), "time"),
        peer=_numba(f"new-function {target}"),
        goal=Goal(Measure.SPEED, times_faster),
    )


def _large_loop(target: str, peer: str) -> Row:
    return Row(
        name=f"loop-{target}",
        unit=MS,
        ours=Side(LargeLoop(target), "jitrun"),
        peer=Side(LargeLoop(target), "c++", peer),
        goal=Goal(Measure.SPEED, 0.95),
    )


def _headers(kind: str) -> Row:
    probe = Native(f"headers {kind}")
    return Row(
        name=f"headers-{kind}",
        unit=MS,
        ours=Side(probe, "<*>"),
        peer=Side(probe, "none", "no header"),
        goal=Goal(Measure.COST, 2),
        needs_gpu=kind != "cpu",
    )


def _bandwidth(dtype: str) -> list[Row]:
    probe = _cuda(f"increment-bandwidth {dtype}")
    return [
        Row(
            name=f"bandwidth-{dtype}",
            unit=GB_PER_S,
            ours=Side(probe, "jitrun"),
            peer=Side(probe, "copy", "device copy"),
            goal=Goal(Measure.SPEED, 0.95),
            needs_gpu=True,
        ),
        Row(
            name=f"bandwidth-{dtype}-cupy",
            unit=GB_PER_S,
            ours=Side(probe, "jitrun"),
            peer=_cupy(f"increment-bandwidth {dtype}", "ElementwiseKernel"),
            goal=None,
            needs_gpu=True,
        ),
    ]


ROWS = [
    Row(
        name="cached-run-time",
        unit=MS,
        ours=Side(CachedRun(), "jitrun time"),
        peer=Side(CachedRun(), "numba time", "Numba"),
        goal=Goal(Measure.SPEED, 100),
    ),
    Row(
        name="cached-run-memory",
        unit=MIB,
        ours=Side(CachedRun(), "jitrun memory"),
        peer=Side(CachedRun(), "numba memory", "Numba"),
        goal=Goal(Measure.VALUE, 20),
    ),
    _compile("cpu", times_faster=2),
    _compile("parallel", times_faster=6),
    Row(
        name="call-time",
        unit=NS,
        ours=Side(Native("call-overhead"), "time"),
        peer=_numba("call-overhead"),
        goal=Goal(Measure.COST, 0.2),
    ),
    Row(
        name="call-allocations",
        unit=PER_CALL,
        ours=Side(Native("call-overhead"), "allocations"),
        peer=None,
        goal=Goal(Measure.VALUE, 0),
    ),
    Row(
        name="small-parallel-loop",
        unit=NS,
        ours=Side(Native("small-loop"), "parallel"),
        peer=Side(Native("small-loop"), "cpu", "target cpu"),
        goal=Goal(Measure.COST, 2),
    ),
    _large_loop("cpu", peer="g++"),
    _large_loop("parallel", peer="g++ with OpenMP"),
    _headers("cpu"),
    Row(
        name="launch",
        unit=US,
        ours=Side(_cuda("launch-overhead"), "jitrun"),
        peer=Side(_cuda("launch-overhead"), "bare", "cuLaunchKernel"),
        goal=Goal(Measure.COST, 1.15),
        needs_gpu=True,
    ),
    *_bandwidth("float32"),
    *_bandwidth("float64"),
    Row(
        name="sum-cuda",
        unit=GB_PER_S,
        ours=Side(_cuda("sum-bandwidth"), "bandwidth"),
        peer=_cupy("sum-bandwidth", "cupy.sum"),
        goal=Goal(Measure.SPEED, 0.95),
        needs_gpu=True,
    ),
    Row(
        name="loop-cuda",
        unit=MS,
        ours=Side(_cuda("host-loop"), "time"),
        peer=Side(Python("numba-cuda", "numba_gpu", "host-loop"), "time", "numba-cuda"),
        goal=Goal(Measure.SPEED, 4),
        needs_gpu=True,
    ),
    Row(
        name="compile-global",
        unit=MS,
        ours=Side(_cuda("new-kernel"), "jitrun"),
        peer=Side(_cuda("new-kernel"), "bare", "NVRTC"),
        goal=Goal(Measure.COST, 1.4),
        needs_gpu=True,
    ),
    _headers("cuda"),
    _headers("global"),
]
