"""Runs a notebook's cells one at a time, as Jupyter does. A cell that fails costs only itself."""

import ast
import builtins
import contextlib
import importlib.util
import io
import linecache
import os
import re
import subprocess
import sys
import traceback
import types
from typing import Any

COMMAND = re.compile(r"^([ \t]*)([\w, ]+= *)?([!%])([A-Za-z.].*)$", re.MULTILINE)
QUESTION = re.compile(r"^(\?.*|[\w.]+\?+|(pip3?|conda|cd|ls|pwd)( [\w.-].*)?)$", re.MULTILINE)


class Shell:
    """What `get_ipython()` gives. Magics that change no result do nothing."""

    scope: "dict[str, Any]"

    def system(self, command: str, **options: Any) -> Any:
        if re.search(r"\b(pip3?|conda|apt|apt-get|wget|curl)\b", command):
            command = "exit"
        sys.stdout.flush()
        command = re.sub(r"^python3?\b", lambda _: f'"{sys.executable}"', command.strip())
        return subprocess.run(command, shell=True, text=True, check=False, **options).stdout

    def getoutput(self, command: str) -> Any:
        return self.system(command, stdout=subprocess.PIPE).splitlines()

    def run_line_magic(self, name: str, line: str = "") -> None:
        if name == "cd" and os.path.isdir(line.strip()):
            os.chdir(line.strip())
        if name == "run":
            with open(line.strip(), encoding="utf-8") as file:
                line = file.read()
        if name in ("run", "time"):
            exec(line, self.scope)

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        if name in ("writefile", "file"):
            with open(line.split()[-1], "a" if "-a " in line else "w", encoding="utf-8") as file:
                file.write(cell)
        elif name in ("bash", "sh"):
            self.system(cell)
        elif name == "capture":
            with contextlib.redirect_stdout(io.StringIO()):
                exec(compile(parse(cell, "<cell>"), "<cell>", "exec"), self.scope)
        elif name in ("time", "prun"):
            exec(compile(parse(cell, "<cell>"), "<cell>", "exec"), self.scope)


def as_python(line: "re.Match[str]") -> str:
    indent, target, sign, words = line.groups("")
    call = f"{'getoutput' if target else 'system'}({words!r})"
    if sign == "%":
        call = f"run_line_magic(*{words.split(None, 1)!r})"
    return f"{indent}{target}get_ipython().{call}"


def parse(source: str, name: str) -> ast.Module:
    """Only a line that Python refuses is read as a command, so one in a string stays as it is."""
    own = source.split("\n")
    while True:
        try:
            return ast.parse("\n".join(own), name)
        except SyntaxError as error:
            at = min(error.lineno or 1, len(own)) - 1
            line = QUESTION.sub("", COMMAND.sub(as_python, own[at]))
            if line == own[at]:
                raise
            own[at] = line


def run(scope: "dict[str, Any]", before: int, cell: str, shows: bool = False) -> None:
    shell.scope, name = scope, scope["__file__"]
    cell = re.sub(r"(?m)^([ \t]*)pass  # (?=[!%])", r"\1", cell)
    first = cell.lstrip("\n")
    cell = re.sub("(?m)^" + first[: len(first) - len(first.lstrip(" \t"))], "", cell)
    lines.extend(["\n"] * (before - len(lines)) + cell.splitlines(keepends=True))
    linecache.cache[name] = (0, None, lines, name)
    try:
        if cell.lstrip().startswith("%%"):
            first, _, rest = cell.lstrip()[2:].partition("\n")
            magic, _, line = first.partition(" ")
            if magic != "time":
                return shell.run_cell_magic(magic, line, rest)
            cell = "\n" + rest
        tree = parse("\n" * before + cell, name)
        last = tree.body[-1] if shows and tree.body else None
        if isinstance(last, ast.Expr):
            tree.body.pop()
        exec(compile(tree, name, "exec"), scope)
        if isinstance(last, ast.Expr):
            sys.displayhook(eval(compile(ast.Expression(last.value), name, "eval"), scope))
    except Exception as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != name:
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames, chain=False)


def run_and_show(scope: "dict[str, Any]", before: int, cell: str) -> None:
    """Also prints the value of the cell's last expression."""
    run(scope, before, cell, shows=True)


def display(*values: object) -> None:
    print(*map(repr, values), sep="\n")


shell = Shell()
lines: "list[str]" = []
vars(builtins).update(get_ipython=lambda: shell, display=display)
if importlib.util.find_spec("IPython") is None:
    package, shown = types.ModuleType("IPython"), types.ModuleType("IPython.display")
    vars(package).update(get_ipython=lambda: shell, display=shown)
    vars(shown).update(display=display, clear_output=lambda wait=False: None)
    vars(shown).update(HTML=str, Markdown=str)
    sys.modules.update({"IPython": package, "IPython.display": shown})
