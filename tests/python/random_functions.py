"""Seeded random Python functions, whose result types and values must be Numba's.

python tests/python/random_functions.py FIRST_SEED COUNT [TARGET]
"""

import concurrent.futures
import linecache
import math
import os
import random
import re
import sys
import warnings

# Optimised, Numba takes signed overflow for impossible, and can find a negative square positive.
os.environ["NUMBA_OPT"] = "0"

import numba
import numpy as np

import jitrun
from jitrun._translator import joins

INTEGERS = [
    "bool_",
    "int8",
    "int16",
    "int32",
    "int64",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
]
FLOATS = ["float32", "float64"]
SIZE = 7


class Writer:
    """Names that start with `i` hold integers. No operation overflows, or leaves an array."""

    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.names = ["i0", "i1", "x0", "x1"]
        self.indices = []

    def pick(self, *choices):
        chosen = self.dice.choice(choices)
        return chosen() if callable(chosen) else chosen

    def index(self):
        return self.pick(
            str(self.dice.randrange(-SIZE, SIZE)),
            lambda: f"np.int64({self.integer(1)}) % {2 * SIZE} - {SIZE}",
            *(self.pick(k, f"{k} - 2", f"-1 - {k}", f"n - 1 - {k}") for k in self.indices * 2),
        )

    def bound(self):
        return self.pick("", "", str(self.dice.randrange(-9, 10)), "n", "-n", "k", *self.indices)

    def slice(self):
        return f"{self.bound()}:{self.bound()}{self.pick('', '', ':2', ':-1', ':-3', ':k')}"

    def integer(self, depth=2):
        if depth == 0:
            names = [name for name in self.names if name[0] == "i"]
            return self.pick(*names, *self.indices, "k", f"({self.dice.randrange(-9, 10)})")

        def part():
            return self.integer(self.dice.randrange(depth))

        return self.pick(
            lambda: f"({part()} {self.pick('+', '-', '*')} {part()})",
            lambda: f"({part()} {self.pick('//', '%', '&', '|', '^')} {part()})",
            lambda: f"({part()} {self.pick('<<', '>>')} {self.dice.randrange(5)})",
            lambda: f"({self.pick('-', '~', '+')}{part()})",
            lambda: f"{self.pick('min', 'max')}({part()}, {part()})",
            lambda: f"np.{self.pick(*INTEGERS[1:-1])}({part()})",
            lambda: f"({part()} if {self.test(depth - 1)} else {part()})",
            lambda: f"({part()} {self.pick('and', 'or')} {part()})",
            lambda: (
                f"{self.pick('int', 'round', 'math.floor')}"
                f"(min(99.5, max(-99.5, {self.number(depth - 1)})))"
            ),
            lambda: f"p[{self.index()}]",
            lambda: f"m[{self.index()}, {self.index()}]",
            lambda: f"p[{self.slice()}].{self.pick('sum()', 'size')}",
            lambda: f"m[{self.slice()}, {self.pick(self.index, self.slice)}].sum()",
            lambda: f"({self.test(depth - 1)})",
        )

    def number(self, depth=2):
        if depth == 0:
            return self.pick(*self.names, "x0", "x1", "0.5", "(-2.25)", "3")

        def part():
            return self.number(self.dice.randrange(depth))

        return self.pick(
            lambda: f"({part()} {self.pick('+', '-', '*', '/')} {part()})",
            lambda: f"({part()} {self.pick('+', '-', '*', '//', '%')} {part()})",
            lambda: f"({part()} ** 2)",
            lambda: f"{self.pick('math', 'np')}.sqrt(abs({part()}))",
            lambda: f"{self.pick('np.float32', 'np.float64', 'abs', 'np.floor', '-')}({part()})",
            lambda: f"{self.pick('min', 'max', 'np.minimum', 'np.add')}({part()}, {part()})",
            lambda: f"({part()} if {self.test(depth - 1)} else {part()})",
            lambda: f"a[{self.index()}]",
            lambda: self.integer(depth),
        )

    def test(self, depth=1):
        def compare():
            relation = self.pick("<", "<=", ">", ">=", "==", "!=")
            return f"{self.number(depth)} {relation} {self.number(0)}"

        return self.pick(
            compare,
            compare,
            lambda: f"{compare()} {self.pick('and', 'or', 'and not')} {compare()}",
            lambda: f"{self.number(0)} < {self.number(0)} <= {self.number(0)}",
        )

    def assignment(self, is_outermost):
        name = self.pick(
            *self.names, *([f"{self.pick('i', 'x')}{len(self.names)}"] * 3 * is_outermost)
        )
        value = self.integer() if name[0] == "i" else self.number()
        if name not in self.names:
            self.names.append(name)
        elif self.dice.random() < 0.4:
            return f"{name} {self.pick('+', '-')}= {value} % 11"
        return f"{name} = {value}{' % 101' * (not is_outermost or self.dice.random() < 0.5)}"

    def loop(self, depth):
        if self.dice.random() < 0.2:
            counter = f"w{depth}"
            body = self.block(depth - 1, in_loop=True)
            head = [
                f"{counter} = 0",
                f"while {counter} < 3 {self.pick('', 'and ' + self.number(0))}:",
            ]
            return [*head, f"    {counter} += 1", *body]
        index = f"j{depth}"
        bounds = self.pick("n", "1, n - 1", "n - 1, -1, -1", "0, n, 2", "5, 0, -2")
        head = self.pick(
            f"{index} in range({bounds})",
            f"{index}, {self.pick(*self.names[2:4])} in enumerate(a[{self.slice()}])",
            f"{index}, i1 in zip(range(n), p[{self.slice()}])",
        )
        self.indices.append(index)
        lines = [f"for {head}:", *self.block(depth - 1, in_loop=True)]
        self.indices.pop()
        return lines + (["else:", *self.block(0)] if self.dice.random() < 0.15 else [])

    def statement(self, depth, in_loop, is_outermost=False):
        roll = self.dice.random()
        if depth and roll < 0.25:
            return self.loop(depth)
        if depth and roll < 0.45:
            lines = [f"if {self.test()}:", *self.block(depth - 1, in_loop)]
            return lines + (["else:", *self.block(depth - 1, in_loop)] if roll < 0.35 else [])
        if in_loop and roll > 0.88:
            return [f"if {self.test()}:", f"    {self.pick('break', 'continue')}"]
        return [
            self.pick(
                *[lambda: self.assignment(is_outermost)] * 5,
                lambda: f"a[{self.index()}] {self.pick('=', '+=')} {self.number()}",
                lambda: f"p[{self.pick(self.index, self.slice)}] = np.int64({self.integer()})",
                lambda: f"x0, x1 = x1, {self.number(1)}",
            )
        ]

    def block(self, depth, in_loop=False):
        count = self.dice.randint(1, 2)
        return [f"    {line}" for _ in range(count) for line in self.statement(depth, in_loop)]

    def source(self):
        lines = [line for _ in range(4) for line in self.statement(2, False, is_outermost=True)]
        lines.append(f"return {', '.join(self.names)}")
        return "def f(i0, i1, x0, x1, k, n, a, p, m):\n" + "".join(
            f"    {line}\n" for line in lines
        )

    def arguments(self):
        def values(kinds, *shape):
            kind = self.pick(*kinds)
            numbers = [self.dice.randrange(-40, 40) for _ in range(math.prod(shape))]
            array = np.array(numbers).reshape(shape)
            return (
                array / 4 if kind in FLOATS else abs(array) if kind[0] == "u" else array
            ).astype(kind)[()]

        scalars = [values(kinds) for kinds in (INTEGERS, INTEGERS, FLOATS, FLOATS + INTEGERS[3:5])]
        arrays = (
            values(FLOATS, SIZE),
            values(INTEGERS[1:-1], SIZE),
            values(INTEGERS[1:-1], SIZE, SIZE),
        )
        return [*scalars, self.pick(-2, -1, 1, 3), SIZE, *arrays]


def has_stale_float(function):
    """Whether Numba holds the result of an integer operation in a float.

    Its inference merges the types of all its passes. If an operand is unsigned until a later pass
    has been round a loop, the result is a uint64 and then an int64, which merge as a float64.
    """
    (typed,) = (each.type_annotation for each in function.overloads.values())
    return any(
        isinstance(typed.calltypes[statement.value].return_type, numba.types.Integer)
        and isinstance(typed.typemap[statement.target.name], numba.types.Float)
        for block in typed.blocks.values()
        for statement in block.find_insts(numba.core.ir.Assign)
        if isinstance(statement.value, numba.core.ir.Expr) and typed.calltypes.get(statement.value)
    )


def compare(seed, target="cpu"):
    """Gives "" if they agree, None if Numba is no reference for it, and else what differs."""
    writer = Writer(seed)
    source, given = writer.source(), writer.arguments()
    name = f"<random function {seed}>"
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    scope = {"np": np, "math": math, "__name__": __name__}
    exec(compile(source, name, "exec"), scope)

    def outcome(function):
        arguments = [np.copy(each) if np.ndim(each) else each for each in given]
        return [*function(*arguments), *arguments[-3:]]

    with warnings.catch_warnings(action="ignore"):
        theirs, ours = (
            numba.njit(scope["f"], error_model="numpy"),
            jitrun.jit(scope["f"], target=target, cache=False),
        )
        try:
            expected = outcome(theirs)
        except (numba.NumbaError, ZeroDivisionError):
            return None
        if has_stale_float(theirs):
            return None
        try:
            found = outcome(ours)
        except jitrun.Error as error:
            return f"{source}{error}"
    their_types = [
        str(numba.types.unliteral(each)) for each in theirs.nopython_signatures[0].return_type
    ]
    (compiled,) = ours._by_text.values()
    our_types = [leaf.dtype.name for leaf in joins.leaves(compiled.program.result)]
    if all(np.array_equal(x, y, equal_nan=True) for x, y in zip(found, expected, strict=True)):
        pairs = zip(our_types, their_types, strict=True)
        unequal = {(ours, theirs) for ours, theirs in pairs if ours != theirs}
        if not unequal:
            return ""
        # Such a float, once it has been round the loop, leaves no integer operation to find it by.
        if unequal == {("int64", "float64")} and re.search("uint", source + repr(given[:4])):
            return None
    return f"{source}{given!r}\nours  {our_types} {found[:-1]}\nNumba {their_types} {expected[:-1]}"


if __name__ == "__main__":
    first, count, *target = sys.argv[1:]
    seeds = range(int(first), int(first) + int(count))
    with concurrent.futures.ProcessPoolExecutor() as pool:
        outcomes = list(pool.map(compare, seeds, (target or ["cpu"]) * len(seeds), chunksize=8))
    for seed, problem in zip(seeds, outcomes, strict=True):
        if problem:
            print(f"seed {seed}:\n{problem}\n")
    differ = sum(map(bool, outcomes))
    print(f"{outcomes.count('')} agree, {differ} differ, {outcomes.count(None)} have no reference")
    sys.exit(bool(differ))
