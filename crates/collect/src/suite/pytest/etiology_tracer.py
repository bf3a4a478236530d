"""Logs the first time that each line of the project runs in each context.

A context is a test, a shared fixture or a module's collection. Each process has its own log, which
is mapped into memory: writing costs no system call, and a crash or a kill loses nothing.

    F<file id> <path from the root>    names a file
    C<context>                         the lines that follow belong to this context
    <file id> <line>                   a line ran
"""

from __future__ import annotations

import mmap
import os
import sys
import threading
import time
from collections.abc import Callable
from dis import findlinestarts

# Bound now, since tests replace such functions with fakes.
from os import close, ftruncate, getpid
from os import open as os_open
from types import CodeType, FrameType, ModuleType
from typing import Any

ROOT = os.environ["ETIOLOGY_ROOT"]
SCRATCH = os.environ["ETIOLOGY_SCRATCH"]
CONTEXT_VARIABLE = "ETIOLOGY_CONTEXT"
WINDOW_BYTES = 1 << 20
INSTALL_FOLDERS = ("site-packages", "dist-packages")
STANDARD_LIBRARY = os.path.join(os.path.dirname(os.path.realpath(os.__file__)), "")
clock = time.time_ns


def project_path(filename: str) -> str | None:
    """A file's path from the root, if it is the project's or an installed copy of one."""
    real = os.path.realpath(filename)
    parts = real.split(os.sep)
    if "\n" in real or real.startswith(SCRATCH) or not os.path.isfile(real):
        return None
    for depth, part in enumerate(parts):
        if part in INSTALL_FOLDERS:
            inner = os.path.join(*parts[depth + 1 :])
            sources = (inner, os.path.join("src", inner))
            return next((s for s in sources if same_text(real, os.path.join(ROOT, s))), None)
    # An interpreter may be installed inside the project, as conda does.
    if real.startswith(STANDARD_LIBRARY) or not real.startswith(os.path.join(ROOT, "")):
        return None
    return os.path.relpath(real, ROOT)


def same_text(first: str, second: str) -> bool:
    try:
        with open(second, "rb") as source, open(first, "rb") as copy:
            return source.read() == copy.read()
    except OSError:
        return False


class Log:
    """An append-only file, written through one mapped window after another."""

    def __init__(self) -> None:
        self.path = f"{SCRATCH}/lines/{getpid()}-{clock()}"
        self.size = 0
        self.lock = threading.RLock()
        self.window = self.next_window()

    def next_window(self) -> mmap.mmap:
        descriptor = os_open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            ftruncate(descriptor, self.size + WINDOW_BYTES)
            window = mmap.mmap(descriptor, WINDOW_BYTES, offset=self.size)
        finally:
            close(descriptor)
        self.size += WINDOW_BYTES
        return window

    def write(self, record: bytes) -> None:
        try:
            self.window.write(record)
        except ValueError:
            with self.lock:
                self.window = self.next_window()
            self.window.write(record)


class Tracer:
    """What the two ways of tracing share. A child process starts in its parent's context."""

    def __init__(self) -> None:
        self.context = os.environ.get(CONTEXT_VARIABLE, "")
        self.ids: dict[str, int] = {}
        self.names: list[bytes] = []
        self.open_log()
        os.register_at_fork(after_in_child=self.open_log)

    def open_log(self) -> None:
        self.log = Log()
        for record in (*self.names, b"C%s\n" % self.context.encode()):
            self.log.write(record)

    def file_id(self, filename: str) -> int:
        """A number from 1 for a file of the project, and 0 for any other."""
        known = self.ids.get(filename)
        if known is not None:
            return known
        try:
            path = project_path(filename)
        except Exception:  # A test may have faked the file system; ask again later.
            return 0
        number = 0
        if path is not None:
            with self.log.lock:
                number = len(self.names) + 1
                self.names.append(b"F%d %s\n" % (number, os.fsencode(path)))
                self.log.write(self.names[-1])
        self.ids[filename] = number
        return number

    def switch(self, context: str) -> None:
        self.context = os.environ[CONTEXT_VARIABLE] = context
        self.log.write(b"C%s\n" % context.encode())
        self.forget_seen_lines()

    def forget_seen_lines(self) -> None:
        raise NotImplementedError

    def resume(self) -> None:
        raise NotImplementedError

    def pause(self) -> None:
        """Spares the runner's own work between tests, where tracing is slow."""


class MonitoringTracer(Tracer):
    """Python 3.12 and later: a line reports once, and then runs at full speed."""

    def __init__(self, monitoring: ModuleType, tool: int) -> None:
        super().__init__()
        self.monitoring, self.tool = monitoring, tool
        self.disable = monitoring.DISABLE
        self.watched: dict[int, CodeType] = {}
        monitoring.use_tool_id(tool, "etiology")
        monitoring.register_callback(tool, monitoring.events.PY_START, self.on_start)
        monitoring.register_callback(tool, monitoring.events.LINE, self.on_line)

    def on_start(self, code: CodeType, _offset: int) -> object:
        if self.file_id(code.co_filename):
            self.monitoring.set_local_events(self.tool, code, self.monitoring.events.LINE)
        return self.disable

    def on_line(self, code: CodeType, line: int) -> object:
        self.log.write(b"%d %d\n" % (self.ids[code.co_filename], line))
        self.watched[id(code)] = code
        return self.disable

    def forget_seen_lines(self) -> None:
        # `restart_events` would also wake every function of pytest and of the libraries.
        watched, self.watched = self.watched, {}
        for code in list(watched.values()):
            self.monitoring.set_local_events(self.tool, code, 0)
            self.monitoring.set_local_events(self.tool, code, self.monitoring.events.LINE)

    def resume(self) -> None:
        self.monitoring.set_events(self.tool, self.monitoring.events.PY_START)


class SetTraceTracer(Tracer):
    """Earlier versions: a function is traced until all of its lines have run in this context."""

    def __init__(self) -> None:
        super().__init__()
        # By the id of the code, whose own hash is slow. Each value keeps its code alive.
        self.functions: dict[int, tuple[set[int], Callable[..., Any], CodeType]] = {}
        self.begun: list[tuple[set[int], set[int]]] = []
        ids, functions = self.ids, self.functions

        def on_call(frame: FrameType, _event: str, _argument: object) -> Callable[..., Any] | None:
            code = frame.f_code
            if ids.get(code.co_filename) == 0:
                return None
            function = functions.get(id(code)) or self.watch(code)
            return function[1] if function and function[0] else None

        self.on_call = on_call

    def watch(self, code: CodeType) -> tuple[set[int], Callable[..., Any], CodeType] | None:
        file = self.file_id(code.co_filename)
        if not file:
            return None
        starts = [line for _, line in findlinestarts(code)]
        # From 3.11 the first entry is the `def` line's, for which no event comes.
        unseen = set(starts[1:] if sys.version_info >= (3, 11) and len(starts) > 1 else starts)
        seen: set[int] = set()

        def on_line(frame: FrameType, event: str, _argument: object) -> Callable[..., Any] | None:
            line = frame.f_lineno
            if line not in seen and event == "line" and line:
                if not seen:
                    self.begun.append((seen, unseen))
                seen.add(line)
                unseen.discard(line)
                self.log.write(b"%d %d\n" % (file, line))
            return on_line

        function = self.functions[id(code)] = (unseen, on_line, code)
        return function

    def forget_seen_lines(self) -> None:
        while self.begun:
            seen, unseen = self.begun.pop()
            unseen.update(seen)
            seen.clear()

    def resume(self) -> None:
        threading.settrace(self.on_call)
        sys.settrace(self.on_call)

    def pause(self) -> None:
        sys.settrace(None)


def best_tracer() -> Tracer:
    monitoring = getattr(sys, "monitoring", None)
    if monitoring is None:
        return SetTraceTracer()
    # The other ids are by convention those of debuggers, coverage.py, profilers and optimisers.
    return MonitoringTracer(monitoring, 4 if monitoring.get_tool(4) is None else 3)


TRACER = best_tracer()
