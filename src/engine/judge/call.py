"""Reports what the expression on standard input does, among a student's definitions.

The first byte of the output is "+" once the case and the prelude have proved sound, and "!"
before the reason why they are not. It is written before any of the student's code runs. The
lines after it are those that compare/call reads.

All but the last line may be run once for many cases. `ast` and `traceback` are too slow to load.
"""

import sys

# The working folder may hold a student's file with the name of one of these.
sys.path[:] = [folder for folder in sys.path if folder]

import _ast as ast
import _collections_abc as abc
import io
import os

# Many preludes and programs import this, which takes longer than most calls.
LOADED_AHEAD = set(sys.modules)
__import__("collections")
LOADED_AHEAD ^= set(sys.modules)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType
    from typing import Any, NoReturn

CASE = "<case>"
PRELUDE = ".prelude.py"
PLAIN = {int, float, str, bytes, bool, type(None)}
# These come of a slip or a limit, and are never an answer.
SLIPS = (NameError, ImportError, RecursionError, MemoryError)
MOST_YIELDED = 1000
DEEPEST = 100


def literal(value: "Any", around: "tuple[int, ...]" = ()) -> str:
    """Text that is the same for values that Python takes as equal, whatever their classes."""
    if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        value = value.tolist()
    if type(value) in PLAIN or (type(value) in (list, tuple) and set(map(type, value)) <= PLAIN):
        return repr(value)
    for base in (int, float, str, bytes):
        if isinstance(value, base):
            return base.__repr__(value)

    def each(items: "Any") -> "list[str]":
        return [literal(item, (*around, id(value))) for item in items]

    if id(value) not in around and len(around) < DEEPEST:
        if isinstance(value, list):
            return f"[{', '.join(each(value))}]"
        if isinstance(value, tuple):
            return f"({', '.join(each(value))}{',' * (len(value) == 1)})"
        if isinstance(value, abc.Mapping):
            return "{" + ", ".join(map(": ".join, zip(each(value), each(value.values())))) + "}"
        if isinstance(value, abc.Set):
            return "{" + ", ".join(each(value)) + "}" if value else "set()"
        if isinstance(value, complex):
            return f"complex({value.real!r}, {value.imag!r})"
        if hasattr(value, "as_integer_ratio") and abs(value) < 1e300 and value == float(value):
            return repr(float(value))
    return f"printed({str(value)!r})"


def parse(source: bytes, name: str) -> "list[ast.stmt]":
    tree: Any = compile(source, name, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
    return list(tree.body)


def code_of(statements: "list[ast.stmt]", name: str) -> "CodeType":
    return compile(ast.Module(statements, []), name, "exec", dont_inherit=True)


def is_own_test(statement: ast.stmt) -> bool:
    """Whether a statement at the top level only tries the definitions out."""
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        function = statement.value.func
        return isinstance(function, ast.Name) and function.id == "print"
    return isinstance(statement, ast.Assert)


def read_statements(path: str) -> "Iterator[CodeType]":
    """The student's file, a statement at a time, so that one that fails does not stop the rest."""
    with open(path, "rb") as file:
        body = parse(file.read(), path)
    futures: list[ast.stmt] = [
        each for each in body if isinstance(each, ast.ImportFrom) and each.module == "__future__"
    ]
    wanted = [each for each in body if each not in futures and not is_own_test(each)]
    return iter([code_of([*futures, each], path) for each in wanted])


def show(error: BaseException) -> None:
    """Prints a traceback without this file's own frames."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    streams, sys.stderr = sys.stderr, sys.__stderr__
    sys.__excepthook__(type(error), error.with_traceback(frames), frames)
    sys.stderr = streams


class Case:
    def __init__(self, path: str, watches: bool) -> None:
        # Whether what a call prints, or does to its arguments, may be its answer.
        self.watches = watches
        self.watched: list[tuple[str, Any, str]] = []
        self.given_up: list[tuple[CodeType, Exception]] = []
        module = sys.modules["submission"] = type(sys)("submission")
        module.__file__ = path
        sys.modules.setdefault(os.path.splitext(os.path.basename(path))[0], module)
        self.names = vars(module)
        # The report has the real output to itself. What the student prints is shown with a failure.
        self.report = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="backslashreplace")
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        part = "the input is not a Python expression"
        try:
            self.steps = parse(sys.stdin.buffer.read().strip(), CASE)
            last = self.steps.pop() if self.steps else None
            if not isinstance(last, ast.Expr):
                raise SyntaxError("it must end in an expression, such as area(2, 3)")
            code_of([*self.steps, last], CASE)
            self.expression = last.value
            part = "the prelude fails"
            if os.path.exists(PRELUDE):
                with open(PRELUDE, "rb") as file:
                    prelude = code_of(parse(file.read(), "<prelude>"), "<prelude>")
                os.remove(PRELUDE)
                exec(prelude, self.names)
        except Exception as fault:
            self.leave(f"!{part}: {type(fault).__name__}: {fault}", 1)
        print(end="+", file=self.report, flush=True)
        self.statements = read_statements(path)

    def leave(self, report: str, code: int) -> "NoReturn":
        """Ends at once, whatever threads and exit handlers the student's code has left."""
        print(report, file=self.report, flush=True)
        # This closes the files that were left open.
        self.names.clear()
        if sys.__stderr__ is not None and not sys.__stderr__.closed:
            sys.__stderr__.flush()
        os._exit(code)

    def finish(self, *_: object) -> "NoReturn":
        """Runs the statements that are left, and then the case."""
        # A statement that asks for input is given up so. An exception could be caught, in a loop.
        reads = dict.fromkeys(("read", "readline", "readlines"), self.finish)
        keyboard = type("Keyboard", (io.StringIO,), reads)
        for statement in self.statements:
            sys.stdin = keyboard()
            try:
                exec(statement, self.names)
            except SystemExit:
                pass
            except Exception as error:
                show(error)
                self.given_up.append((statement, error))
        sys.stdin = io.StringIO()
        is_called = False
        try:
            exec(code_of(self.steps, CASE), self.names)
            is_called = True
            self.leave("\n".join(self.call()), 0)
        except BaseException as error:
            self.fail(error, is_called)

    def value_of(self, expression: ast.expr) -> "Any":
        return eval(compile(ast.Expression(expression), CASE, "eval"), self.names)

    def watch(self) -> None:
        """Notes the call's arguments, and the variables that the steps have set."""
        set_up = [each.targets[0] for each in self.steps if isinstance(each, ast.Assign)]
        seen = {each.id: self.names.get(each.id) for each in set_up if isinstance(each, ast.Name)}
        arguments = self.expression.args if isinstance(self.expression, ast.Call) else []
        for at, argument in enumerate(arguments):
            if not isinstance(argument, ast.Starred):
                name = argument.id if isinstance(argument, ast.Name) else f"argument {at + 1}"
                seen[name] = self.names[name] = self.value_of(argument)
                arguments[at] = ast.Name(name, ast.Load(), lineno=1, col_offset=0)
        self.watched = [(name, value, literal(value)) for name, value in seen.items()]

    def call(self) -> "Iterator[str]":
        printed = io.StringIO()
        if self.watches:
            self.watch()
            sys.stdout = printed
        try:
            value = self.value_of(self.expression)
        finally:
            sys.stdout = sys.stderr
            print(end=printed.getvalue())
        if hasattr(sys, "set_int_max_str_digits"):
            sys.set_int_max_str_digits(0)
        shown = str(value)
        if isinstance(value, abc.Iterator):
            text = f"iterator({literal([item for _, item in zip(range(MOST_YIELDED), value)])})"
        else:
            text = literal(value)
        yield f"returns {text}"
        if shown != text and type(value) is not str:
            yield f"shows {shown!r}"
        if value is None:
            if printed.getvalue():
                yield f"prints {printed.getvalue()!r}"
            for name, watched, before in self.watched:
                after = literal(watched)
                is_changed = after != before and " at 0x" not in after
                yield f"{'leaves' if is_changed else 'keeps'} {name} = {after}"

    def fail(self, error: BaseException, is_called: bool) -> "NoReturn":
        show(error)
        # A name is missing because the statement that defines it failed, as an import may.
        for statement, cause in self.given_up if isinstance(error, NameError) else []:
            is_import = isinstance(cause, ImportError)
            names = [name for name in statement.co_names if f"'{name}'" in str(error)]
            if names or (is_import and ("*",) in statement.co_consts):
                show(cause)
                break
        lines = []
        if is_called and not isinstance(error, SLIPS):
            lines = [f"raises {kind.__name__}" for kind in type(error).__mro__]
            if error.__traceback__ and error.__traceback__.tb_next:
                lines.append("throws True")
        self.leave("\n".join(lines), 1)


def main() -> None:
    del sys.argv[0]
    sys.path.insert(0, os.path.dirname(sys.argv[0]))
    for name in os.listdir(sys.path[0]):
        if name.partition(".")[0] in LOADED_AHEAD:
            sys.modules.pop(name.partition(".")[0], None)
    Case(sys.argv[0], sys.argv.pop(1) == "watch").finish()


main()
