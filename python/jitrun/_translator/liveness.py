"""Which names a function's statements bind, and which may be read after each.

A name that no iteration leaves to the next is declared inside its loop, which may then be parallel.
"""

import ast
from collections.abc import Iterable, Iterator, Sequence

from jitrun._translator.source import Definition, body_of

Names = frozenset[str]
_SCOPES = (ast.FunctionDef, ast.Lambda, ast.ListComp, ast.GeneratorExp)


def _within_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    pending = list(nodes)
    while pending:
        yield (node := pending.pop())
        if isinstance(node, ast.AugAssign):
            pending.append(node.value)
        elif not isinstance(node, _SCOPES):
            pending += ast.iter_child_nodes(node)


def rebound(*nodes: ast.AST) -> Names:
    """Those that are given a new value, other than by `+=` and its kin."""
    found = set()
    for node in _within_scope(nodes):
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name):
                found.add(name)
            case ast.alias(name, other):
                found.add(other or name.partition(".")[0])
    return frozenset(found)


def augmented(*nodes: ast.AST) -> Names:
    updates = (node for node in _within_scope(nodes) if isinstance(node, ast.AugAssign))
    return frozenset(node.target.id for node in updates if isinstance(node.target, ast.Name))


def parameters(definition: Definition) -> list[str]:
    given = definition.args
    starred = [given.vararg] if given.vararg else []
    return [each.arg for each in (*given.posonlyargs, *given.args, *starred, *given.kwonlyargs)]


def local_names(definition: Definition) -> Names:
    body = body_of(definition)
    return rebound(*body) | augmented(*body) | frozenset(parameters(definition))


def _read(node: ast.AST) -> Names:
    names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return frozenset(each.id for each in names if isinstance(each.ctx, ast.Load))


def free_names(definition: Definition) -> Names:
    return _read(definition) - local_names(definition)


class Liveness:
    def __init__(self, body: Sequence[ast.stmt]) -> None:
        self.after: dict[ast.stmt, Names] = {}
        self.at_head: dict[ast.stmt, Names] = {}  # Of a loop.
        self.has_walrus = any(isinstance(each, ast.NamedExpr) for each in _within_scope(body))
        self._uses: dict[ast.AST, Names] = {}
        # An inner function reads its free names where it is called, not where it is defined.
        self.closures: dict[str, Names] = {}
        for node in _within_scope(body):
            match node:
                case ast.FunctionDef(name):
                    self.closures[name] = free_names(node)
                case ast.Assign([ast.Name(name)], ast.Lambda() as definition):
                    self.closures[name] = free_names(definition)
        self._block(body, frozenset(), frozenset(), frozenset())

    def _used(self, node: ast.AST) -> Names:
        if node not in self._uses:
            names = _read(node)
            for _ in self.closures:
                names = names.union(*(self.closures.get(name, ()) for name in names))
            self._uses[node] = names
        return self._uses[node]

    def _block(self, body: Sequence[ast.stmt], live: Names, broken: Names, head: Names) -> Names:
        """Those that are live before it, given those after it, at a `break` and at a `continue`."""
        for node in reversed(body):
            self.after[node] = live
            match node:
                case ast.If(test, then, otherwise):
                    arms = (self._block(arm, live, broken, head) for arm in (then, otherwise))
                    live = self._used(test).union(*arms)
                case ast.For() | ast.While():
                    live = self._loop(node, self._block(node.orelse, live, broken, head))
                case ast.Break():
                    live = broken
                case ast.Continue():
                    live = head
                case ast.Return() | ast.Raise():
                    live = self._used(node)
                case ast.FunctionDef(name):
                    live = live - {name} | self._used(node.args)
                case ast.Assign(targets):
                    live = live - rebound(*targets) | self._used(node)
                case ast.AnnAssign(target, value=ast.expr()):
                    live = live - rebound(target) | self._used(node)
                case _:
                    live = live | augmented(node) | self._used(node)
        return live

    def _loop(self, node: ast.For | ast.While, at_exit: Names) -> Names:
        is_for = isinstance(node, ast.For)
        used = self._used(node.iter if isinstance(node, ast.For) else node.test)
        target = rebound(node.target) if isinstance(node, ast.For) else frozenset()
        head = self.at_head.get(node, frozenset()) | at_exit | (frozenset() if is_for else used)
        while (first := self._block(node.body, head, self.after[node], head) - target) - head:
            head |= first
        self.at_head[node] = head
        return head | used
