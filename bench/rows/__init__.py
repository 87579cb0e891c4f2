"""Every speed goal, and the probes that measure it.

Each module here is one area, and one table of the manual. The first line of its docstring is the
table's title, and its `ROWS` is a list of `Row` and `Summary`.
"""
