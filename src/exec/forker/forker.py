"""Waits, and forks a process for each script that the helper wants run.

It is given with -c, and its standard output is a socket to the helper. This process never
sees a script or its input. The fork takes them, confines itself, removes every trace of this
file, and has the interpreter run the script as it would from the command line.
"""

import sys

MODULES_AT_START = set(sys.modules)
if sys.version_info >= (3, 13):
    # Loaded for the sake of -c.
    MODULES_AT_START.discard("linecache")
del sys.path[0]

import time

START_UP_NS = time.process_time_ns()

import _socket
import ctypes
import gc
import os
import types

LANDLOCK_RESTRICT_SELF = 446
# Called through this handle, a function keeps the interpreter's lock.
C = ctypes.PyDLL(None)
C.fopen.restype = ctypes.c_void_p
RUN_FILE = C.PyRun_SimpleFileExFlags
RUN_FILE.argtypes = [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_int, ctypes.c_void_p]
# As the exception hook it gets three more arguments, at which it never looks.
ADVANCE = C.PyIter_Next
ADVANCE.argtypes = [ctypes.py_object] * 4
EXIT, SYSCALL, END = C.Py_Exit, C.syscall, C.exit
# Before 3.12, the hook and the call of RUN_FILE count towards the limit on recursion.
CALLS_BELOW = 2 if (3, 9) <= sys.version_info < (3, 12) else 0


def receive(socket: _socket.socket) -> "tuple[bytes, list[int]]":
    """The first byte of a message, and the files that came with it."""
    byte, attached, _, _ = socket.recvmsg(1, _socket.CMSG_SPACE(16))
    return byte, [fd for _, _, data in attached for fd in memoryview(data).cast("i")]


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
        parent = C.fork()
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


class LastObject:
    """Ends the process once the modules are gone, if all that is left to do is to free memory."""

    def __init__(self) -> None:
        self.streams = (sys.stdout, sys.stderr)

    def __del__(self) -> None:
        # A library may still hold one of the script's objects, such as a file that is not flushed.
        kinds = {type(each) for each in gc.get_objects() if each is not self}
        if any("__del__" in vars(base) for kind in kinds for base in kind.__mro__):
            return
        for stream in self.streams:
            if not stream.closed:
                stream.flush()
        END(0)


def exit_code(outcome: int) -> int:
    """Not reached when the script calls sys.exit."""
    streams = [vars(sys).get(name) for name in ("stdout", "stderr")]
    # Streams of the script's own may fail to flush, which changes the exit code.
    if outcome == 0 and streams == [sys.__stdout__, sys.__stderr__]:
        vars(sys)["last_object"] = LastObject()
    return abs(outcome)


def run(words: "list[bytes]") -> None:
    """Arranges for the script to run once this file has ended, so that no frame lies below it."""
    names = [os.fsdecode(word) for word in words]
    sys.argv[:] = names[1:]
    if hasattr(sys, "orig_argv"):
        sys.orig_argv[:] = names
    sys.path.insert(0, os.path.dirname(names[1]))
    sys.path_importer_cache[names[1]] = None
    usual_hook = sys.excepthook

    def open_script(name: bytes) -> int:
        sys.excepthook = usual_hook
        for left in ("last_exc", "last_type", "last_value", "last_traceback"):
            vars(sys).pop(left, None)
        return int(C.fopen(name, b"rb") or os._exit(2))

    outcome = map(RUN_FILE, map(open_script, words[1:2]), words[1:2], [1], [None])
    sys.excepthook = types.MethodType(ADVANCE, map(EXIT, map(exit_code, outcome)))
    for _ in range(CALLS_BELOW):
        C.Py_LeaveRecursiveCall()
    raise RuntimeError


def forget_this_file() -> None:
    for name in set(sys.modules) - MODULES_AT_START:
        del sys.modules[name]
    # A fork that never visits the old objects need not copy their pages.
    gc.collect()
    gc.freeze()
    main = types.ModuleType("__main__")
    vars(main).update(
        (name, value)
        for name, value in globals().items()
        if name in ("__annotations__", "__builtins__", "__loader__")
    )
    sys.modules["__main__"] = main


forget_this_file()
run(enter_case(serve()))
