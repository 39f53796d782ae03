"""Starts a Python program that cannot be started by its file's name alone.

A call of one of the last two functions is added at the end.
"""

import __future__

import ast
import importlib.machinery
import io
import os
import runpy
import sys
import types

TOP = os.path.dirname(os.path.abspath(__file__))
DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class NoInput(io.StringIO):
    """Ends a statement that reads, even one that asks again after each `Exception`."""

    def read(self, size: "int | None" = -1, /) -> str:
        raise SystemExit

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        raise SystemExit


def try_quietly(code: types.CodeType, module: types.ModuleType, calls: bool) -> None:
    """Runs a statement that may be a trial of the student's, or may set up what others need."""
    streams = sys.stdin, sys.stdout
    if calls:
        sys.stdin, sys.stdout = NoInput(), io.StringIO()
    try:
        exec(code, module.__dict__)
    except (Exception, SystemExit):
        pass
    finally:
        sys.stdin, sys.stdout = streams


def define(module: types.ModuleType, path: str) -> None:
    """Runs a student's module so that only its definitions have an effect."""
    with open(path, "rb") as source:
        tree = ast.parse(source.read(), path)
    module.__doc__ = ast.get_docstring(tree, clean=False)
    flags = 0
    for statement in tree.body:
        if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
            continue
        code = compile(ast.Module([statement], []), path, "exec", flags, dont_inherit=True)
        flags |= code.co_flags & __future__.annotations.compiler_flag
        if isinstance(statement, DEFINITIONS):
            exec(code, module.__dict__)
        else:
            calls = any(isinstance(node, ast.Call) for node in ast.walk(statement))
            try_quietly(code, module, calls)


def start_driver(driver: str, students_files: "list[str]") -> None:
    """Runs the teacher's driver, which may import the student's files."""
    own = {os.path.join(TOP, name) for name in students_files}
    usual = importlib.machinery.SourceFileLoader.exec_module

    def exec_module(loader: importlib.machinery.SourceFileLoader, module: types.ModuleType) -> None:
        # The working folder may hold a copy of the same files.
        path = os.path.join(TOP, os.path.relpath(loader.path))
        if loader.path in own or path in own:
            define(module, loader.path)
        else:
            usual(loader, module)

    importlib.machinery.SourceFileLoader.exec_module = exec_module  # type: ignore[assignment,method-assign]
    runpy.run_path(os.path.join(TOP, driver), run_name="__main__")


def start_module(module: str, folders: "list[str]") -> None:
    """Runs a module of a package, as `python -m` does."""
    sys.path[:1] = [os.path.join(TOP, folder) for folder in folders]
    runpy.run_module(module, run_name="__main__", alter_sys=True)
