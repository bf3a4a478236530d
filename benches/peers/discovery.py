"""Times and scores `etiology discover` against causal-learn and DAGMA. Needs --shared."""

import importlib
import json
import sys
import tempfile
from pathlib import Path
from statistics import mean

import numpy as np
from timing import Command, once, parser, print_table, timed

SIZES = (20, 50, 100)
FIXED = ("asia", "alarm", "insurance", "sachs")


class Comparison:
    def __init__(self, etiology: Path, shared: Path, folder: Path) -> None:
        sys.path.insert(0, str(shared / "tools"))
        self.scorer = importlib.import_module("score_discover")
        self.etiology, self.shared, self.data = etiology, shared, folder / "data.csv"

    def ours(self, method: str, data: Path, *flags: str) -> Command:
        return [self.etiology, "discover", data, "--json", "--method", method, *flags]

    def peer(self, method: str, data: Path) -> Command:
        return [sys.executable, self.shared / "tools/peer_discover.py", "--method", method, data]

    def score(self, output: str, truth: object) -> dict[str, float]:
        return dict(self.scorer.score(json.loads(output)["edges"], truth))

    def accuracy(self, seeds: int) -> None:
        rows = []
        for latents in (False, True):
            for size in SIZES:
                default: list[dict[str, float]] = []
                plain: list[dict[str, float]] = []
                for seed in range(101, 101 + seeds):
                    truth = self.scorer.simulate(self.data, size, 2000, latents, seed)
                    for method, scores in (("boss-fci", default), ("boss", plain)):
                        run = once(self.ours(method, self.data, "--bootstrap", "0"))
                        scores.append(self.score(run.output, truth))
                figures = (
                    mean(s["adjacency_f1"] for s in default),
                    mean(s["arrowhead_precision"] for s in default),
                    mean(s["arrowheads"] / s["true_edges"] for s in default),
                    mean(s["wrong_tails"] for s in default),
                    mean(s["wrong_tails"] for s in plain),
                )
                rows.append([size, "yes" if latents else "no", *(f"{x:.3f}" for x in figures)])
        header = ["variables", "hidden causes", "adjacency F1", "arrowhead precision"]
        print_table([*header, "arrowheads per edge", "wrong tails", "BOSS's wrong tails"], rows)

    def fixed_sets(self, peers: list[str]) -> None:
        folder = self.shared / "data/causal"
        rows = []
        for method in ["etiology", *peers]:
            scores = []
            for name in FIXED:
                data = folder / f"{name}.csv"
                truth = self.scorer.read_truth(data, folder / f"{name}_truth.txt")
                ours = method == "etiology"
                command = self.ours("boss-fci", data) if ours else self.peer(method, data)
                scores.append(self.score(once(command).output, truth)["adjacency_f1"])
            rows.append([method, *(f"{x:.3f}" for x in (*scores, mean(scores)))])
        print_table(["adjacency F1", *FIXED, "mean"], rows)

    def speed(self) -> None:
        rows = []
        for method, peer, size in (
            ("boss-fci", "boss", 100),
            ("fci", "fci", 100),
            ("notears", "dagma", 50),
        ):
            truth = self.scorer.simulate(self.data, size, 2000, False, 101)
            ours, theirs = timed(self.ours(method, self.data), 5), once(self.peer(peer, self.data))
            scores = " / ".join(
                f"{self.score(r.output, truth)['adjacency_f1']:.2f}" for r in (ours, theirs)
            )
            ratios = f"{theirs.wall / ours.wall:.0f}x ({theirs.cpu / ours.cpu:.0f}x CPU)"
            rows.append([f"{method} against {peer}", size, ours, theirs, ratios, scores])
        print_table(["method", "variables", "etiology", "peer", "ratio", "F1, ours / peer's"], rows)

    def growth(self) -> None:
        times = []
        for size in (200, 1000):
            self.scorer.simulate(self.data, size, 2000, False, 101)
            times.append(timed(self.ours("boss-fci", self.data)))
        self.write_tall(1_000_000, 50)
        # With one column asked for that is not there, the command stops as soon as it has read.
        reading = [
            "sh",
            "-c",
            '"$@" 2>/dev/null; true',
            "sh",
            *self.ours("boss-fci", self.data, "--options", "?"),
        ]
        times += [timed(reading, 2), timed(self.ours("boss-fci", self.data), 2)]
        names = ("1,000 variables against 200", "1,000,000 rows by 50 against reading them")
        pairs = zip(names, times[1::2], times[::2], strict=True)
        rows = [
            [name, a, b, f"{a.wall / b.wall:.1f}x ({a.cpu / b.cpu:.1f}x CPU)"]
            for name, a, b in pairs
        ]
        print_table(["growth", "time", "against", "ratio"], rows)

    def write_tall(self, rows: int, size: int) -> None:
        """Formatting 50 million numbers in Python takes minutes, so NumPy lays out digits."""
        self.scorer.simulate(self.data, size, 20_000, False, 101)
        header = self.data.read_text().partition("\n")[0]
        factor = np.linalg.cholesky(np.corrcoef(np.loadtxt(self.data, delimiter=",", skiprows=1).T))
        rng = np.random.default_rng(101)
        with self.data.open("wb") as file:
            file.write(header.encode() + b"\n")
            for _ in range(rows // 20_000):
                values = ((rng.standard_normal((20_000, size)) @ factor.T + 50) * 1e6).astype(
                    np.int32
                )
                text = np.full((*values.shape, 10), ord(","), np.uint8)
                for place, power in zip((0, 1, 3, 4, 5, 6, 7, 8), range(7, -1, -1), strict=True):
                    text[:, :, place] = values // 10**power % 10 + ord("0")
                text[:, :, 2], text[:, -1, 9] = ord("."), ord("\n")
                file.write(text.tobytes())


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--seeds", type=int, default=10)
    arguments.add_argument(
        "--slow", action="store_true", help="also causal-learn's BOSS on the fixed sets"
    )
    parts = ("accuracy", "fixed", "speed", "growth")
    arguments.add_argument("--only", choices=parts, nargs="+", default=parts)
    args = arguments.parse_args()
    if args.shared is None:
        arguments.error("--shared is needed")
    with tempfile.TemporaryDirectory() as folder:
        comparison = Comparison(args.etiology, args.shared, Path(folder))
        if "accuracy" in args.only:
            comparison.accuracy(args.seeds)
        if "fixed" in args.only:
            comparison.fixed_sets(["pc", "fci", "dagma"] + ["boss"] * args.slow)
        if "speed" in args.only:
            comparison.speed()
        if "growth" in args.only:
            comparison.growth()


if __name__ == "__main__":
    main()
