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
    """Epochs of the network, on files in CIFAR-10's format. The first is a warm-up."""

    target: str
    in_pytorch: bool = False

    def run(self, machine: Machine) -> Samples:
        if self.in_pytorch and package_version("torch") is None:
            raise SkippedError("PyTorch is not installed")
        folder, epochs = machine.fresh_folder(), "4"
        _write_cifar_files(folder, {"cpu": 1280, "parallel": 6400}.get(self.target, 25600))
        command: Command
        if self.in_pytorch:
            command = [sys.executable, "-m", "bench.peers.torch_network", folder, epochs]
        else:
            command = [machine.program("sample-network"), folder, "--json", "--epochs", epochs]
            command.append("--target")
        outcome = json.loads(machine.run([*command, self.target])[-1])[self.target]
        if outcome["accuracy"] < 0.9:
            raise FailedError(f"expected that the network learns, but got {outcome}")
        return {"speed": outcome["examples_per_second"][1:]}


def _kernel(
    name: str, target: str, method: str, size: str = "", goal: Goal | None = AS_FAST
) -> Row:
    on_gpu = target == "cuda"
    arguments = f"{name} {target} {size}"
    if on_gpu:
        peer = Side(Python("numba-cuda", "numba_gpu_samples", arguments), "time", "numba-cuda")
    else:
        peer = Side(Python("numba", "numba_samples", arguments), "time", "Numba")
    ours = Side(Native(f"sample-{arguments}"), "time")
    return Row(f"sample-{name}-{target}", MS, ours, peer, goal, method, needs_gpu=on_gpu)


def _network(name: str, target: str, peer: Training, goal: Goal | None, method: str) -> Row:
    return Row(
        name=f"sample-network-{name}",
        unit=EXAMPLES_PER_S,
        ours=Side(Training(target), "speed"),
        peer=Side(peer, "speed", "PyTorch" if peer.in_pytorch else f"target `{peer.target}`"),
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
        _kernel("matmul", target, "512 x 512; the CUDA kernel, against i-k-j loops", "512", None)
        for target in ("cpu", "parallel")
    ),
    _kernel("matmul", "cuda", "4096 x 4096 floats on the GPU; the same tiled kernel", "4096"),
    *(_network(target, target, Training(target, True), AS_FAST, _TRAINING) for target in TARGETS),
    _network(
        "cuda-graph",
        "cuda",
        Training("cuda-graph", in_pytorch=True),
        None,
        "The same, with each of PyTorch's steps replayed as one CUDA graph",
    ),
    _network("gpu-over-core", "cuda", Training("cpu"), None, "The GPU against one core"),
    _network("gpu-over-cores", "cuda", Training("parallel"), None, "The GPU against all cores"),
]
