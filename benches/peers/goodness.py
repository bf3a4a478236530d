"""Goodness against scipy's gaussian_kde, and a density on a grid against KDEpy's FFTKDE."""

import json
import subprocess
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
from KDEpy import FFTKDE
from numpy.typing import NDArray
from timing import parser, print_table, timed

Vector = NDArray[np.float64]

SCIPY = """
import json, sys
import numpy as np
from scipy.stats import gaussian_kde

past = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1, usecols=(1, 2), dtype="U4,f8")
states = np.loadtxt(sys.argv[2], delimiter=",", skiprows=1, usecols=1)
sums = []
for outcome in ("pass", "fail"):
    sample = past["f1"][past["f0"] == outcome]
    low, high = np.percentile(sample, [25, 75])
    deviation = sample.std(ddof=1)
    width = 0.9 * min(deviation, (high - low) / 1.34) * len(sample) ** -0.2
    sums.append(len(sample) * gaussian_kde(sample, width / deviation)(states))
print(json.dumps({"goodness": (sums[0] / (sums[0] + sums[1])).tolist()}))
"""


def against_scipy(etiology: Path, folder: Path, count: int) -> list[object]:
    """The paper's rule for `count` observations at as many states, whole command against whole."""
    rng = np.random.default_rng(count)
    ages, states = rng.uniform(0, 100, (2, count))
    outcomes = np.where(rng.random(count) < (ages / 100) ** 2, "fail", "pass")
    past, now = folder / "feedback.csv", folder / "states.csv"
    pairs = zip(outcomes, ages, strict=True)
    rows = "".join(f"disk,{outcome},{age}\n" for outcome, age in pairs)
    past.write_text("component,outcome,age\n" + rows)
    now.write_text("component,age\n" + "".join(f"disk,{age}\n" for age in states))
    ours = timed([etiology, "goodness", past, "--at", now, "--bandwidth", "silverman", "--json"])
    theirs = timed([sys.executable, "-c", SCIPY, past, now])
    gap = np.subtract(*(json.loads(run.output)["goodness"] for run in (ours, theirs)))
    return [f"{count:,}", ours, theirs, f"{theirs.wall / ours.wall:.0f}x", f"{abs(gap).max():.0e}"]


def fftkde(sample: Vector, width: float, grid: Vector) -> Vector:
    return np.asarray(FFTKDE(bw=width).fit(sample).evaluate(grid))


def against_kdepy(points: int) -> list[object]:
    """1,000,000 observations in memory. The error is the largest at 64 of the grid's points."""
    rng = np.random.default_rng(points)
    sample = np.concatenate([rng.normal(0, 1, 600_000), rng.lognormal(1, 0.4, 400_000)])
    rng.shuffle(sample)
    width = 0.1
    grid = np.linspace(sample.min() - 1, sample.max() + 1, points)
    example = ["cargo", "run", "-q", "--release", "-p", "etiology-kde", "--example", "grid", "--"]
    call = example + [str(value) for value in (width, grid[0], grid[-1], points)]
    printed = subprocess.run(call, input=sample.tobytes(), stdout=subprocess.PIPE, check=True)
    seconds, *densities = map(float, printed.stdout.split())
    peer = partial(fftkde, sample, width, grid)
    peer_seconds = min(timeit.repeat(peer, number=1, repeat=30))
    step = points // 64
    exact = np.array([np.exp(-0.5 * ((sample - x) / width) ** 2).mean() for x in grid[::step]])
    exact /= width * np.sqrt(2 * np.pi)
    cells = [
        f"{1000 * time:.2f} ms, error {abs(values[::step] - exact).max():.0e}"
        for time, values in ((seconds, np.array(densities)), (peer_seconds, peer()))
    ]
    return [f"{points:,}", *cells, f"{peer_seconds / seconds:.1f}x"]


def main() -> None:
    args = parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows = [against_scipy(args.etiology, Path(folder), count) for count in (1000, 10_000)]
    header = ["observations and states", "etiology", "scipy", "speed-up", "largest difference"]
    print_table(header, rows)
    rows = [against_kdepy(points) for points in (256, 1024, 16_384)]
    print_table(["grid points", "etiology-kde", "KDEpy", "speed-up"], rows)


if __name__ == "__main__":
    main()
