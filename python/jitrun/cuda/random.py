"""Random numbers for kernels, with the names of `numba.cuda.random`.

Each thread passes the array of states, and its own index in it. The generator is Blackman and
Vigna's xoroshiro128+. Each state is seeded by SplitMix64 from its index, so the numbers are not
Numba's.
"""

import math
from typing import Any

import numpy as np

from jitrun.cuda._arrays import DeviceNDArray, to_device

xoroshiro128p_dtype = np.dtype([("s0", np.uint64), ("s1", np.uint64)], align=True)


def create_xoroshiro128p_states(
    n: int, seed: int, subsequence_start: int = 0, stream: Any = 0
) -> DeviceNDArray:
    def mix(z: Any) -> Any:
        z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
        return z ^ z >> np.uint64(31)

    steps = np.arange(2 * subsequence_start + 1, 2 * (subsequence_start + n) + 1, dtype=np.uint64)
    words = mix(mix(np.array([seed % 2**64], np.uint64)) + steps * np.uint64(0x9E3779B97F4A7C15))
    return to_device(words.view(xoroshiro128p_dtype), stream)


def xoroshiro128p_next(states: Any, index: int) -> Any:
    state = states[index]
    s0, s1 = state.s0, state.s1
    mixed = s0 ^ s1
    state.s0 = (s0 << 24 | s0 >> 40) ^ mixed ^ mixed << 16
    state.s1 = mixed << 37 | mixed >> 27
    return s0 + s1


def xoroshiro128p_uniform_float32(states: Any, index: int) -> Any:
    return np.float32(xoroshiro128p_next(states, index) >> 40) * np.float32(2.0**-24)


def xoroshiro128p_uniform_float64(states: Any, index: int) -> Any:
    return (xoroshiro128p_next(states, index) >> 11) * 2.0**-53


def xoroshiro128p_normal_float32(states: Any, index: int) -> Any:
    radius = math.sqrt(np.float32(-2) * math.log1p(-xoroshiro128p_uniform_float32(states, index)))
    return radius * math.cos(np.float32(math.tau) * xoroshiro128p_uniform_float32(states, index))


def xoroshiro128p_normal_float64(states: Any, index: int) -> Any:
    radius = math.sqrt(-2 * math.log1p(-xoroshiro128p_uniform_float64(states, index)))
    return radius * math.cos(math.tau * xoroshiro128p_uniform_float64(states, index))
