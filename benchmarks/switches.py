"""Loads fitreport with a switch on each of its statistical rules, for ablation.py.

A rule is a comparison with a threshold, or a use of a named condition. Off, it is true within
`and`, and false anywhere else, which is the same as deleting it. Asking for a sign, a subset,
or whether there are several of something, takes no threshold.
"""

import ast
import copy
import re
import sys
from dataclasses import dataclass
from importlib.machinery import PathFinder, SourceFileLoader

import numpy as np

MODULES = re.compile(
    r"fitreport\.(checks\.\w+|analysis\.(?!drawn|what_if|explore|scorer|standouts|typed|values)"
    r"[\w.]+|columns\.(sorting|clocks|codes|seasons|restating)|model\.(ranges|scatter|families))"
)
_STRUCTURAL = re.compile(
    r".* [<>]=? 0|.*(\{|keys\(|set\().*|"
    r"(len\([^<>]*\)|terms|[\w.]*(count|sizes?(\[0\])?)) [<>]=? [12]"
)


@dataclass(frozen=True)
class Rule:
    name: str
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


def _has_threshold(node):
    if not isinstance(node, ast.Compare):
        return False
    text, sizes = ast.unparse(node), ast.Lt | ast.LtE | ast.Gt | ast.GtE
    return isinstance(node.ops[0], sizes) and not _STRUCTURAL.fullmatch(text)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, module, tree):
        self.place, self.conditions = module, set()
        functions = (node for node in tree.body if isinstance(node, ast.FunctionDef))
        self.predicates = {f.name for f in functions if ast.unparse(f.returns) == "bool"}

    def is_rule(self, node):
        if isinstance(node, ast.UnaryOp):
            return self.is_rule(node.operand)
        if isinstance(node, ast.Name):
            return node.id in self.conditions
        if isinstance(node, ast.Call):
            return ast.unparse(node.func) in self.predicates
        return _has_threshold(node)

    def switched(self, node, when_off, others=None):
        if not self.is_rule(node):
            return self.visit(node)
        RULES.append(Rule(f"{self.place}:{node.lineno} `{ast.unparse(node)}`", when_off))
        number, inner = ast.Constant(len(RULES) - 1), node
        while isinstance(inner, ast.UnaryOp):
            inner = inner.operand
        self.generic_visit(inner)
        later = [ast.parse(f"lambda: ({ast.unparse(others)})").body[0].value] if others else []
        return ast.Call(ast.Name("_switch", ast.Load()), [number, node, *later], [])

    def visit_FunctionDef(self, node):
        self.conditions = set()
        for one in ast.walk(node):
            if isinstance(one, ast.Assign):
                clauses = one.value.values if isinstance(one.value, ast.BoolOp) else [one.value]
                if any(map(self.is_rule, clauses)):
                    self.conditions.add(ast.unparse(one.targets[0]))
        return self.generic_visit(node)

    def visit_Compare(self, node):
        return self.switched(node, False) if _has_threshold(node) else self.generic_visit(node)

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
        node.test = self.switched(test, False)
        return node

    visit_IfExp = visit_If


class _Loader(SourceFileLoader):
    def get_code(self, name):
        tree = ast.parse(self.get_source(name))
        tree = _Rewriter(name.removeprefix("fitreport."), tree).visit(tree)
        return compile(ast.fix_missing_locations(tree), self.path, "exec")

    def exec_module(self, module):
        module._switch = _switch
        super().exec_module(module)


class _Finder(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if not MODULES.fullmatch(name):
            return None
        spec = super().find_spec(name, path, target)
        spec.loader = _Loader(name, spec.origin)
        return spec


def install():
    """Before any of those modules is imported."""
    sys.meta_path.insert(0, _Finder)
