"""Generated inputs of any size, written into the current folder, for every command."""

import json
import math
import random
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

FUNCTION_LINES = 20
FILE_LINES = 400
Call = tuple[int, int, int, int, bool]  # parent, service, start, duration, error


def apart(generate: Callable[..., object], *sizes: int) -> None:
    """Generates in another process, since a child's peak memory starts at its parent's."""
    with ProcessPoolExecutor(1) as other:
        other.submit(generate, *sizes).result()


def write(name: str, lines: Iterable[object]) -> None:
    Path(name).parent.mkdir(exist_ok=True)
    with open(name, "w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)


def write_table(name: str, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    def cell(value: object) -> str:
        return f"{value:.5g}" if isinstance(value, float) else str(value)

    write(name, [",".join(header), *(",".join(map(cell, row)) for row in rows)])


def suite(tests: int, lines: int) -> list[tuple[list[int], bool]]:
    """Each test's lines, and whether it failed. A test enters twenty functions, the low-numbered
    ones more often, and leaves each at a random line. Two lines break in 80% of their runs."""
    rng, functions = random.Random(1), lines // FUNCTION_LINES
    faults = {functions // share * FUNCTION_LINES + 8 for share in (3, 7)}
    runs = []
    for _ in range(tests):
        entered = sorted({int(functions * rng.random() ** 2) * FUNCTION_LINES for _ in range(20)})
        hits = [first + k for first in entered for k in range(rng.choice((5, 10, 15, 20)))]
        runs.append((hits, not faults.isdisjoint(hits) and rng.random() < 0.8))
    return runs


def place(line: int) -> tuple[str, int]:
    return f"src/m{line // FILE_LINES}.py", line % FILE_LINES + 1


def gzoltar(tests: int, lines: int) -> None:
    def row(hits: list[int], failed: bool) -> str:
        cells = bytearray(b"0 " * lines)
        for hit in hits:
            cells[2 * hit] = ord("1")
        return cells.decode() + "+-"[failed]

    runs = suite(tests, lines)
    outcomes = ("PASS,1,", "FAIL,1,java.lang.Error at demo.C0.f(C0.java:3)")
    write("report/matrix.txt", (row(*run) for run in runs))
    write("report/tests.csv", (f"demo.T#t{i},{outcomes[run[1]]}" for i, run in enumerate(runs)))
    names = (f"demo$C{k // FILE_LINES}#f():{k % FILE_LINES + 1}" for k in range(lines))
    write("report/spectra.csv", names)


def junit(runs: list[tuple[list[int], bool]]) -> None:
    bodies = ("", "<failure>src/m0.py:3: Error</failure>")
    cases = (
        f'<testcase classname="suite" name="t{i}">{bodies[failed]}</testcase>'
        for i, (_, failed) in enumerate(runs)
    )
    write("report/junit.xml", ["<testsuite>", *cases, "</testsuite>"])


def coverage_py(tests: int, lines: int) -> None:
    runs = suite(tests, lines)
    contexts: dict[str, dict[int, list[str]]] = {}
    for test, (hits, _) in enumerate(runs):
        context = f"suite.py::t{test}|run"
        for file, line in map(place, hits):
            contexts.setdefault(file, {}).setdefault(line, []).append(context)
    files = {file: {"executed_lines": list(c), "contexts": c} for file, c in contexts.items()}
    write("report/coverage.json", [json.dumps({"meta": {"show_contexts": True}, "files": files})])
    junit(runs)


def lcov(tests: int, lines: int) -> None:
    def records() -> Iterator[str]:
        for test, (hits, _) in enumerate(runs):
            yield f"TN:suite.t{test}"
            last = None
            for file, line in map(place, hits):
                if file != last:
                    yield f"end_of_record\nSF:{file}" if last else f"SF:{file}"
                    last = file
                yield f"DA:{line},1"
            yield "end_of_record"

    runs = suite(tests, lines)
    write("report/tests.info", records())
    junit(runs)


def hypergraph(edges: int) -> None:
    rng = random.Random(1)
    write("edges.txt", (" ".join(map(str, rng.sample(range(30), 10))) for _ in range(edges)))


def states(activations: int, components: int, variables: int) -> None:
    """Feedback, states to look up, and transactions of five activations. c0 wears out with v0."""
    rng, names = random.Random(1), [f"v{k}" for k in range(variables)]

    def activation() -> tuple[str, bool, list[float]]:
        component, state = rng.randrange(components), [100 * rng.random() for _ in names]
        wear = 0.9 / (1 + math.exp((70 - state[0]) / 5)) if component == 0 else 0.002
        return f"c{component}", rng.random() < wear, state

    def transactions() -> Iterator[list[object]]:
        for number in range(activations // 5):
            five = [activation() for _ in range(5)]
            outcome = "fail" if any(failed for _, failed, _ in five) else "pass"
            yield from ([f"t{number}", outcome, name, *state] for name, _, state in five)

    past = [activation() for _ in range(activations)]
    outcomes = ([name, "fail" if failed else "pass", *state] for name, failed, state in past)
    write_table("feedback.csv", ["component", "outcome", *names], outcomes)
    write_table("states.csv", ["component", *names], ([name, *state] for name, _, state in past))
    write_table("incident.csv", ["transaction", "outcome", "component", *names], transactions())


def trace(rng: random.Random, spans: int, services: int, broken: bool) -> list[Call]:
    """A random tree of calls. If `broken`, service 3 is slow, and fails now and then."""
    calls: list[Call] = []

    def call(parent: int, service: int, start: int, size: int) -> int:
        index, end, is_faulty = len(calls), start, broken and service == 3
        calls.append((parent, service, start, 0, False))
        while size > 1:
            part = rng.randint(1, max(1, min(size - 1, spans // 3)))
            end = call(index, (3 * service + rng.randint(1, 3)) % services, end + 50, part)
            size -= part
        end += int(rng.lognormvariate(10 if is_faulty else 7, 0.3))
        calls[index] = (parent, service, start, end - start, is_faulty and rng.random() < 0.1)
        return end

    call(-1, rng.randrange(services // 10 + 1), 0, spans)
    return calls


def span_tables(traces: int, spans: int, services: int) -> None:
    rng = random.Random(1)
    header = "trace_id,span_id,parent_id,service,operation,start_us,duration_us,status,bytes"
    for name, broken in (("healthy.csv", False), ("slow.csv", True)):
        rows = (
            f"{name[0]}{number},s{k},{f's{parent}' if k else ''},svc{service},op{k % 3},"
            f"{number * 1000 + start},{duration},{'error' if error else 'ok'},{rng.randrange(999)}"
            for number in range(traces // 2)
            for k, (parent, service, start, duration, error) in enumerate(
                trace(rng, spans, services, broken)
            )
        )
        write(name, [header, *rows])


def jaeger(traces: int, spans: int, services: int) -> None:
    def document(name: str, calls: list[Call]) -> str:
        listed = [
            {
                "traceID": name,
                "spanID": f"{k + 1:x}",
                "references": [{"refType": "CHILD_OF", "spanID": f"{parent + 1:x}"}] if k else [],
                "operationName": f"op{k % 3}",
                "startTime": 1_800_000_000_000_000 + start,
                "duration": duration,
                "tags": [{"key": "error", "type": "bool", "value": error}],
                "processID": f"p{service}",
            }
            for k, (parent, service, start, duration, error) in enumerate(calls)
        ]
        processes = {f"p{call[1]}": {"serviceName": f"svc{call[1]}"} for call in calls}
        return json.dumps({"spans": listed, "processes": processes})

    rng = random.Random(1)
    for name, broken in (("healthy.json", False), ("slow.json", True)):
        each = (
            document(f"{broken + 1}{number:x}", trace(rng, spans, services, broken))
            for number in range(traces // 2)
        )
        write(name, ['{"data":[', ",".join(each), "]}"])


def graph(rows: int, columns: int, categories_in_ten: int) -> None:
    """Each column has two earlier ones as causes. Some are cut into three levels."""
    rng, cells = random.Random(1), list[list[object]]()
    values: list[list[float]] = []
    for column in range(columns):
        own = [rng.gauss(0, 0.7) for _ in range(rows)]
        for parent in rng.sample(values, min(2, column)):
            weight = rng.choice((-1, 1)) * rng.uniform(0.35, 0.6)
            own = [a + weight * b for a, b in zip(own, parent, strict=True)]
        if column % 10 < categories_in_ten:
            own = [1.2 * ((value > 0.4) - (value < -0.4)) for value in own]
            cells.append([{-1.2: "low", 0: "mid", 1.2: "high"}[value] for value in own])
        else:
            cells.append(list(own))
        values.append(own)
    write_table("graph.csv", (f"x{k}" for k in range(columns)), zip(*cells, strict=True))


def measurements(rows: int, options: int, candidates: int = 0) -> None:
    """o0 and o1 act on the time through `misses`, and o2 directly. Also a space and a program."""
    rng, names = random.Random(1), [f"o{k}" for k in range(options)]

    def configuration() -> list[int]:
        return [rng.choice((1, 2, 4, 8)) for _ in names]

    def run(values: list[int]) -> list[object]:
        misses = 100 / values[0] * (3 if values[1] == 8 else 1) * rng.lognormvariate(0, 0.05)
        return [*values, misses, 50 * rng.random(), (misses + 4 * values[2]) * rng.gauss(1, 0.02)]

    runs = (run(configuration()) for _ in range(rows))
    write_table("runs.csv", [*names, "misses", "idle", "time"], runs)
    write_table("candidates.csv", names, (configuration() for _ in range(candidates)))
    listed, fault = [f"{name} = [1, 2, 4, 8]" for name in names], [f"{name} = 8" for name in names]
    write("space.toml", ["[options]", *listed, "[fault]", *fault])
    time = "$((800 / ETIOLOGY_O0 + 40 * ETIOLOGY_O1 * ETIOLOGY_O2 + $$ % 7))"
    write("program.sh", [f'echo "{{\\"time\\": {time}}}"'])
