"""Tries the limits of docs/limits.md from both sides, under a cap on memory and time."""

import gzip
import os
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import inputs
from timing import parser, print_table

GIB = 2**30
CAP_BYTES, CAP_CPU_SECONDS = 3 * GIB, 120
DEEP = 1_000_000
SPANS = "trace_id,span_id,parent_id,service,start_ms,duration_ms,status"
MEASURE = "repair --space space.toml --minimize time"
RUN = f"{MEASURE} --budget 20 --run"


def text(name: str, *parts: tuple[str, int]) -> None:
    """Each part is a text, and how often it stands."""
    Path(name).write_text("".join(part * count for part, count in parts), encoding="utf-8")


def padded(name: str, start: str, size: int) -> None:
    """Beside a small report and space, a file that takes no room on disk."""
    inputs.gzoltar(5, 400)
    inputs.measurements(5, 3)
    Path(name).write_text(start, encoding="utf-8")
    os.truncate(name, size)


def with_coverage(make: Callable[[], object]) -> None:
    inputs.lcov(5, 400)
    make()


def packed_spaces() -> None:
    spaces = gzip.compress(b" " * (GIB // 64))
    Path("big.xml.gz").write_bytes(gzip.compress(b"<testsuite>") + spaces * 1000)


def wide(columns: int) -> None:
    inputs.graph(30, columns, 0)


def matching(edges: int) -> None:
    inputs.write("edges.txt", (f"{2 * k} {2 * k + 1}" for k in range(edges)))


def spans(count: int, services: int, nested: bool) -> None:
    def row(k: int) -> str:
        trace, parent = (0, k or "") if nested else (k, "")
        status = "error" if k % services == 3 else "ok"
        return f"t{trace},{k + 1},{parent},s{k % services},{k},{2 * (count - k)},{status}"

    inputs.write("spans.csv", [SPANS, *map(row, range(count))])


# What is tried, how to make it, the command, and words of its refusal (None if it must succeed).
CASES: list[tuple[str, Callable[[], object], str, str | None]] = [
    (
        "XML of 5 GiB",
        partial(with_coverage, partial(padded, "big.xml", "<testsuite>", 5 * GIB)),
        "locate report/tests.info --junit big.xml",
        "holds more than",
    ),
    (
        "XML that unpacks to 16 GiB",
        partial(with_coverage, packed_spaces),
        "locate report/tests.info --junit big.xml.gz",
        "holds more than",
    ),
    (
        "XML a million deep",
        partial(with_coverage, partial(text, "deep.xml", ("<testsuite>", DEEP))),
        "locate report/tests.info --junit deep.xml",
        "ends early",
    ),
    (
        "TOML of 1 GiB",
        partial(padded, "space.toml", "[options]", GIB),
        f"{RUN} true",
        "holds more than",
    ),
    (
        "TOML a million deep",
        partial(text, "space.toml", ("a = ", 1), ("[", DEEP), ("]", DEEP)),
        f"{RUN} true",
        "recurs",
    ),
    (
        "JSON a million deep",
        partial(text, "deep.json", ('{"traceID":1,"data":', 1), ("[", DEEP)),
        "locate deep.json",
        "recursion limit",
    ),
    (
        "a line of 5 GiB",
        partial(padded, "report/matrix.txt", "0 ", 5 * GIB),
        "locate report",
        "is longer than",
    ),
    (
        "a CSV row of 5 GiB",
        partial(padded, "graph.csv", 'a,b\n1,2\n3,4\n"', 5 * GIB),
        "discover graph.csv",
        "64 MiB",
    ),
    (
        "a journal of 5 GiB",
        partial(padded, "journal", "{", 5 * GIB),
        f"{RUN} true --journal journal",
        "GiB",
    ),
    (
        "2·10⁹ components",
        partial(text, "big.mhs2", ("2000000000 1\n1 0 x\n", 1)),
        "locate big.mhs2",
        "limit",
    ),
    (
        "10¹⁰ cells of conflicts",
        partial(matching, 100_000),
        "hitting-sets edges.txt",
        "past the limit",
    ),
    ("2¹⁰⁰⁰ hitting sets", partial(matching, 1_000), "hitting-sets edges.txt --count", None),
    ("10,000 services", partial(spans, 100_000, 10_000, False), "locate spans.csv", None),
    ("10,001 services", partial(spans, 100_000, 10_001, False), "locate spans.csv", "10000"),
    ("a trace a million deep", partial(spans, DEEP, 10, True), "locate spans.csv", None),
    ("256 state variables", partial(inputs.states, 5_000, 5, 256), "goodness feedback.csv", None),
    ("257", partial(inputs.states, 50, 5, 257), "goodness feedback.csv", "limit is 256"),
    ("100,001 columns", partial(wide, 100_001), "discover graph.csv", "limit is 100000"),
    ("20,001", partial(wide, 20_001), "discover graph.csv", "20000"),
    ("6,000", partial(wide, 6_000), "discover graph.csv", "5000"),
    ("5,000", partial(inputs.graph, 300, 5_000, 0), "discover graph.csv", None),
    ("1,001 for cadet", partial(wide, 1_100), "discover graph.csv --method cadet", "1000"),
    ("301 for notears", partial(wide, 330), "discover graph.csv --method notears", "300"),
    ("10,001 resamples", partial(wide, 5), "discover graph.csv --bootstrap 10001", "10000"),
    ("2,000 options", partial(inputs.measurements, 5, 2_000), f"{RUN} '. ./program.sh'", None),
    ("2,001", partial(inputs.measurements, 5, 2_001), f"{RUN} true", "2000"),
    (
        "2,001 in samples",
        partial(inputs.measurements, 50, 2_001),
        "repair runs.csv --events misses,idle --minimize time",
        "2000",
    ),
    (
        "1,000 suggestions",
        partial(inputs.measurements, 100, 20),
        "repair runs.csv --events misses,idle --minimize time --suggest 1000",
        None,
    ),
    (
        "a program that prints 1 GB",
        partial(inputs.measurements, 5, 3),
        f"{MEASURE} --budget 2 --run 'head -c 1000000000 /dev/zero; echo; . ./program.sh'",
        None,
    ),
]


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CAP_CPU_SECONDS, CAP_CPU_SECONDS))


def attempt(command: list[str], refusal: str | None) -> tuple[bool, list[str]]:
    """Whether it went as it should, and the cells of its row."""
    start = time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, preexec_fn=cap
    ) as child:
        said = child.stderr.read().strip() if child.stderr else ""
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    seconds = f"{time.perf_counter() - start:.2f} s ({usage.ru_utime + usage.ru_stime:.2f} s CPU)"
    is_right = child.returncode in ((1, 2) if refusal else (0,)) and (refusal or "") in said
    result = ("refused" if refusal else "done") if is_right else f"WRONG: {child.returncode} {said}"
    return is_right, [result[:300], seconds, f"{usage.ru_maxrss // 1024} MiB"]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--refusals", action="store_true", help="only past the limits")
    args = arguments.parse_args()
    rows, wrong = [], 0
    for name, make, command, refusal in CASES:
        if args.refusals and refusal is None:
            continue
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            inputs.apart(make)
            is_right, cells = attempt([args.etiology, *shlex.split(command)], refusal)
            os.chdir("/")
        rows.append([name, *cells])
        wrong += not is_right
    print_table(["input", "result", "time", "peak memory"], rows)
    sys.exit(wrong > 0)


if __name__ == "__main__":
    main()
