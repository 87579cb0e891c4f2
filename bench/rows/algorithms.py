"""Arrays and algorithms within a kernel."""

from bench.driver.probes import Native
from bench.driver.python_module import WithModule
from bench.driver.row import MS, NS, Goal, Measure, Row, Side


def _row(target: str, name: str, dtype: str) -> Row:
    on_gpu = target == "cuda"
    library = "CuPy" if on_gpu else "NumPy"
    probe = WithModule(library.lower(), "algorithms", f"algorithms {target} {dtype} {1 << 26}")
    return Row(
        name=f"algorithm-{target}-{name}-{dtype}",
        unit=MS,
        ours=Side(probe, name),
        peer=Side(probe, f"{name}-peer", library),
        goal=Goal(Measure.SPEED, 0.9 if on_gpu else 2),
        method="2^26 normally distributed numbers, into a new array",
        needs_gpu=on_gpu,
    )


ROWS = [
    *(
        _row(target, name, dtype)
        for target in ("cuda", "parallel")
        for dtype in ("int32", "float64")
        for name in ("scan", "select", "sort")
    ),
    Row(
        name="call-temporary",
        unit=NS,
        ours=Side(Native("temporary"), "extra"),
        peer=None,
        goal=Goal(Measure.VALUE, 200),
        method="What a call gains by making an array of 100 doubles; 15 alternating batches",
    ),
]
