"""Times `locate` on very sparse spectra, up to 100,000 tests by 1,000,000 lines at 0.1% density."""

import json
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from timing import once, parser, print_table

LINES, HITS = 1_000_000, 1_000
FAULTS = (123_456, 654_321, 999_999)


def name(line: int) -> str:
    return f"src/m{line // 500}.rs:{line % 500 + 1}"


def hits(test: int) -> NDArray[np.int64]:
    """Drawn afresh each time, since a child process's peak memory starts at its parent's."""
    return np.sort(np.random.default_rng(test).integers(0, LINES, HITS))


def write_tcm(path: Path, tests: int, flaky: float) -> None:
    """Hits are scattered, the worst case for grouping. A fault breaks in 80% of its runs."""
    rng = np.random.default_rng(2**32)
    failed = [
        rng.random() < flaky or ((hits(test)[:, None] == FAULTS).any() and rng.random() < 0.8)
        for test in range(tests)
    ]
    cells = np.array([f"{line:6} 1 " for line in range(LINES)], dtype="S9")
    with path.open("wb") as file:
        outcomes = (f"t{i} {'FAILED' if bad else 'PASSED'}\n" for i, bad in enumerate(failed))
        units = (f"{name(line)}\n" for line in range(LINES))
        file.write("".join(["#tests\n", *outcomes, "\n#uuts\n", *units, "\n#matrix\n"]).encode())
        for test in range(tests):
            file.write(cells[hits(test)].tobytes() + b"\n")


def main() -> None:
    args = parser(__doc__).parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sparse.tcm")
        for tests, flaky in ((10_000, 0.002), (100_000, 0.002), (100_000, 0.3)):
            write_tcm(path, tests, flaky)
            run = once([args.etiology, "locate", path, "--json"])
            result = json.loads(run.output)
            first = {component["name"] for component in result["components"][: len(FAULTS)]}
            found = f"{sum(name(line) in first for line in FAULTS)} of {len(FAULTS)}"
            rows.append((tests, result["failing"], run, f"{run.peak_bytes / 2**30:.2f} GiB", found))
    print_table(["tests", "failing", "time", "peak memory", "faults ranked first"], rows)


if __name__ == "__main__":
    main()
