"""Starts a Python program that cannot be started by its file's name alone.

A call of one of the last two functions is added at the end.
"""

import sys

# While these are imported, no file of the student's can stand in for one.
sys.path.pop(0)

import __future__

import ast
import importlib.machinery
import io
import os
import pkgutil  # noqa: F401
import runpy
import threading
import types

TOP = os.path.dirname(os.path.abspath(__file__))
DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class NoInput(io.StringIO):
    """Gives up the statement that reads. An exception could be caught, in a loop."""

    def __init__(self, ended: threading.Event) -> None:
        super().__init__()
        self.ended = ended

    def read(self, size: "int | None" = -1, /) -> str:
        self.ended.set()
        threading.Event().wait()
        return ""

    readline = read  # type: ignore[assignment]


def try_quietly(code: types.CodeType, module: types.ModuleType, calls: bool) -> None:
    """Runs a statement that may be a trial of the student's, or may set up what others need."""
    streams, ended = (sys.stdin, sys.stdout), threading.Event()

    def run() -> None:
        try:
            exec(code, module.__dict__)
        except (Exception, SystemExit):
            pass
        ended.set()

    if calls:
        sys.stdin, sys.stdout = NoInput(ended), io.StringIO()
        threading.Thread(target=run, daemon=True).start()
        ended.wait()
    else:
        run()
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
        if os.path.abspath(loader.path) in own:
            define(module, loader.path)
        else:
            usual(loader, module)

    importlib.machinery.SourceFileLoader.exec_module = exec_module  # type: ignore[assignment,method-assign]
    sys.path.insert(0, os.path.dirname(os.path.join(TOP, driver)))
    runpy.run_path(os.path.join(TOP, driver), run_name="__main__")


def start_module(module: str, folders: "list[str]") -> None:
    """Runs a module of a package, as `python -m` does."""
    sys.path[:0] = [os.path.join(TOP, folder) for folder in folders]
    runpy.run_module(module, run_name="__main__", alter_sys=True)
