"""PoCL's time for the kernels of pocl.cl, from the launch to its end, with no copies."""

from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl  # type: ignore[import-not-found]

from bench.peers.harness import Samples, repeat, run_probe, seconds
from bench.workloads import ROUNDS, grids


def _buffer(context: Any, array: Any) -> Any:
    """In NumPy's memory, which has huge pages as ours has, and aligned as OpenCL asks."""
    memory = np.empty(array.nbytes + 128, np.uint8)
    memory = memory[-memory.ctypes.data % 128 :][: array.nbytes]
    memory[:] = array.reshape(-1).view(np.uint8)
    return cl.Buffer(context, cl.mem_flags.READ_WRITE | cl.mem_flags.USE_HOST_PTR, hostbuf=memory)


def launch(name: str, *options: str) -> Samples:
    workload = getattr(grids, name)()
    (platform,) = (p for p in cl.get_platforms() if "PoCL" in p.version)
    context = cl.Context(platform.get_devices(cl.device_type.CPU))
    queue = cl.CommandQueue(context)
    source = Path(__file__).with_suffix(".cl").read_text()
    program = cl.Program(context, source).build(list(options))
    kernel = cl.Kernel(program, name)
    arguments = [_buffer(context, a) if a.ndim else a for a in workload.arguments]
    kernel.set_args(*arguments)
    threads = tuple(np.multiply(workload.grid, workload.block))

    def run() -> None:
        cl.enqueue_nd_range_kernel(queue, kernel, threads, workload.block).wait()

    run()
    answer = np.empty_like(workload.arguments[-1])
    cl.enqueue_copy(queue, answer, arguments[-1])
    workload.check(answer)
    return {"time": repeat(ROUNDS, lambda: seconds(run))}


if __name__ == "__main__":
    run_probe({"launch": launch})
