"""The samples."""

import json
import random
import sys
from dataclasses import dataclass
from pathlib import Path

from bench.driver.machine import Command, FailedError, Machine, SkippedError, package_version
from bench.driver.probes import Native, Python
from bench.driver.row import MS, Goal, Measure, Row, Side, Unit
from bench.peers.harness import Samples

TARGETS = ("cpu", "parallel", "cuda")
EXAMPLES = {"cpu": 1280, "parallel": 6400, "cuda": 12800, "cuda-graph": 12800}  # In an epoch.
EXAMPLES_PER_S = Unit("examples/s", 1, is_rate=True)
AS_FAST = Goal(Measure.SPEED, 1)


def _write_cifar_files(folder: Path, examples: int) -> None:
    """Noise with a brighter band, whose place is the label. Speed does not depend on pictures."""
    noise = random.Random(0)
    dim, bright = bytes(k % 128 for k in range(256)), bytes(k | 128 for k in range(256))

    def record(label: int) -> bytes:
        bands = ((96 * label, dim), (96, bright), (3072 - 96 * (label + 1), dim))
        return bytes([label]) + b"".join(noise.randbytes(n).translate(to) for n, to in bands)

    counts = {f"data_batch_{k}.bin": examples // 5 for k in range(1, 6)} | {"test_batch.bin": 200}
    for name, count in counts.items():
        (folder / name).write_bytes(b"".join(record(n % 10) for n in range(count)))


@dataclass(frozen=True)
class Training:
    """Epochs of the network, on files in CIFAR-10's format. The first is a warm-up.

    There is a series for each target. PyTorch takes seconds to start, so it runs several at once.
    """

    targets: tuple[str, ...]
    in_pytorch: bool = False

    def run(self, machine: Machine) -> Samples:
        if self.in_pytorch and package_version("torch") is None:
            raise SkippedError("PyTorch is not installed")
        folder, epochs = machine.fresh_folder(), "4"
        examples = max(EXAMPLES[target] for target in self.targets)
        _write_cifar_files(folder, examples)
        command: Command
        if self.in_pytorch:
            command = [sys.executable, "-m", "bench.peers.torch_network", folder, epochs]
            command += (f"{target}={EXAMPLES[target]}" for target in self.targets)
        else:
            command = [machine.program("sample-network"), folder, "--json", "--epochs", epochs]
            command += (f"--target={target}" for target in self.targets)
        outcomes = json.loads(machine.run(command)[-1])
        if any(outcome["accuracy"] < 0.9 for outcome in outcomes.values()):
            raise FailedError(f"expected that the network learns, but got {outcomes}")
        return {target: outcomes[target]["examples_per_second"][1:] for target in self.targets}


def _kernel(name: str, target: str, method: str, goal: Goal | None = AS_FAST) -> Row:
    on_gpu = target == "cuda"
    matrix_size = 4096 if on_gpu else 512
    if on_gpu:
        peer = Python("numba-cuda", "numba_gpu_samples", f"samples {matrix_size}")
    else:
        peer = Python("numba", "numba_samples", f"samples {target} {matrix_size}")
    return Row(
        name=f"sample-{name}-{target}",
        unit=MS,
        ours=Side(Native(f"sample-{name} {target} {matrix_size}"), "time"),
        peer=Side(peer, name, "numba-cuda" if on_gpu else "Numba"),
        goal=goal,
        method=method,
        needs_gpu=on_gpu,
    )


def _ours(target: str, label: str = "") -> Side:
    return Side(Training((target,)), target, label)


def _pytorch(target: str) -> Side:
    together = ("cuda", "cuda-graph") if target.startswith("cuda") else ("cpu", "parallel")
    return Side(Training(together, in_pytorch=True), target, "PyTorch")


def _network(name: str, target: str, peer: Side, goal: Goal | None, method: str) -> Row:
    return Row(
        name=f"sample-network-{name}",
        unit=EXAMPLES_PER_S,
        ours=_ours(target),
        peer=peer,
        goal=goal,
        method=method,
        needs_gpu=target == "cuda",
    )


_KERNELS = {
    "mandelbrot": "1536 x 1024 pixels, up to 256 steps; the image stays where it is drawn",
    "option-price": "2 million paths of 12 dates, in doubles; each side's own generator",
    "jacobi": "512 x 512 doubles to convergence, in 2,450 sweeps, with any copies",
}
_TRAINING = "Training in batches of 128, on generated 32 x 32 x 3 images"

ROWS = [
    *(_kernel(name, target, method) for name, method in _KERNELS.items() for target in TARGETS),
    *(
        _kernel("matmul", target, "512 x 512; the CUDA kernel, against i-k-j loops", None)
        for target in ("cpu", "parallel")
    ),
    _kernel("matmul", "cuda", "4096 x 4096 floats on the GPU; the same tiled kernel"),
    *(_network(target, target, _pytorch(target), AS_FAST, _TRAINING) for target in TARGETS),
    _network(
        "cuda-graph",
        "cuda",
        _pytorch("cuda-graph"),
        AS_FAST,
        "The same, with each of PyTorch's steps replayed as one CUDA graph",
    ),
    _network(
        "gpu-over-core", "cuda", _ours("cpu", "target `cpu`"), None, "The GPU against one core"
    ),
    _network(
        "gpu-over-cores",
        "cuda",
        _ours("parallel", "target `parallel`"),
        None,
        "The GPU against all cores",
    ),
]
