"""Writes a Python function as jitrun's C++, for one list of argument types.

There is one pass. It interprets the syntax tree over values that hold a type and a C++ expression,
and emits statements as it goes. Where the types at the head of a loop turn out too narrow, it
throws that loop's text away and goes through it again. A recursive function is redone likewise. The
three exceptions of frame.py ask for other second tries.

    program, entry, functions   The whole text, and one C++ function for each list of types
    statements, loops, joins    Control flow, and the variables that it needs
    expressions, calls          With operators, promotion and indexing
    arrays                      Views, and array expressions as loop nests
    library/                    Builtins, math, NumPy and CUDA
    scalars, values             What an expression stands for
    frame, emitter              The function being written, which is `f` throughout
    bounds, liveness            Which indices cannot be negative; which names a loop carries
"""
