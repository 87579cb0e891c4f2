"""Checks and times the loops that the driver asks for, on the target that the argument names."""

import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import torch

import jitrun
from bench.peers.harness import Samples, WrongAnswerError, require, serve
from bench.peers.nests import bins, matrices, pairs, polybench, reductions, windows
from bench.peers.nests.trial import Trial

MODULES = (bins, matrices, pairs, polybench, reductions, windows)
TOLERANCE = 2e-4  # As a share of the largest expected value. Integers must be equal.
BUDGET_S = 0.15  # For timing one side. A call that takes longer is timed only once.
BATCH_S = 0.01
TARGET = sys.argv[1]


def _seconds(call: Callable[[], object], repeats: int = 1) -> float:
    """For each of `repeats` calls in a row, until the GPU has finished the last."""
    wait = torch.cuda.synchronize if TARGET == "cuda" else lambda: None
    wait()
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    wait()
    return (time.perf_counter() - start) / repeats


def _times(call: Callable[[], object]) -> list[float]:
    """Requires that `call` has run before."""
    if TARGET != "cuda":
        time.sleep(0.1)  # The other side's idle threads spin for a while.
    once = _seconds(call)
    if once > BUDGET_S:
        return [once]
    repeats = max(1, int(BATCH_S / once))
    times: list[float] = []
    while sum(times) * repeats < BUDGET_S:
        times.append(_seconds(call, repeats))
    return times


def _copies(returned: Any) -> list[Any]:
    parts = returned if isinstance(returned, tuple | list) else [returned]
    return [torch.as_tensor(part).clone() for part in parts]


def _check(answers: list[Any], expected: list[Any], whose: str) -> None:
    for answer, right in zip(answers, expected, strict=True):
        allowed = TOLERANCE * right.abs().max() if right.is_floating_point() else 0
        close = (answer.flatten() - right.flatten()).abs() <= allowed
        wrong = close.logical_not().sum().item()
        require(not wrong, f"{whose} is right, but {wrong:,} of {len(close):,} elements are not")


def _expected(trial: Trial) -> list[Any]:
    """Also warms up every peer."""
    first, *others = (_copies(peer()) for peer in trial.peers)
    if trial.expected is not None:
        return trial.expected
    for other in others:
        _check(other, first, "each of the peers")
    return first


def measure(file: str, trial_name: str, sizes: list[int]) -> Samples:
    torch.manual_seed(0)
    (make,) = (getattr(module, trial_name) for module in MODULES if hasattr(module, trial_name))
    # A default device slows each of PyTorch's calls, so it is set only here.
    with torch.device("cuda" if TARGET == "cuda" else "cpu"):
        trial: Trial = make(*sizes)
    expected, initial = _expected(trial), _copies(trial.outputs)
    function = jitrun.load_file(f"bench/kernels/{file}", target=TARGET).function()
    call = partial(function, *trial.inputs, *trial.outputs)

    function.compile(*call.args)
    first = _seconds(call)
    _check(trial.outputs, expected, f"the first answer of {file}")
    if first > 3 * BUDGET_S:  # So slow that a warm-up would make no difference.
        ours = [first]
    else:
        ours = _times(call)
        for output, values in zip(trial.outputs, initial, strict=True):
            output.copy_(values)
        call()
        _check(trial.outputs, expected, f"a later answer of {file}")
    return {"jitrun": ours, "peer": min(map(_times, trial.peers), key=median)}


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # PyTorch's, that its sparse tensors are in beta.
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    serve(measure, harmless=(WrongAnswerError, jitrun.CompileError))
