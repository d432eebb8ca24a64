"""Finds the syntax tree of a function, in a file, a notebook's cell, a doctest or a REPL."""

import __future__

import ast
import functools
import inspect
import linecache
import os
import sys
import time
import tokenize
import types
import warnings
from importlib.machinery import SourceFileLoader
from typing import TypeAlias

from .. import _core
from .watching import code_objects

Function: TypeAlias = ast.FunctionDef | ast.Lambda

_IMPORTED_AT = time.time()


def _text_of(function: types.FunctionType) -> str:
    code = function.__code__
    if code.co_filename == "<string>" and "-c" in sys.orig_argv[:-1]:
        return sys.orig_argv[sys.orig_argv.index("-c") + 1]
    linecache.checkcache(code.co_filename)
    lines = linecache.getlines(code.co_filename, function.__globals__)
    # From Python 3.13 on, the REPL files its input under each code object.
    if not lines and (of_code := getattr(linecache, "_getlines_from_code", None)):
        lines = of_code(code)
    return "".join(line.removesuffix("\n") + "\n" for line in lines)


@functools.lru_cache(16)
def _functions_in(text: str) -> list[Function]:
    try:
        tree = ast.parse(text)
    except SyntaxError:
        return []
    return [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.Lambda)]


def _block_at(text: str, line: int) -> str:
    """Only the definition there, on its own lines. The rest may be no Python, as in a manual."""
    try:
        block = "".join(inspect.getblock(text.splitlines(keepends=True)[line - 1 :]))
    except (SyntaxError, tokenize.TokenError):
        return ""
    is_indented = line > 1 and block[:1].isspace()
    return ("\n" * (line - 2) + "if 1:\n" if is_indented else "\n" * (line - 1)) + block


def _starts_like(node: Function, code: types.CodeType) -> bool:
    first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
    names = [each.arg for each in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)]
    return (
        first == code.co_firstlineno
        and getattr(node, "name", "<lambda>") == code.co_name
        and tuple(names) == code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    )


def _encloses(node: Function, code: types.CodeType) -> bool:
    """Tells the lambdas of one line apart."""
    if not isinstance(node, ast.Lambda):
        return True
    body = node.body
    return all(
        (body.lineno, body.col_offset) <= (line, column) <= (body.end_lineno, body.end_col_offset)
        for line, _, column, end in code.co_positions()
        if line and column is not None and end
    )


def _outline(code: types.CodeType) -> tuple[object, ...]:
    constants = [_outline(c) if isinstance(c, types.CodeType) else repr(c) for c in code.co_consts]
    return code.co_code, code.co_names, *constants


@functools.lru_cache(16)
def _outlines_in(text: str, flags: int) -> set[tuple[object, ...]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = compile(text, "", "exec", flags, dont_inherit=True)
    except SyntaxError:
        return set()
    return {_outline(code) for code in code_objects(module)}


def _is_outdated(function: types.FunctionType, text: str) -> bool:
    """Whether its module's file was edited after the import. Other loaders compile differently."""
    code, loader = function.__code__, function.__globals__.get("__loader__")
    if type(loader) is not SourceFileLoader or loader.path != code.co_filename:
        return False
    if not os.path.exists(loader.path) or os.path.getmtime(loader.path) < _IMPORTED_AT:
        return False
    flags = code.co_flags & __future__.annotations.compiler_flag
    return _outline(code) not in _outlines_in(text, flags)


def find(function: types.FunctionType) -> Function | None:
    """The caller must not change the tree."""
    code, text = function.__code__, _text_of(function)
    candidates = _functions_in(text) or _functions_in(_block_at(text, code.co_firstlineno))
    nodes = [n for n in candidates if _starts_like(n, code) and _encloses(n, code)]
    if not nodes or _is_outdated(function, text):
        return None
    _core.provide_source(code.co_filename, text)
    return nodes[-1] if len(nodes) == 1 or any(p[3] for p in code.co_positions()) else None
