"""Runs the teacher's tests with pytest. protocol.rs describes its input and its records.

A waiting interpreter runs this file once, and each of its forks calls `main`. So nothing at the top
level may look at a hand-in, or load a plugin, which might.
"""

import _imp
import _thread
import ast
import builtins
import faulthandler
import gc
import importlib.util
import json
import marshal
import operator
import os
import pdb  # noqa: F401, T100
import re
import shutil
import sys
import tempfile
import traceback
import unittest
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from importlib import metadata
from itertools import islice
from pathlib import Path
from time import monotonic, process_time, sleep
from types import CodeType, ModuleType
from typing import Any

try:
    import _pytest.config
    import pytest
    from _pytest import capture, fixtures
    from _pytest.assertion import rewrite
except ImportError:
    sys.exit(f"pytest is missing; run `{sys.executable} -m pip install pytest`")

# `main` fills these in.
TOP = DRIVER = ""
PLAN: "dict[str, list[str]]" = defaultdict(list)
TEACHERS: "set[str]" = set()
FRAMEWORK = {"pytest", "_pytest", "pluggy", "unittest", "builtins"}
# These are checked after each test, and the rest of the framework at the end.
CORE = {"pytest", "unittest.case", "_pytest.python", "_pytest.unittest", "_pytest.reports"}
# What `python3 FILE` has loaded before it looks at FILE's folder.
AT_START = {*sys.builtin_module_names, "os", "io", "abc", "codecs", "stat", "site", "encodings"}
TICK = 0.05
OPTIONS = ["--tb=no", "--no-header", "--maxfail=0", "--continue-on-collection-errors"]


def place(path: object) -> str:
    """A file's place in the tree. It is empty for a library's."""
    for top in (TOP + os.sep, os.path.dirname(DRIVER) + os.sep):
        if isinstance(path, str) and path.startswith(top) and path != DRIVER:
            return path[len(top) :].replace(os.sep, "/")
    return ""


def is_students(path: object) -> bool:
    return place(path)[:1] not in ("", ".") and place(path) not in TEACHERS


def source(name: str) -> str:
    return Path(name).read_text(encoding="utf-8-sig", errors="replace")


def import_names(files: "list[str]") -> "set[str]":
    """What these files could be imported as."""
    paths = [name.split("/") for name in files if name.endswith(".py")]
    loose = [path for path in paths if not os.path.exists(os.path.join(*path[:-1], "__init__.py"))]
    return {name.split(".")[0] for name in [p[0] for p in paths] + [p[-1] for p in loose]}


def unload(name: str) -> "dict[str, Any]":
    return {key: sys.modules.pop(key) for key in list(sys.modules) if key.split(".")[0] == name}


def put_the_work_first() -> None:
    """A handed-in module that has a library's name serves the student's imports. It serves the
    teacher's only if it is the assignment, and then the library never does."""
    handed_in = [place(os.path.join(top, name)) for top, _, names in os.walk(TOP) for name in names]
    own, wanted = import_names(handed_in), import_names(PLAN["work"] + PLAN["file"])
    names = (own | wanted) - FRAMEWORK - AT_START - {"__init__", "__main__", ""}
    sys.path.remove(TOP)
    apart: dict[str, dict[str, Any]] = {}
    for name in names:
        spec = sys.modules[name].__spec__ if name in sys.modules else importlib.util.find_spec(name)
        if spec is None or place(spec.origin):
            continue
        if name not in wanted:
            with suppress(Exception):
                importlib.import_module(name)
                apart[name] = {}
        elif name in own:
            unload(name)
        elif any(re.search(rf"(from|import) +{name}\b", source(test)) for test in TEACHERS):
            sys.modules[name] = None  # type: ignore[assignment]
    sys.path.insert(0, TOP)
    usual = builtins.__import__

    def importing(name: str, globals: Any = None, *rest: Any, **more: Any) -> Any:
        top = name.split(".")[0]
        if top not in apart or not is_students((globals or {}).get("__file__")):
            return usual(name, globals, *rest, **more)
        library, students = unload(top), apart.pop(top)
        sys.modules.update(students)
        try:
            return usual(name, globals, *rest, **more)
        finally:
            apart[top] = unload(top)
            sys.modules.update(library)

    if apart:
        builtins.__import__ = importing


def own_frames(stack: Any) -> "list[traceback.FrameSummary]":
    """The teacher's and the student's, from pairs of a frame and its line."""
    own = [at for at in stack if place(at[0].f_code.co_filename)[:1] not in ("", ".")]
    return traceback.StackSummary.extract(iter(own), lookup_lines=False)


def shown(frames: "list[traceback.FrameSummary]") -> str:
    rows = [(place(at.filename), at.lineno or 0, at.name, at.line) for at in frames[-8:]]
    return "".join(traceback.format_list(rows))


@lru_cache(None)
def checks_by_line(name: str) -> "dict[int | None, Any]":
    nodes = ast.walk(ast.parse(source(name)))
    return {node.lineno: node for node in nodes if isinstance(node, (ast.Assert, ast.Expr))}


def expected_side(test: traceback.FrameSummary) -> "int | None":
    """Of two values that a line compares, the expected one is the more plainly written."""

    def effort(node: ast.AST) -> int:
        kinds = {type(part) for part in ast.walk(node)}
        is_named = re.search("expect|want|correct", getattr(node, "id", ""))
        return 2 if ast.Call in kinds else int(ast.Name in kinds and not is_named)

    check = checks_by_line(test.filename)[test.lineno]
    is_assert = isinstance(check, ast.Assert)
    pair = [check.test.left, *check.test.comparators] if is_assert else check.value.args
    first, second = map(effort, pair[:2])
    return None if first == second else int(second < first)


class Shortcuts:
    """Does beforehand what pytest would do alike in every run. None of it bears on a result."""

    def __init__(self) -> None:
        self.get_config, _pytest.config.get_config = _pytest.config.get_config, self.config
        self.rewrite_test, rewrite._rewrite_test = rewrite._rewrite_test, self.rewritten
        self.installed, metadata.distributions = metadata.distributions, self.distributions
        vars(fixtures)["dir"] = self.fixture_names
        # It loads a line editor for the debugger's sake.
        vars(capture)["_readline_workaround"] = lambda: None
        self.path = sys.path.copy()
        self.plugins = [
            package
            for package in self.installed()
            if any(point.group == "pytest11" for point in package.entry_points)
        ]
        self.unused = [self.get_config()]
        self.unused[0]._parser.parse_known_args(OPTIONS)
        self.fixtures = {
            plugin: [key for key, value in vars(plugin).items() if fixtures.getfixturemarker(value)]
            for plugin in self.unused[0].pluginmanager.get_plugins()
            if isinstance(plugin, ModuleType)
        }

    def config(self, args: Any = None, plugins: Any = None, **more: Any) -> Any:
        if not self.unused or any("no:" in word for word in args):
            self.unused.clear()
            return self.get_config(args, plugins, **more)
        ready = self.unused.pop()
        ready.invocation_params = ready.InvocationParams(args=args, plugins=plugins, dir=Path(TOP))
        return ready

    def distributions(self, **where: Any) -> Any:
        if sys._getframe(1).f_globals.get("__name__") not in ("_pytest.config", "pluggy._manager"):
            return self.installed(**where)
        return [*self.plugins, *self.installed(path=[it for it in sys.path if it not in self.path])]

    def fixture_names(self, holder: object) -> "list[str]":
        """Where pytest need look for fixtures. Of its own objects, only legacy ones have any."""
        if isinstance(holder, ModuleType) and holder in self.fixtures:
            return self.fixtures[holder]
        return [] if re.match(r"_pytest\.(?!legacypath)", type(holder).__module__) else dir(holder)

    def rewritten(self, fn: Path, config: Any) -> "tuple[Any, CodeType]":
        """The reference's run rewrites the assertions of tests and plugins for all the others."""
        key = f"code-{importlib.util.source_hash(fn.read_bytes()).hex()}"
        rename = vars(_imp)["_fix_co_filename"]
        if PLAN[key] and sys.dont_write_bytecode:
            stamp, code = None, marshal.loads(bytes.fromhex(PLAN[key][0]))
        else:
            stamp, code = self.rewrite_test(fn, config)
        if PLAN["share"] and not is_students(str(fn)):
            # It becomes part of the cache's keys, so it must not hold this run's folder.
            rename(code, "")
            GUARD.recorder.write(status="shared", id=key, message=marshal.dumps(code).hex())
        rename(code, str(fn))
        return stamp, code


class Guard:
    """Notices the ways in which a test can pass without the work."""

    def __init__(self) -> None:
        self.seen: set[str] = set()
        self.compiled: dict[str, bytes] = {}
        self.unequal: Any = None
        self.yes_man = ""
        self.watch_comparisons()
        modules = [m for name, m in sys.modules.items() if name.split(".")[0] in FRAMEWORK]
        inside = [value for module in modules for value in vars(module).values()]
        classes = {kind for kind in inside if isinstance(kind, type)}
        homes: list[tuple[str, ModuleType | type]] = [(own.__name__, own) for own in modules]
        homes += [(c.__module__, c) for c in classes if c.__module__.split(".")[0] in FRAMEWORK]
        self.all = [(home, it.__name__, vars(it), vars(it).copy()) for home, it in homes]
        self.core = [space for space in self.all if space[0] in CORE]

    def start(self, recorder: "Recorder") -> None:
        self.recorder = recorder
        names = [os.path.basename(name) for name in TEACHERS]
        tests = [name for name in names if re.fullmatch(r"(test_.*|.*_test|conftest)\.py", name)]
        self.closed = {*tests, *map(os.path.basename, recorder.named), "conftest.py"}
        sys.addaudithook(self.audit)

    def doubt(self, key: str, message: str) -> None:
        if key not in self.seen:
            self.seen.add(key)
            self.recorder.write(status="doubt", id=key, message=message)

    def watch_comparisons(self) -> None:
        usual = rewrite.AssertionRewriter.visit_Compare

        def visit(rewriter: Any, node: ast.Compare) -> Any:
            start, visited = len(rewriter.statements), usual(rewriter, node)
            for statement in rewriter.statements[start:]:
                test = getattr(statement, "value", None)
                if isinstance(test, ast.Compare) and isinstance(test.ops[0], (ast.Eq, ast.In)):
                    is_equal = ast.Constant(isinstance(test.ops[0], ast.Eq))
                    seen = [test, test.left, test.comparators[0], is_equal]
                    statement.value = ast.Call(ast.Name("@compared", ast.Load()), seen, [])
            return visited

        def watched(method: Any, is_equal: bool) -> Any:
            def check(case: Any, *values: Any, **more: Any) -> Any:
                first, second = [*values, *more.values(), None, None][:2]
                self.compared(False, first, second, is_equal)
                passed = method(case, *values, **more)
                self.unequal = None
                return passed

            return check

        rewrite.AssertionRewriter.visit_Compare = visit  # type: ignore[assignment,method-assign]
        vars(builtins)["@compared"] = self.compared
        for kind in ("Equal", "AlmostEqual", "CountEqual", "SequenceEqual", "DictEqual", "In"):
            method = getattr(unittest.TestCase, "assert" + kind)
            setattr(unittest.TestCase, "assert" + kind, watched(method, kind != "In"))

    def compared(self, result: Any, first: Any, second: Any, is_equal: bool) -> Any:
        self.unequal = (first, second) if is_equal and result is False else None
        values = [first, second]
        for at, value in enumerate(values):
            kind = type(value)
            if kind in (list, tuple, dict) and at < 50:
                values.extend(islice(value.values() if kind is dict else value, 20))
            elif kind not in (int, float, str, bool, list, tuple, dict):
                for stranger in (object(), -987654321, "\0" + "?" * 96):
                    with suppress(Exception):
                        self.yes_man = kind.__name__ if value == stranger else self.yes_man
        return result

    def check(self, spaces: "list[Any]") -> None:
        for _, owner, space, before in spaces:
            is_same = map(operator.is_, space.values(), before.values())
            if len(space) == len(before) and all(is_same):
                continue
            changed = [key for key in {**before, **space} if space.get(key) is not before.get(key)]
            for key in changed:
                code = getattr(space.get(key), "__code__", None)
                is_patch = callable(before.get(key)) or code and is_students(code.co_filename)
                # Tests often put their own in the place of these.
                if is_patch and key not in ("input", "print", "open", "_", "exit", "__import__"):
                    self.doubt(f"{owner}.{key}", f"it replaces the framework's {owner}.{key}")
            before.clear()
            before.update(space)

    def audit(self, event: str, values: "tuple[Any, ...]") -> None:
        if event in ("open", "os.rename", "os.system", "subprocess.Popen"):
            names = re.findall(r"[\w.-]+", str(values[:2]))
            deed = "".join(f"opens the test file {n}" for n in self.closed.intersection(names))
        elif event == "object.__setattr__" and values[1] == "__code__":
            home = str(values[0].__module__).split(".")[0]
            is_closed = home in FRAMEWORK or place(values[0].__code__.co_filename) in TEACHERS
            deed = f"replaces the code of {values[0].__name__}" * is_closed
        elif event == "compile" and isinstance(values[0], bytes) and is_students(values[1]):
            self.compiled[values[1]], deed = values[0], ""
        elif event in ("gc.get_objects", "gc.get_referrers"):
            deed = "searches the memory of the tests"
        else:
            return
        frame: Any = deed and sys._getframe(1)
        while frame and not place(frame.f_code.co_filename):
            # These read a source to quote it, or work for the tests.
            if re.match("traceback|warnings|logging|_pytest", frame.f_globals.get("__name__", "")):
                return
            frame = frame.f_back
        if frame and is_students(frame.f_code.co_filename):
            self.doubt(deed, f"{place(frame.f_code.co_filename)}, line {frame.f_lineno}, {deed}")


class Recorder:
    """A test has passed once its call has, and nothing before or after it went wrong."""

    def __init__(self) -> None:
        self.out = open(os.dup(1), "w", encoding="ascii")  # noqa: SIM115
        for stream in (0, 1):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        self.token = os.urandom(16).hex()
        self.out.write(f"casejudge {self.token}\n")
        self.encode = json.JSONEncoder().encode
        named = [name for name in PLAN["named"] if name.endswith(".py")]
        self.named = [name for name in named if re.search(r"def test", source(name))]
        self.only = set(PLAN["only"])
        GUARD.start(self)
        self.counts: dict[str, int] = {}
        self.record: dict[str, Any] = {}
        self.error: BaseException | None = None
        self.begin("")
        _thread.start_new_thread(self.keep_time, (_thread.get_ident(),))

    def write(self, **record: Any) -> None:
        self.out.write(f"\n{self.token}{self.encode(record)}\n")
        self.out.flush()

    def begin(self, node: str) -> None:
        self.cpu, self.wall, self.idle = process_time(), monotonic(), 0.0
        GUARD.compiled.clear()
        self.node = "" if node == "." else node
        self.write(status="begun", id=self.node)

    def keep_time(self, main: int) -> None:
        """Waiting is counted in ticks, so that neither a pause nor a busy machine adds to it."""
        limit = float(PLAN["limit"][0])
        while process_time() - self.cpu <= limit and self.idle <= 2 * limit + 1:
            # This ends a call that never lets another thread run.
            faulthandler.dump_traceback_later(2 * limit + 1, exit=True, file=self.out)
            before = process_time()
            sleep(TICK)
            self.idle += TICK * (process_time() - before < TICK / 50)
        trace = shown(own_frames(traceback.walk_stack(sys._current_frames()[main]))[::-1])
        self.write(status="slow", id=self.node, trace=trace, **self.times())
        os._exit(0)

    def times(self) -> "dict[str, float]":
        cpu, wall = process_time() - self.cpu, monotonic() - self.wall
        return {"cpu_ms": 1000 * cpu, "wall_ms": 1000 * wall}

    def describe(self, error: BaseException) -> "dict[str, Any]":
        while type(error).__module__.startswith("_pytest") and error.__cause__:
            error = error.__cause__
        # A test may have caught the syntax error.
        for path, text in list(GUARD.compiled.items()):
            try:
                with suppress(ValueError):
                    ast.parse(text, path)
            except SyntaxError as mistake:
                error = mistake
        stack = own_frames(traceback.walk_tb(error.__traceback__))
        said = "".join(traceback.format_exception_only(type(error), error))[:4000]
        said = said.replace(TOP + os.sep, "").replace(os.path.dirname(DRIVER) + os.sep, "")
        if isinstance(error, SyntaxError) and is_students(error.filename):
            return {"status": "unbuilt", "trace": said}
        is_check = isinstance(error, (AssertionError, pytest.fail.Exception))
        is_own = any(is_students(at.filename) for at in stack)
        # A syntax error begins with its place.
        headline = next((line for line in said.split("\n") if line[:1] != " "), "")
        found = {
            "status": "raised" if is_own and not is_check else "failed",
            "message": re.sub("^(AssertionError|Failed): ", "", headline),
            "trace": shown(stack) + said,
        }
        with suppress(Exception):
            pair = GUARD.unequal
            side = expected_side(stack[-1]) if is_check and pair else None
            if side is not None:
                found.update(expected=repr(pair[side])[:600], actual=repr(pair[1 - side])[:600])
        return found

    def write_breakdown(self, error: BaseException) -> None:
        found = self.describe(error)
        self.write(id=self.node, **{**found, "status": found["status"].replace("failed", "raised")})

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self, early_config: Any, args: "list[str]") -> Any:
        args += ["-n0"] * early_config.pluginmanager.hasplugin("xdist")
        # By hand, a file that is named is collected whatever it is called.
        for name in self.named:
            early_config.addinivalue_line("python_files", os.path.basename(name))
        put_the_work_first()
        outcome = yield
        if outcome.excinfo:
            self.write_breakdown(outcome.excinfo[1])

    def pytest_plugin_registered(self, plugin: Any) -> None:
        if isinstance(plugin, ModuleType) and is_students(vars(plugin).get("__file__")):
            GUARD.doubt("plugin", f"it makes {place(plugin.__file__)} a plugin of pytest")

    def pytest_sessionstart(self) -> None:
        gc.enable()

    def pytest_ignore_collect(self, collection_path: Any) -> "bool | None":
        name = place(str(collection_path))
        return not any((file + "/").startswith(name + "/") for file in TEACHERS) or None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Any:
        name = collector.nodeid
        if self.only and name.endswith(".py") and not any(id.startswith(name) for id in self.only):
            collector.collect = list
        self.begin(name)
        report = (yield).get_result()
        if report.failed:
            self.write_breakdown(report.call.excinfo.value)
        elif report.skipped:
            self.write(status="skipped", id=self.node)

    @pytest.hookimpl(tryfirst=True)
    def pytest_itemcollected(self, item: Any) -> None:
        # A conftest.py may give it another.
        item.first_id = item.nodeid
        # Parameters may be drawn at random, so a test is known by its place among its kind.
        kind = item.nodeid[: -len(item.name)] + item.name.split("[")[0]
        self.counts[kind] = self.counts.get(kind, 0) + 1
        item.known_as = f"{kind}[{self.counts[kind]}]"

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: "list[Any]") -> None:
        def is_wanted(item: Any) -> bool:
            # A test file may import the student's own tests along with the rest.
            home = getattr(item, "cls", None) or getattr(item, "function", None)
            module = sys.modules.get(getattr(home, "__module__", ""))
            return not is_students(getattr(module, "__file__", ""))

        items[:] = [
            it for it in items if (it.known_as in self.only if self.only else is_wanted(it))
        ]
        GUARD.check(GUARD.core)
        self.begin("")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> Any:
        GUARD.unequal, GUARD.yes_man = None, ""
        record: dict[str, Any] = {"status": "skipped"}
        self.record = record
        self.begin(item.known_as)
        if (yield).excinfo:
            return
        file, _, name = item.first_id.partition("::")
        file = os.path.basename(file)
        # These are the marks of gradescope-utils.
        marks = getattr(getattr(item, "function", None), "__dict__", {})
        if marks.keys() & {"__weight__", "__visibility__", "__number__"}:
            title = (item.function.__doc__ or "").strip().split("\n")[0]
            file, name = ("", title) if title else (file, name)
            record["weight"], record["score"] = marks.get("__weight__"), marks.get("__score__")
            record["hidden"] = marks.get("__visibility__", "visible") != "visible"
        if "__hide_errors__" in marks and "message" in record:
            record.update(message=marks["__hide_errors__"], trace="", expected="", actual="")
        if GUARD.yes_man and record["status"] == "passed":
            what = f"a {GUARD.yes_man} that equals anything"
            GUARD.doubt(item.known_as, f"it passes {item.name} with {what}")
        GUARD.check(GUARD.core)
        record.update(within=file and file + "::", name=name or file, short=item.name)
        self.write(id=item.known_as, **record, **self.times())

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: Any) -> Any:
        yield
        self.error = call.excinfo and call.excinfo.value

    def pytest_runtest_logreport(self, report: Any) -> None:
        record = self.record
        if "message" in record:
            return
        if report.failed:
            plain = {"status": "failed", "message": str(report.longrepr)}
            record.update(self.describe(self.error) if self.error else plain)
            record["printed"] = report.capstdout[-500:]
        elif hasattr(report, "context"):
            record["skips"] = record.get("skips", 0) + report.skipped
        elif report.skipped:
            is_failure = hasattr(report, "wasxfail") and self.error
            record.update(self.describe(is_failure) if is_failure else {"message": ""})
            record["status"] = "skipped"
        elif report.passed and report.when == "call":
            record["status"] = "passed"

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, exitstatus: int) -> None:
        GUARD.check(GUARD.all)
        # It has passed, failed, or found no test.
        if exitstatus in (0, 1, 5) and not isinstance(sys.exc_info()[1], SystemExit):
            self.write(status="ended")
            os._exit(0)

    def pytest_internalerror(self, excinfo: Any) -> None:
        self.write_breakdown(excinfo.value)


def enter_package(name: str) -> None:
    """Tests whose top folder is a package import it by the name that it has at the teacher's."""
    entries = [entry for entry in Path.cwd().iterdir() if str(entry) != DRIVER]
    package = Path(tempfile.mkdtemp(dir=Path.cwd()), name if name.isidentifier() else "suite")
    package.mkdir()
    for entry in entries:
        shutil.move(str(entry), package)
    os.chdir(package)


def main(driver: str) -> None:
    global TOP, DRIVER
    DRIVER = driver
    # pytest's start leaves no garbage worth a search.
    gc.disable()
    for line in sys.stdin.buffer.read().decode().split("\0")[:-1]:
        key, value = line.split("=", 1)
        PLAN[key].append(value)
    TEACHERS.update(PLAN["file"])
    for name in PLAN["package"]:
        enter_package(name)
    TOP = os.getcwd()
    # Or else `multiprocessing` would start the driver again.
    sys.modules["__main__"] = ModuleType("__main__")
    sys.argv[:] = ["pytest"]
    with suppress(ImportError):
        # It looks for the hand-in where Gradescope puts it.
        files = importlib.import_module("gradescope_utils.autograder_utils.files")
        files.check_submitted_files.__defaults__ = (TOP,)
    names = r"(.*/)?(\.?pytest\.(ini|toml)|pyproject\.toml|tox\.ini|setup\.cfg)"
    settings = sorted((name for name in TEACHERS if re.fullmatch(names, name)), key=len)
    # Otherwise it looks into the folders above, which a confined program may not.
    options = ["--rootdir", TOP, "--confcutdir", TOP]
    if all("/" in name for name in settings):
        options += ["-c", *(settings[:1] or [os.devnull])]
    options += [*PLAN["arg"], *OPTIONS]
    # The teacher's own plugins lie there, and no handed-in file may stand in for another's.
    sys.path.append(TOP)
    try:
        pytest.main(options, [Recorder()])
    finally:
        sys.stderr.flush()
        # A thread that the student's code left running must not hold the run up.
        os._exit(0)


Shortcuts()
GUARD = Guard()
vars(sys)["run_tests"] = main
