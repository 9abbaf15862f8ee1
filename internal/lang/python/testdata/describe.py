"""Prints what Python's own parser finds in some modules of the standard library, as JSON."""

import ast
import importlib.util
import json
import sys

ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
PRODUCTS = (ast.Mult, ast.Div, ast.FloorDiv, ast.Sub)


def parameters(arguments: ast.arguments) -> list[str]:
    found = [*arguments.posonlyargs, *arguments.args, arguments.vararg, *arguments.kwonlyargs, arguments.kwarg]
    return [parameter.arg for parameter in found if parameter]


def is_product(node: ast.AST) -> bool:
    # To proofmill, //= is // and then =.
    if isinstance(node, ast.AugAssign):
        return isinstance(node.op, ast.FloorDiv)
    return isinstance(node, ast.BinOp) and isinstance(node.op, PRODUCTS)


def describe(path: str) -> dict[str, object]:
    with open(path, encoding="utf-8") as file:
        nodes = list(ast.walk(ast.parse(file.read())))
    functions = [node for node in nodes if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))]
    return {
        "Functions": [" ".join([f.name, *parameters(f.args)]) for f in sorted(functions, key=lambda f: f.lineno)],
        "Returns": sum(isinstance(node, ast.Return) for node in nodes),
        "Branches": sum(isinstance(node, ast.If) for node in nodes),
        "Orderings": sum(isinstance(op, ORDERINGS) for node in nodes if isinstance(node, ast.Compare) for op in node.ops),
        "Products": sum(map(is_product, nodes)),
    }


specs = [importlib.util.find_spec(name) for name in sys.argv[1:]]
json.dump({spec.origin: describe(spec.origin) for spec in specs if spec and spec.origin}, sys.stdout)
