"""`random` and `np.random`, from jitrun's own generator.

The entry takes a seed, and each iteration of a loop that draws has a stream of its own. So the
numbers depend on neither the target nor the threads.
"""

from __future__ import annotations

import functools
import random
from collections.abc import Callable

import numpy as np

from jitrun._translator import arrays, operators
from jitrun._translator.bounds import Polynomial
from jitrun._translator.frame import GENERATOR, Frame
from jitrun._translator.library.registry import as_shape, implements
from jitrun._translator.scalars import ONE, ZERO, Binds, Scalar, call, expression, infix
from jitrun._translator.values import NONE, Tuple, Value
from jitrun.types import DType, boolean, float64, int64, uint64

STATE = "JITRUN_random_state"  # The seed and the number of calls since, which outlive a call.


def _use_generator(f: Frame) -> None:
    if f.unit.form != "jit":
        f.refuse("only a jit function can draw these random numbers. A CUDA kernel has cuda.random")
    f.effects.implicit[GENERATOR] = "jitrun::rng&"
    f.effects.draws += 1


def _draw(f: Frame, dtype: DType, name: str, *parameters: Scalar) -> Scalar:
    _use_generator(f)
    return f.freeze(call(dtype, f"{GENERATOR}.{name}", *parameters))


def _sized(f: Frame, size: Value, dtype: DType, draw: Callable[[], Scalar]) -> Value:
    if size in (NONE, Tuple(())):
        return draw()
    made = arrays.allocate(f, dtype, as_shape(f, size))
    with arrays.nest(f, made.shape) as at:
        arrays.set_element(f, made, at, draw())
    return made


def _real(name: str, f: Frame, size: Value, *parameters: Value) -> Value:
    given = [f.freeze(f.cast(each, float64)) for each in parameters]
    return _sized(f, size, float64, lambda: _draw(f, float64, name, *given))


implements(random.random, np.random.random, np.random.random_sample, np.random.ranf)(
    lambda f, size=NONE: _real("uniform", f, size)
)
implements(np.random.standard_normal)(lambda f, size=NONE: _real("normal", f, size))
implements(np.random.rand)(lambda f, *shape: _real("uniform", f, Tuple(shape)))
implements(np.random.randn)(lambda f, *shape: _real("normal", f, Tuple(shape)))


@implements(random.uniform, np.random.uniform)
def _uniform(f: Frame, low: Value = ZERO, high: Value = ONE, size: Value = NONE) -> Value:
    return _real("uniform", f, size, low, high)


@implements(random.gauss, random.normalvariate, np.random.normal)
def _normal(f: Frame, loc: Value = ZERO, scale: Value = ONE, size: Value = NONE) -> Value:
    return _real("normal", f, size, loc, scale)


@implements(np.random.lognormal, random.lognormvariate)
def _lognormal(f: Frame, mean: Value = ZERO, sigma: Value = ONE, size: Value = NONE) -> Value:
    return arrays.elementwise(
        f, functools.partial(call, float64, "std::exp"), _normal(f, mean, sigma, size)
    )


@implements(np.random.exponential)
def _exponential(f: Frame, scale: Value = ONE, size: Value = NONE) -> Value:
    def inverse(u: Scalar, factor: Scalar) -> Scalar:
        return expression(
            float64, f"(-std::log1p(-{u.within(Binds.PRIMARY)}) * {factor.within(Binds.PRIMARY)})"
        )

    return arrays.elementwise(f, inverse, _real("uniform", f, size), f.cast(scale, float64))


implements(random.expovariate)(
    lambda f, lambd: _exponential(f, operators.binary(f, "/", ONE, f.scalar(lambd)))
)


@implements(np.random.randint)
def _randint(f: Frame, low: Value, high: Value = NONE, size: Value = NONE) -> Value:
    first, end = (
        f.freeze(f.integer(each)) for each in ((ZERO, low) if high == NONE else (low, high))
    )
    f.fail(
        "ValueError",
        "the range of a random integer is empty",
        when=infix(boolean, end, "<=", first),
    )

    def draw() -> Scalar:
        return _draw(f, int64, "integers", first, end).knowing(
            polynomial=Polynomial.unknown(f.is_nonnegative(first))
        )

    return _sized(f, size, int64, draw)


implements(random.randrange)(lambda f, start, stop=NONE: _randint(f, start, stop))
implements(random.randint)(lambda f, a, b: _randint(f, a, f.integer(b) + 1))


@implements(random.seed, np.random.seed)
def _seed(f: Frame, seed: Value) -> Value:
    key = f.freeze(f.cast(f.integer(seed), uint64))
    _use_generator(f)
    f.emit(f"{GENERATOR} = jitrun::rng({key});")
    if not f.in_parallel:
        f.effects.implicit[STATE] = "ndarray<uint64_t>"
        f.emit(f"{STATE}[0] = {key}, {STATE}[1] = 0;")
    return NONE
