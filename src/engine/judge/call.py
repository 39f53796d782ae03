"""Prints the value of the expression on standard input, among a student's definitions.

The first byte of the output is "+" once the case and the prelude have proved sound, and "!"
before the reason why they are not. It is written before any of the student's code runs.
"""

from __future__ import annotations

import ast
import io
import os
import sys
from types import CodeType, ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import NoReturn

CASE = "<case>"
PRELUDE = ".prelude.py"
path = sys.argv[1]
module = ModuleType("submission")
module.__file__ = path
# The value has the real output to itself. What the student prints is shown, but not compared.
answer = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="backslashreplace")
os.dup2(2, 1)
sys.stdout = sys.stderr
own_path = sys.path[1:]


def leave(code: int) -> NoReturn:
    """Ends at once, whatever threads and exit handlers the student's code has left."""
    answer.flush()
    # This closes the files that were left open.
    module.__dict__.clear()
    if sys.__stderr__ is not None and not sys.__stderr__.closed:
        sys.__stderr__.flush()
    os._exit(code)


def show(error: BaseException) -> None:
    """Prints a traceback without this file's own frame."""
    student_path, sys.path = sys.path, own_path
    import traceback

    sys.path = student_path
    frames = error.__traceback__.tb_next if error.__traceback__ else None
    traceback.print_exception(type(error), error, frames, file=sys.__stderr__)


def read_case() -> tuple[CodeType, CodeType]:
    """The statements before the last line, and the expression on it."""
    tree = ast.parse(sys.stdin.buffer.read().strip(), CASE)
    last = tree.body.pop() if tree.body else None
    if not isinstance(last, ast.Expr):
        raise SyntaxError("it must end in an expression, such as area(2, 3)")
    return compile(tree, CASE, "exec"), compile(ast.Expression(last.value), CASE, "eval")


def run_prelude() -> None:
    if os.path.exists(PRELUDE):
        with open(PRELUDE, "rb") as file:
            code = compile(file.read(), "<prelude>", "exec", dont_inherit=True)
        os.remove(PRELUDE)
        exec(code, module.__dict__)


def is_own_test(statement: ast.stmt) -> bool:
    """Whether a statement at the top level only tries the definitions out."""
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        function = statement.value.func
        return isinstance(function, ast.Name) and function.id == "print"
    return isinstance(statement, ast.Assert)


def read_statements() -> Iterator[CodeType]:
    """The student's file, a statement at a time, so that one that fails does not stop the rest."""
    with open(path, "rb") as file:
        body = ast.parse(file.read(), path).body
    futures: list[ast.stmt] = [
        each for each in body if isinstance(each, ast.ImportFrom) and each.module == "__future__"
    ]
    wanted = [each for each in body if each not in futures and not is_own_test(each)]
    trees = [ast.Module([*futures, each], []) for each in wanted]
    return iter([compile(tree, path, "exec", dont_inherit=True) for tree in trees])


class Keyboard(io.StringIO):
    """Gives up the statement that asks for input. An exception could be caught, in a loop."""

    def read(self, size: int | None = -1, /) -> NoReturn:
        finish()

    def readline(self, size: int | None = -1, /) -> NoReturn:
        finish()

    def readlines(self, hint: int = -1, /) -> NoReturn:
        finish()


def finish() -> NoReturn:
    """Runs the statements that are left, and then the case."""
    for statement in statements:
        sys.stdin = Keyboard()
        try:
            exec(statement, module.__dict__)
        except SystemExit:
            pass
        except Exception as error:
            show(error)
    sys.stdin = io.StringIO()
    try:
        exec(steps, module.__dict__)
        answer.write(f"{eval(expression, module.__dict__)!s}\n")
    except BaseException as error:
        show(error)
        leave(1)
    leave(0)


sys.argv = sys.argv[1:]
sys.path[0] = os.path.dirname(path)
sys.modules[module.__name__] = module
sys.modules.setdefault(os.path.splitext(os.path.basename(path))[0], module)
part = "the input is not a Python expression"
try:
    steps, expression = read_case()
    part = "the prelude fails"
    run_prelude()
except Exception as fault:
    answer.write(f"!{part}: {type(fault).__name__}: {fault}")
    leave(1)
answer.write("+")
answer.flush()
statements = read_statements()
finish()
