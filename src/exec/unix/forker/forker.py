"""Waits, and forks a process for each script that the helper wants run.

Its standard output is a socket to the helper. This process removes every trace of this file, runs
the source among its arguments, and never sees a script or its input. The fork takes them, confines
itself, and has the interpreter run the script as from the command line. Each page of memory that a
fork writes to is copied, so what can be done before the fork is.
"""

import sys

MODULES_AT_START = set(sys.modules)
if sys.version_info >= (3, 13):
    # Loaded for the sake of -c.
    MODULES_AT_START.discard("linecache")
del sys.path[0]
KIND, PREPARED = sys.argv[1:]

import time

START_UP_NS = time.process_time_ns()

import _socket
import atexit
import ctypes
import gc
import os
import types

LANDLOCK_RESTRICT_SELF = 446
FILE_NAMES = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()
# Called through this handle, a function keeps the interpreter's lock.
C = ctypes.PyDLL(None)
FORK = C.fork
C.fopen.restype = ctypes.c_void_p
RUN_FILE = C.PyRun_SimpleFileExFlags
RUN_FILE.argtypes = [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_int, ctypes.c_void_p]
RUN_TEXT = C.PyRun_SimpleStringFlags
RUN_TEXT.argtypes = [ctypes.c_char_p, ctypes.c_void_p]
# As the exception hook it gets three more arguments, at which it never looks.
ADVANCE = C.PyIter_Next
ADVANCE.argtypes = [ctypes.py_object] * 4
EXIT, SYSCALL, END = C.Py_Exit, C.syscall, C.exit
# Before 3.12, the hook and the call of RUN_FILE count towards the limit on recursion.
CALLS_BELOW = 2 if (3, 9) <= sys.version_info < (3, 12) else 0


def receive(socket: _socket.socket) -> "tuple[bytes, list[int]]":
    """The first byte of a message, and the files that came with it."""
    byte, attached, _, _ = socket.recvmsg(1, _socket.CMSG_SPACE(16))
    return byte, memoryview(attached[0][2]).cast("i").tolist() if attached else []


def serve() -> int:
    """Returns only in a fork, with the channel on which its script will come."""
    helper = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM, 0, 1)
    helper.sendall(b"ready" + START_UP_NS.to_bytes(8, "little"))
    while True:
        _, files = receive(helper)
        if not files:
            os._exit(0)
        channel = files[0]
        # As an orphan the fork falls to the helper, which measures it like any other program.
        parent = FORK()
        if parent == 0:
            child = os.fork()
            if child == 0:
                helper.detach()
                return channel
            os.write(channel, child.to_bytes(4, "little"))
            os._exit(0)
        if parent > 0:
            os.waitpid(parent, 0)
            os.write(channel, b"+")
        os.close(channel)


def enter_case(channel: int) -> "list[bytes]":
    """Takes the case's streams, folder and confinement. Returns its command line."""
    helper = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM, 0, channel)
    request, files = receive(helper)
    while more := helper.recv(1 << 14):
        request += more
    folder, *words = request.split(b"\0")
    os.setsid()
    os.chdir(folder)
    for number in range(3):
        os.dup2(files[number], number)
    for rules in files[3:]:
        if SYSCALL(LANDLOCK_RESTRICT_SELF, rules, 0) != 0:
            os._exit(1)
    for file in files:
        os.close(file)
    helper.sendall(b"+")
    helper.close()
    return words


outcomes: "list[int]" = []


def exit_code(outcome: int) -> int:
    """Not reached when the script calls sys.exit."""
    outcomes.append(outcome)
    return abs(outcome)


def before_the_end() -> None:
    """The last exit handler. Ends the process, if all that is left to do is to free memory."""
    streams = [sys.__stdout__, sys.__stderr__]
    kinds = {type(each) for each in gc.get_objects()}
    if any("__del__" in vars(base) for kind in kinds for base in kind.__mro__):
        # An old object may hold one of the script's, such as a file that is not flushed.
        gc.unfreeze()
    elif outcomes == [0] and [vars(sys).get(name) for name in ("stdout", "stderr")] == streams:
        try:
            for stream in filter(None, streams):
                stream.flush()
        except (OSError, ValueError):
            # The interpreter meets the same error, and sets the exit code by it.
            return
        END(0)


def run(words: "list[bytes]") -> None:
    """Arranges for the script to run once this file has ended, so that no frame lies below it."""
    names = b"\0".join(words).decode(*FILE_NAMES).split("\0")
    if hasattr(sys, "orig_argv"):
        sys.orig_argv[:] = names
    usual_hook = sys.excepthook

    def begin(name: bytes) -> "int | bytes":
        sys.excepthook = usual_hook
        for left in ("last_exc", "last_type", "last_value", "last_traceback"):
            vars(sys).pop(left, None)
        return b"main()" if KIND == "runner" else int(C.fopen(name, b"rb") or os._exit(2))

    if KIND == "runner":
        sys.argv[:] = ["-c", *names[3:]]
        outcome = map(RUN_TEXT, map(begin, [b""]), [None])
    else:
        sys.argv[:] = names[1:]
        sys.path.insert(0, names[1].rpartition("/")[0] or "/")
        sys.path_importer_cache[names[1]] = None
        outcome = map(RUN_FILE, map(begin, words[1:2]), words[1:2], [1], [None])
    sys.excepthook = types.MethodType(ADVANCE, map(EXIT, map(exit_code, outcome)))
    for _ in range(CALLS_BELOW):
        C.Py_LeaveRecursiveCall()
    raise RuntimeError


def prepare() -> None:
    """Forgets this file, and does what is the same for every fork."""
    for name in set(sys.modules) - MODULES_AT_START:
        del sys.modules[name]
    main = types.ModuleType("__main__")
    vars(main).update(
        (name, value)
        for name, value in globals().items()
        if name in ("__annotations__", "__builtins__", "__loader__")
    )
    sys.modules["__main__"] = main
    if KIND == "runner":
        sys.path.insert(0, "")
    gc.disable()
    exec(compile(PREPARED, "<string>", "exec"), vars(main) if KIND == "runner" else {})
    gc.enable()
    # A fork that never visits the old objects need not copy their pages.
    gc.collect()
    gc.freeze()


atexit.register(before_the_end)
prepare()
run(enter_case(serve()))
