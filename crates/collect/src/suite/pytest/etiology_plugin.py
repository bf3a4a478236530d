"""A pytest plugin that gives each test a context of the tracer, and reports how each one ends.

Events are appended to a file, one JSON object a line, by whichever process runs the test.
PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import faulthandler
import itertools
import json
import os
import re
import signal
import threading
from collections.abc import Generator
from contextlib import contextmanager, suppress
from json import dumps
from os import write
from signal import setitimer
from typing import TYPE_CHECKING, Any

import pytest
from etiology_tracer import SCRATCH, TRACER, clock

if TYPE_CHECKING:
    Wrapper = Generator[None, Any, None]

TIMEOUT = float(os.environ["ETIOLOGY_TIMEOUT"])
EVENTS = os.open(f"{SCRATCH}/events", os.O_WRONLY | os.O_APPEND)
CONTEXT_PREFIX = f"{os.getpid()}-{clock()}-"
# A frame of a traceback, with its source lines, that is pytest's or this plugin's.
RUNNERS_FRAME = re.compile(
    r'^  File ".*/(_pytest/|pluggy/|plugin/etiology_).*\n(    .*\n)*', re.MULTILINE
)
context_numbers = itertools.count()


def emit(event: str, **fields: object) -> None:
    write(EVENTS, dumps({"event": event, **fields}).encode() + b"\n")


def new_context() -> str:
    return f"{CONTEXT_PREFIX}{next(context_numbers)}"


class Test:
    """A test, or a module's collection, from its start to its verdict."""

    def __init__(self, name: str, key: str) -> None:
        self.name, self.key = name, key
        self.context = new_context()
        self.shared: set[str] = set()
        self.outcomes: set[str] = set()
        self.texts: list[str] = []

    def take(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        if report.outcome != "passed" or report.when == "call":
            self.outcomes.add(report.outcome)
        if report.failed:
            self.texts.append(RUNNERS_FRAME.sub("", report.longreprtext))

    def verdict(self) -> str:
        if "failed" in self.outcomes:
            return "timed_out" if "timed_out" in self.outcomes else "failed"
        if "passed" in self.outcomes:
            return "flaky" if "rerun" in self.outcomes else "passed"
        return "skipped"

    def start(self) -> None:
        emit("started", key=self.key, name=self.name, context=self.context)

    def end(self) -> None:
        text = "\n".join(self.texts).encode(errors="replace").decode()
        emit("ended", key=self.key, verdict=self.verdict(), text=text, shared=[*self.shared])

    def on_alarm(self, _signal: int, _frame: object) -> None:
        self.outcomes.add("timed_out")
        pytest.fail(f"stopped after {TIMEOUT:g} s")

    @contextmanager
    def phase(self) -> Generator[None, None, None]:
        """Traces, and stops Python code that hangs. Etiology itself stops anything else."""
        timed = threading.current_thread() is threading.main_thread()
        timed = timed and signal.getsignal(signal.SIGALRM) == signal.SIG_DFL
        if timed:
            signal.signal(signal.SIGALRM, self.on_alarm)
            setitimer(signal.ITIMER_REAL, TIMEOUT)
        TRACER.resume()
        try:
            yield
        finally:
            TRACER.pause()
            if timed and signal.getsignal(signal.SIGALRM) == self.on_alarm:
                setitimer(signal.ITIMER_REAL, 0)
                signal.signal(signal.SIGALRM, signal.SIG_DFL)


class Recorder:
    def __init__(self) -> None:
        with open(f"{SCRATCH}/done", encoding="utf-8") as file:
            self.done = set(json.load(file))
        self.keys: dict[int, str] = {}
        self.current: Test | None = None
        # The context in which each live fixture of a wider scope than one test was set up.
        self.fixtures: dict[str, str] = {}

    def pytest_ignore_collect(self, collection_path: object) -> bool | None:
        return True if f"collect {collection_path}" in self.done else None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Wrapper:
        if not isinstance(collector, pytest.File):
            yield
            return
        test = Test(collector.nodeid, f"collect {collector.path}")
        test.start()
        report = (yield).get_result()
        if report.failed:
            # Tracing every import would be slow. Only the ones that failed run a second time.
            TRACER.switch(test.context)
            with suppress(BaseException), test.phase():
                list(collector.collect())
            TRACER.switch("")
            test.take(report)
        test.end()

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        # Node ids can repeat, so each test is known by its id and which of those it is.
        repeats: dict[str, int] = {}
        for item in items:
            repeats[item.nodeid] = repeats.get(item.nodeid, 0) + 1
            self.keys[id(item)] = f"{repeats[item.nodeid]} {item.nodeid}"
        emit("collected", count=len(items))
        items[:] = [item for item in items if self.keys[id(item)] not in self.done]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Wrapper:
        test = self.current = Test(item.nodeid, self.keys.get(id(item), f"1 {item.nodeid}"))
        test.start()
        TRACER.switch(test.context)
        yield
        self.current = None
        test.end()

    def traced(self, item: pytest.Item) -> Wrapper:
        if self.current is None:
            yield
            return
        with self.current.phase():
            yield
        used = getattr(getattr(item, "_request", None), "fixturenames", ())
        self.current.shared.update(self.fixtures[name] for name in used if name in self.fixtures)

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Wrapper:
        yield from self.traced(item)

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Wrapper:
        yield from self.traced(item)

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Wrapper:
        yield from self.traced(item)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[object]) -> Wrapper:
        """A shared fixture runs in the first test that needs it, but all its users depend on it."""
        if fixturedef.scope == "function" or self.current is None:
            self.fixtures.pop(fixturedef.argname, None)
            yield
            return
        outer, own = TRACER.context, new_context()
        self.fixtures[fixturedef.argname] = own
        emit("fixture", key=self.current.key, context=own)
        TRACER.switch(own)
        yield
        TRACER.switch(outer)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self.current is not None:
            self.current.take(report)

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str, report: pytest.TestReport) -> None:
        """pytest-xdist has lost a worker, and goes on with a new one."""
        emit("crashed", name=crashitem, text=report.longreprtext)

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if not hasattr(session.config, "workerinput"):
            emit("finished", status=int(exitstatus))


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> Wrapper:
    """pytest-cov would take the tracer's place, and write into the project."""
    options = early_config.known_args_namespace
    if getattr(options, "cov_source", None):
        options.no_cov = True
        args.insert(0, "--no-cov")
    yield


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Recorder())
    faulthandler.register(signal.SIGTERM, file=os.dup(2), chain=True)
