"""Writes a Python function as jitrun's C++, for one list of argument types.

There is one pass. It interprets the syntax tree over values that hold a type and a C++ expression,
and emits statements as it goes. Where the types at the head of a loop turn out too narrow, it throws
that loop's text away and goes through it again.

    program       the entry, and the whole text          calls        helpers, one for each list of types
    statements    with loops and joins: control flow     expressions  with operators and indexing
    arrays        views, and expressions as loop nests   library/     builtins, math, NumPy and CUDA
    frame         the function being written             bounds       which indices cannot be negative
"""
