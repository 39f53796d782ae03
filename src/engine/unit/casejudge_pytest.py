"""Runs the teacher's tests with pytest, and writes a record for each to casejudge-report.

Arguments: the teacher's files, then `--`, then at most one test's id.
"""

import sys

# The student's folder goes last, so that none of its files can stand in for pytest.
FOLDER = sys.path.pop(0)

import importlib.util
import os
from typing import Any


class Recorder:
    """A test has passed once its call has, and nothing before or after it went wrong."""

    def __init__(self, has_one_file: bool) -> None:
        self.has_one_file = has_one_file
        self.out = open("casejudge-report", "w", encoding="utf-8", errors="replace")  # noqa: SIM115
        self.state = ("skip", "")

    def write(self, status: str, test: str, message: str) -> None:
        name = test.split("::", 1)[-1] if self.has_one_file else test
        # Where the build lies is of no use to the reader.
        for folder in (os.path.relpath(FOLDER), FOLDER):
            message = message.replace(folder + os.sep, "")
        fields = [status, test, name, message[:4000]]
        escaped = [text.replace("\\", "\\\\").replace("\n", "\\n") for text in fields]
        self.out.write("\t".join(text.replace("\t", "\\t") for text in escaped) + "\n")
        self.out.flush()

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.write("error", report.nodeid, report.longreprtext)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "setup":
            self.state = ("skip", "")
        if report.failed and self.state[0] != "fail":
            crash = getattr(report.longrepr, "reprcrash", None)
            summary = crash.message.splitlines()[0] if crash and crash.message else "it failed"
            self.state = ("fail", summary + "\n" + report.longreprtext)
        elif report.when == "call" and report.passed and self.state[0] != "fail":
            self.state = ("skip" if hasattr(report, "wasxfail") else "ok", "")
        if report.when == "teardown":
            self.write(self.state[0], report.nodeid, self.state[1])


def load(name: str) -> object:
    """One of the teacher's conftest.py files, by its path, since a student's may have the same name."""
    spec = importlib.util.spec_from_file_location(name, os.path.join(FOLDER, name))
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def main() -> None:
    split = sys.argv.index("--")
    files, chosen = sys.argv[1:split], sys.argv[split + 1 :]
    tests = [name for name in files if os.path.basename(name) != "conftest.py"]
    recorder = Recorder(len(tests) == 1)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    try:
        pytest = importlib.import_module("pytest")
    except ImportError:
        recorder.write(
            "error", "", f"pytest is missing; run `{sys.executable} -m pip install pytest`"
        )
        return
    sys.path.append(FOLDER)
    plugins: list[object] = [recorder]
    plugins += [load(name) for name in files if name not in tests]
    # No settings file, plugin or conftest.py of the student's is read.
    options = ["-c", os.devnull, "--noconftest", "-p", "no:cacheprovider", "--rootdir", FOLDER]
    # Otherwise it lists the folders above, which a confined program may not.
    options += ["--confcutdir", FOLDER]
    options += ["--import-mode=append", "--tb=short", "-q"]
    pytest.main(options + [os.path.join(FOLDER, name) for name in chosen or tests], plugins)


main()
