"""samples/network in PyTorch: the same layers, batch and schedule, on CIFAR-10's files.

    python -m bench.peers.torch_network FOLDER EPOCHS TARGET=EXAMPLES...

It prints what `sample-network --json` does. Beside jitrun's targets there is cuda-graph, which
replays each step as one CUDA graph.
"""

import importlib
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

torch: Any = importlib.import_module("torch")
nn = torch.nn
# What torch.optim.SGD calls. The class would import PyTorch's compiler, which takes seconds.
sgd: Any = importlib.import_module("torch.optim.sgd").sgd

BATCH, PEAK_RATE, MOMENTUM = 128, 0.05, 0.9


def read(files: list[Path], device: str) -> tuple[Any, Any]:
    records = np.concatenate([np.fromfile(file, np.uint8) for file in files]).reshape(-1, 3073)
    images = torch.tensor(records[:, 1:]).view(-1, 3, 32, 32).permute(0, 2, 3, 1).contiguous()
    return images.to(device), torch.tensor(records[:, 0]).long().to(device)


def scaled(images: Any) -> Any:
    """Channels stay last in memory, which is PyTorch's faster layout too."""
    return (images / 128 - 1).permute(0, 3, 1, 2)


def make_network(device: str) -> Any:
    convolutions = [nn.Conv2d(3, 16, 5), nn.Conv2d(16, 32, 5)]
    dense = [nn.Linear(5 * 5 * 32, 128), nn.Linear(128, 10)]
    for layer in convolutions + dense:
        nn.init.kaiming_normal_(layer.weight)
        nn.init.zeros_(layer.bias)
    pooled = [part for layer in convolutions for part in (layer, nn.MaxPool2d(2), nn.ReLU())]
    network = nn.Sequential(*pooled, nn.Flatten(), dense[0], nn.ReLU(), dense[1])
    return network.to(device, memory_format=torch.channels_last)


def captured(step: Callable[[], None]) -> Any:
    """PyTorch asks for a warm-up on a side stream before a capture."""
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            step()
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return graph.replay


def train(folder: Path, epochs: int, target: str, examples: int) -> dict[str, Any]:
    device = "cuda" if target.startswith("cuda") else "cpu"
    torch.manual_seed(0)
    torch.set_num_threads(1 if target == "cpu" else int(os.environ["OMP_NUM_THREADS"]))
    torch.backends.cudnn.benchmark = True
    images, labels = read(sorted(folder.glob("data_batch_*.bin")), device)
    network = make_network(device)

    # A graph reads its inputs from fixed addresses.
    rate, chosen = torch.zeros((), device=device), torch.arange(BATCH, device=device)
    weights = list(network.parameters())
    velocities = [torch.zeros_like(each) for each in weights]
    plain = {"weight_decay": 0, "dampening": 0, "nesterov": False, "maximize": False}

    def eager_step() -> None:
        network.zero_grad()
        nn.functional.cross_entropy(network(scaled(images[chosen])), labels[chosen]).backward()
        gradients = [each.grad for each in weights]
        with torch.no_grad():
            sgd(weights, gradients, velocities, fused=True, lr=rate, momentum=MOMENTUM, **plain)

    step = captured(eager_step) if target == "cuda-graph" else eager_step
    speeds = []
    for epoch in range(epochs):
        start = time.perf_counter()
        batches = torch.randperm(examples, device=device).view(-1, BATCH)
        for k, batch in enumerate(batches):
            done = (epoch + (k + 0.5) / len(batches)) / epochs
            rate.fill_(PEAK_RATE * min(done / 0.1, (1 - done) / 0.9))
            chosen.copy_(batch)
            step()
        rate.item()  # Waits for the GPU.
        speeds.append(examples / (time.perf_counter() - start))

    unseen, truth = read([folder / "test_batch.bin"], device)
    accuracy = (network(scaled(unseen)).argmax(1) == truth).float().mean().item()
    return {"accuracy": accuracy, "examples_per_second": speeds}


if __name__ == "__main__":
    folder, epochs, *runs = sys.argv[1:]
    counts = (run.split("=") for run in runs)
    print(json.dumps({name: train(Path(folder), int(epochs), name, int(n)) for name, n in counts}))
