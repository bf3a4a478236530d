"""Compares `repair` with other optimisers on the recorded configuration spaces.

The first table is the time to choose one of 25 measurements, inside each program, without its
start, its reading of files, the measuring or the final diagnosis. The second is the scorer's
figures, whose `seconds` are the whole command's.
"""

import csv
import importlib
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from types import ModuleType, SimpleNamespace
from typing import Protocol
from unittest.mock import patch

from timing import once, parser, print_table

ROOT = Path(__file__).resolve().parents[2]
FIGURES = ["to_top1", "rank_pct", "repair", "changed", "jaccard", "failed", "seconds"]
REPEATS = 3


class Space(Protocol):
    """The scorer's recorded space."""

    options: list[str]
    objective: str
    sign: int
    cost: dict[tuple[str, ...], float]


def write_problem(space: Space, folder: Path) -> list[Path]:
    """The worst row with 24 random ones, and the candidates."""
    rows = list(space.cost)
    samples = [max(rows, key=space.cost.__getitem__), *random.Random(0).sample(rows, 24)]
    tables: dict[str, list[Sequence[object]]] = {
        "samples.csv": [
            [*space.options, space.objective],
            *([*row, space.sign * space.cost[row]] for row in samples),
        ],
        "candidates.csv": [space.options, *rows],
    }
    for name, table in tables.items():
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows(table)
    return [folder / name for name in tables]


def gp_choosing(scorer: ModuleType, peer: ModuleType, space: Space, files: list[Path]) -> float:
    """The mean time between the peer's calls of its command, which a look-up stands in for."""
    calls: list[float] = []

    def measure(_command: str, *, input: str, **_options: object) -> SimpleNamespace:
        calls.append(time.perf_counter())
        asked = json.loads(input)
        cost = space.cost[tuple(scorer.canonical(asked[option]) for option in space.options)]
        return SimpleNamespace(stdout=json.dumps({space.objective: space.sign * cost}))

    goal = "--minimize" if space.sign > 0 else "--maximize"
    arguments = [files[0], "--candidates", files[1], goal, space.objective]
    with patch.object(subprocess, "run", measure):
        peer.repair(peer.parse([*map(str, arguments), "--method", "gp", "--run", "look-up"]))
    return (calls[-1] - calls[0]) / (len(calls) - 1)


def compare_choosing(tools: Path, spaces: Path) -> None:
    sys.path.insert(0, str(tools))
    sys.dont_write_bytecode = True
    scorer, peer = map(importlib.import_module, ("score_repair", "peer_repair"))
    build = ["cargo", "build", "-q", "--release", "-p", "etiology-benches", "--bin", "choosing"]
    messages = map(json.loads, once([*build, "--message-format=json"], ROOT).output.splitlines())
    ours = next(message["executable"] for message in messages if message.get("executable"))
    times: dict[str, tuple[float, float]] = {}
    for entry in csv.DictReader((spaces / "index.csv").read_text().splitlines()):
        space = scorer.load(spaces, entry)
        with tempfile.TemporaryDirectory() as folder:
            files = write_problem(space, Path(folder))
            way = "min" if space.sign > 0 else "max"
            command = [ours, spaces / f"{space.name}.csv", *files, space.objective, way]
            times[space.name] = (
                min(float(once(command).output) for _ in range(REPEATS)),
                min(gp_choosing(scorer, peer, space, files) for _ in range(REPEATS)),
            )
    auto, gp = map(fmean, zip(*times.values(), strict=True))
    times["mean"] = (auto, gp)
    print_table(
        ["space", "auto, ms", "gp, ms", "ratio"],
        [[n, f"{1e3 * a:.2f}", f"{1e3 * g:.2f}", f"{g / a:.1f}"] for n, (a, g) in times.items()],
    )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--faults", default="1", help="for each space; the full score takes 5")
    arguments.add_argument("--seed", type=int, action="append")
    arguments.add_argument("--peer", action="append", choices=["gp", "rf", "cart", "tpe", "random"])
    args = arguments.parse_args()
    if args.shared is None:
        arguments.error("--shared is needed")
    tools, spaces = args.shared / "tools", args.shared / "data/repair/spaces"
    compare_choosing(tools, spaces)

    commands = {"auto": [args.etiology, "repair"]}
    for method in args.peer or ["gp", "rf", "tpe"]:
        commands[method] = [sys.executable, tools / "peer_repair.py", "--method", method]
    score = [sys.executable, tools / "score_repair.py", spaces, "--faults", args.faults]
    rows = []
    for name, command in commands.items():
        runs = [once([*score, "--seed", str(seed), "--", *command]) for seed in args.seed or [0]]
        means = [json.loads(run.output.splitlines()[-1])["mean"] for run in runs]
        figures = [f"{fmean(mean[figure] for mean in means):.3g}" for figure in FIGURES]
        rows.append([name, *figures, f"{sum(run.cpu for run in runs):.3g}"])
    print_table(["method", *FIGURES, "CPU seconds in all"], rows)


if __name__ == "__main__":
    main()
