"""Times every command at a usual size and at ten times that, one dimension at a time."""

import os
import shlex
import tempfile
from collections.abc import Callable

import inputs
from timing import Timing, once, parser, print_table

LOCATE = "locate report"
TRACES = "locate slow.csv --baseline healthy.csv"
ROLES = "runs.csv --events misses,idle --minimize time"
RUN = "repair --space space.toml --minimize time --run '. ./program.sh'"
DISCOVER = [f"discover graph.csv --method {name}" for name in ("boss-fci", "fci", "cadet")]
GOODNESS = [
    "goodness feedback.csv --save models.json --html page.html",
    "goodness models.json --at states.csv --json",
    "locate incident.csv",
    "locate incident.csv --models models.json",
    "locate incident.csv --models models.json --method barinel",
    "confirm incident.csv --culprit c0 --models models.json",
]
REPAIR = [
    f"repair {ROLES} --html page.html",
    f"repair {ROLES} --method cadet",
    f"repair {ROLES} --suggest 10",
    f"what-if {ROLES} --set o0=8",
]

# The generator, its usual arguments, which of them grows, its name, and the commands. In a command,
# {} is the size that grows.
CASES: list[tuple[Callable[..., None], tuple[int, ...], int, str, list[str]]] = [
    (
        inputs.gzoltar,
        (2_000, 10_000),
        0,
        "tests",
        [
            f"{LOCATE} --json --html page.html --csv ranking.csv --sarif ranking.sarif",
            f"{LOCATE} --method barinel",
            f"{LOCATE} --method ochiai",
            "hitting-sets report --max-size 2",
        ],
    ),
    (inputs.gzoltar, (2_000, 10_000), 1, "lines", [f"{LOCATE} --json --html page.html"]),
    (inputs.coverage_py, (2_000, 10_000), 0, "tests", [LOCATE]),
    (inputs.lcov, (2_000, 10_000), 0, "tests", [LOCATE]),
    (inputs.hypergraph, (50,), 0, "edges", ["hitting-sets edges.txt"]),
    (inputs.states, (100_000, 20, 3), 0, "activations", GOODNESS),
    (inputs.states, (100_000, 20, 3), 1, "components", GOODNESS),
    (inputs.states, (20_000, 20, 3), 2, "variables", GOODNESS),
    (
        inputs.states,
        (100_000, 20, 1),
        0,
        "activations",
        ["goodness feedback.csv --at states.csv --bandwidth silverman --json"],
    ),
    (
        inputs.span_tables,
        (5_000, 20, 30),
        0,
        "traces",
        [
            f"{TRACES} --html page.html",
            "confirm slow.csv --baseline healthy.csv --culprit svc3 --models models.json",
            f"{TRACES} --models models.json",
        ],
    ),
    (inputs.span_tables, (1_000, 100, 30), 1, "spans a trace", [TRACES]),
    (inputs.span_tables, (5_000, 20, 100), 2, "services", [f"{TRACES} --html page.html"]),
    (inputs.jaeger, (5_000, 20, 30), 0, "traces", ["locate slow.json --baseline healthy.json"]),
    (inputs.graph, (2_000, 20, 0), 0, "rows", DISCOVER),
    (
        inputs.graph,
        (2_000, 20, 0),
        1,
        "columns",
        [f"{DISCOVER[0]} --html page.html", *DISCOVER[1:]],
    ),
    (inputs.graph, (2_000, 20, 3), 0, "mixed rows", DISCOVER),
    (inputs.graph, (2_000, 20, 3), 1, "mixed columns", DISCOVER[:2]),
    (inputs.graph, (2_000, 20, 10), 0, "discrete rows", DISCOVER),
    (inputs.graph, (2_000, 20, 10), 1, "discrete columns", DISCOVER[:2]),
    (inputs.measurements, (100, 20), 0, "rows", REPAIR),
    (inputs.measurements, (10_000, 20), 0, "rows", REPAIR),
    (inputs.measurements, (100, 20), 1, "options", [*REPAIR, f"{RUN} --budget 50"]),
    (
        inputs.measurements,
        (100, 20, 10_000),
        2,
        "candidates",
        [f"repair {ROLES} --candidates candidates.csv --suggest 10"],
    ),
    (
        inputs.measurements,
        (100, 20, 50),
        2,
        "configurations",
        [f"repair {ROLES} --suggest {{}}", f"{RUN} --budget {{}}"],
    ),
]


def cell(run: Timing) -> str:
    return f"{run}, {run.peak_bytes / 2**20:.0f} MiB"


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--only", default="", help="the commands that hold this text")
    args = arguments.parse_args()
    rows = []
    for generate, usual, growing, unit, all_commands in CASES:
        commands = all_commands if any(args.only in command for command in all_commands) else []
        runs: dict[str, list[Timing]] = {command: [] for command in commands}
        for factor in (1, 10) if commands else ():
            sizes = [size * factor if k == growing else size for k, size in enumerate(usual)]
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                inputs.apart(generate, *sizes)
                for command, timings in runs.items():
                    words = shlex.split(command.format(sizes[growing]))
                    timings.append(once([args.etiology, *words], quiet=True))
                os.chdir("/")
        size = f"{usual[growing]:,} {unit} ({generate.__name__})"
        rows += [[f"`{command}`", size, *map(cell, timings)] for command, timings in runs.items()]
    print_table(["command", "usual size", "at that size", "at ten times"], rows)


if __name__ == "__main__":
    main()
