"""Array functions."""

from dataclasses import replace

from bench.driver.python_module import WithModule
from bench.driver.row import GB_PER_S, MS, NS, Goal, Measure, Row, Side, Summary
from bench.workloads.forms import BLUR, CASES, CROSS, GAP, MATVEC, SUM, Case

_PROBES = {
    "cpu": WithModule("numba", "forms", "cpu cpu"),
    "parallel": WithModule("numba", "forms", "cpu parallel"),
    "cuda": WithModule("cupy numba-cuda", "forms", "gpu"),
}
_SMALL_CALL = WithModule("numba", "forms", "small-call")


def _row(target: str, case: Case, peer: str) -> Row:
    side = peer.lower()
    return Row(
        name=f"form-{target}-{case.name}-{side}",
        unit=MS,
        ours=Side(_PROBES[target], f"{case.name} form"),
        peer=Side(_PROBES[target], f"{case.name} {side}", peer),
        goal=Goal(Measure.SPEED, 1),
        method=f"{case.about}; {'2^28' if target == 'cuda' else '2^24'} floats",
        needs_gpu=target == "cuda",
    )


def _against_prange(target: str) -> list[Row | Summary]:
    rows = tuple(replace(_row(target, case, "prange"), goal=None) for case in CASES)
    method = "The lowest speed of all eight, each beside the same work as a `prange` loop"
    return [*rows, Summary(f"form-{target}-prange", rows, min, Goal(Measure.SPEED, 0.91), method)]


ROWS = [
    *(_row("cpu", case, "Numba") for case in CASES),
    *_against_prange("cpu"),
    Row(
        name="form-small-call",
        unit=NS,
        ours=Side(_SMALL_CALL, f"{GAP.name} form"),
        peer=Side(_SMALL_CALL, f"{GAP.name} numba", "Numba"),
        goal=None,
        method="A `vectorize` call from Python on 16 elements, with `out` given",
    ),
    *(_row("parallel", case, "Numba") for case in CASES),
    *_against_prange("parallel"),
    *(_row("cuda", case, "Numba") for case in (GAP, MATVEC, CROSS, SUM)),
    *(_row("cuda", case, "CuPy") for case in CASES if case not in (MATVEC, CROSS, BLUR)),
    *_against_prange("cuda"),
    Row(
        name="form-cuda-bandwidth",
        unit=GB_PER_S,
        ours=Side(_PROBES["cuda"], "form bandwidth"),
        peer=Side(_PROBES["cuda"], "copy bandwidth", "a copy"),
        goal=Goal(Measure.SPEED, 0.95),
        method=f"{GAP.about}, in bytes read and written",
        needs_gpu=True,
    ),
]
