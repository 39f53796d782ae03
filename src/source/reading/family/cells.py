"""Runs a notebook's cells one at a time, as Jupyter does. A cell that fails costs only itself."""

import builtins
import linecache
import re
import subprocess
import sys
import traceback
from typing import Any

COMMAND = re.compile(r"^([ \t]*)(?:pass  # |([\w, ]+= *))?([!%])([A-Za-z.].*)$", re.MULTILINE)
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
        elif name in ("time", "capture", "prun"):
            exec(cell, self.scope)


def as_python(line: "re.Match[str]") -> str:
    indent, target, sign, words = line.groups("")
    call = f"{'getoutput' if target else 'system'}({words!r})"
    if sign == "%":
        call = f"run_line_magic(*{words.split(None, 1)!r})"
    return f"{indent}{target}get_ipython().{call}"


def run(scope: "dict[str, Any]", before: int, cell: str) -> None:
    shell.scope, name = scope, scope["__file__"]
    source = "\n" * before + cell
    lines[before:] = cell.splitlines(keepends=True) + ["\n"]
    linecache.cache[name] = (0, None, lines, name)
    try:
        if cell.lstrip().startswith("%%"):
            first, _, rest = cell.lstrip()[2:].partition("\n")
            return shell.run_cell_magic(*first.partition(" ")[::2], rest)
        try:
            code = compile(re.sub(r"pass  # (?=[!%]\w)", "", source), name, "exec")
        except SyntaxError:
            code = compile(QUESTION.sub("", COMMAND.sub(as_python, source)), name, "exec")
        exec(code, scope)
    except Exception as error:
        frames = error.__traceback__ and error.__traceback__.tb_next
        traceback.print_exception(type(error), error, frames)


def display(*values: object) -> None:
    print(*map(repr, values), sep="\n")


shell = Shell()
lines: "list[str]" = []
vars(builtins).update(get_ipython=lambda: shell, display=display)
