"""Loads fitreport with a switch on each of its statistical rules, for ablation.py.

A rule is a comparison of sizes, or a named condition that is joined to others or guards a branch.
Off, it is true within `and`, and false anywhere else, which is the same as deleting it.
"""

import ast
import builtins
import copy
import re
import sys
from dataclasses import dataclass
from importlib.machinery import PathFinder, SourceFileLoader

import numpy as np

_MODULES = re.compile(
    r"fitreport\.(checks\.\w+|analysis\.(?!drivers|drawn|what_if|explore|scorer|forecast|values)"
    r"[\w.]+|columns\.(sorting|clocks|codes|seasons)|model\.(ranges|scatter|families))"
)


@dataclass(frozen=True)
class Rule:
    place: str
    line: int
    text: str
    when_off: bool


RULES: list[Rule] = []
off: set[int] = set()
decided: set[int] = set()  # the rules without which some condition would have gone the other way


def _switch(rule, value, others=None):
    """`others` gives the clauses after this one."""
    when_off, many = RULES[rule].when_off, isinstance(value, np.ndarray)
    if rule in off:
        return np.full(value.shape, when_off) if many else when_off
    if (
        off
        or rule in decided
        or not ((value != when_off).any() if many else bool(value) != when_off)
    ):
        return value
    try:
        with np.errstate(all="ignore"):
            if others is None or bool(others()) == when_off:
                decided.add(rule)
    except Exception:  # this clause guards the others
        decided.add(rule)
    return value


def _compares_sizes(node):
    return isinstance(node, ast.Compare) and isinstance(
        node.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE
    )


def _is_rule(node):
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return _is_rule(node.operand) or isinstance(node.operand, ast.BoolOp)
    if isinstance(node, ast.Call):
        return isinstance(node.func, ast.Name) and not hasattr(builtins, node.func.id)
    return _compares_sizes(node) or isinstance(node, ast.Name | ast.BoolOp)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, module):
        self.place = module

    def switched(self, node, when_off, others=None):
        if not _is_rule(node):
            return self.visit(node)
        RULES.append(Rule(self.place, node.lineno, ast.unparse(node), when_off))
        number, inner = ast.Constant(len(RULES) - 1), node
        while isinstance(inner, ast.UnaryOp):
            inner = inner.operand
        (self.generic_visit if _compares_sizes(inner) else self.visit)(inner)
        later = [ast.parse(f"lambda: ({ast.unparse(others)})").body[0].value] if others else []
        return ast.Call(ast.Name("_switch", ast.Load()), [number, node, *later], [])

    def visit_FunctionDef(self, node):
        outer, self.place = self.place, f"{self.place}.{node.name}"
        self.generic_visit(node)
        self.place = outer
        return node

    def visit_Compare(self, node):
        return self.switched(node, False) if _compares_sizes(node) else self.generic_visit(node)

    def visit_BoolOp(self, node):
        if isinstance(node.values[-1], ast.Constant):  # a default, and no condition
            return node
        clauses, when_off = copy.deepcopy(node.values), isinstance(node.op, ast.And)
        for place, clause in enumerate(node.values):
            others = ast.BoolOp(node.op, [*clauses[place + 1 :], ast.Constant(when_off)])
            node.values[place] = self.switched(clause, when_off, others)
        return node

    def visit_BinOp(self, node):
        if not isinstance(node.op, ast.BitAnd):
            return self.generic_visit(node)
        node.left, node.right = self.switched(node.left, True), self.switched(node.right, True)
        return node

    def visit_If(self, node):
        test, node.test = node.test, ast.Constant(None)
        self.generic_visit(node)
        plain = ast.unparse(test) == "TYPE_CHECKING"
        node.test = test if plain else self.switched(test, False)
        return node

    visit_IfExp = visit_If


class _Loader(SourceFileLoader):
    def get_code(self, name):
        tree = _Rewriter(name.removeprefix("fitreport.")).visit(ast.parse(self.get_source(name)))
        return compile(ast.fix_missing_locations(tree), self.path, "exec")

    def exec_module(self, module):
        module._switch = _switch
        super().exec_module(module)


class _Finder(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if not _MODULES.fullmatch(name):
            return None
        spec = super().find_spec(name, path, target)
        spec.loader = _Loader(name, spec.origin)
        return spec


def install():
    """Before any of those modules is imported."""
    sys.meta_path.insert(0, _Finder)
