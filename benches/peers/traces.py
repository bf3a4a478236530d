"""Ranks services in simulated incidents, against the shift in median self time; then times
`locate` on millions of spans."""

import json
import random
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import timing

sys.path.insert(0, str(Path(__file__).parents[2] / "docs/samples/traces"))
import generate  # noqa: E402

CASES = 20
TRACES = 150


def median_self_times(spans: list[generate.Span]) -> dict[tuple[str, str], float]:
    """By operation. The time that a call spends outside its callee counts against the callee."""
    waited: dict[str, int] = defaultdict(int)
    for span in spans:
        waited[span.parent] += span.end - span.start
    times = defaultdict(list)
    for span in spans:
        service = span.peer.split(".")[0] or span.service
        own = max(span.end - span.start - waited[span.id], 1)
        times[service, span.kind + span.operation].append(own)
    return {key: statistics.median(values) for key, values in times.items()}


def by_self_time(healthy: list[generate.Span], bad: list[generate.Span]) -> list[str]:
    before, after = median_self_times(healthy), median_self_times(bad)
    shifts = sorted((before[key] - after[key], key[0]) for key in before.keys() & after.keys())
    return list(dict.fromkeys(service for _, service in shifts))


def culprits(fault: str) -> list[str]:
    """The services in which this fault changes a trace."""
    callees = {c for name, (_, calls) in generate.SHOP.items() for c in calls if c[:4] != name[:4]}
    if fault == "returns":
        callees = {name for name in callees if generate.SHOP[name][1]}
    if fault == "wrong":
        callees &= {callee for _, calls in generate.SHOP.values() for callee in calls[:-1]}
    return sorted({name.split(":")[0] for name in callees})


def accuracy(etiology: Path, folder: Path) -> None:
    rows = []
    for fault in generate.FAULTS:
        row = [fault]
        for clients in (True, False):
            places: list[list[int]] = []
            for seed in range(CASES):
                rng = random.Random(f"{fault}{seed}")
                culprit = rng.choice(culprits(fault))
                healthy = generate.Shop(rng, {}, clients).period(generate.TURN, TRACES)
                bad = generate.Shop(rng, {culprit: fault}, clients).period(generate.TURN, TRACES)
                generate.write_csv(folder / "healthy.csv", healthy)
                generate.write_csv(folder / "bad.csv", bad)
                arguments = ["locate", "bad.csv", "--baseline", "healthy.csv", "--json"]
                result = json.loads(timing.once([etiology, *arguments], folder).output)
                ours = [component["name"] for component in result["components"]]
                orders = (ours, by_self_time(healthy, bad))
                places.append([o.index(culprit) if culprit in o else 99 for o in orders])
            for method in zip(*places, strict=True):
                row.append(" / ".join(str(sum(p < top for p in method)) for top in (1, 3)))
        rows.append(row)
    print(f"First / in the first three, of {CASES} incidents with {TRACES} traces a side:\n")
    header = ["fault", "etiology", "self time", "etiology, no client spans", "self time"]
    timing.print_table(header, rows)


def scale(etiology: Path, folder: Path) -> None:
    """One simulated period, over and over under new trace ids."""
    spans = generate.Shop(random.Random(1), {"payment": "canary"}).period(generate.TURN, 2000)
    for span in spans:
        span.trace = "@@@@" + span.trace[4:]
    generate.write_csv(folder / "once.csv", spans)
    header, table = (folder / "once.csv").read_text(encoding="utf-8").split("\n", 1)
    lines = list(generate.otlp_lines(spans))
    batches = "".join(json.dumps(json.loads(line)["resourceSpans"][0]) + "," for line in lines)
    forms = {
        "csv": (header + "\n", table, ""),
        "jsonl": ("", "".join(lines), ""),
        "json": ('{"resourceSpans":[', batches, "{}]}"),
    }
    rows = []
    for suffix, (first, text, last) in forms.items():
        for count in (1_000_000, 10_000_000):
            path = folder / f"spans.{suffix}"
            with path.open("w", encoding="utf-8") as file:
                file.write(first)
                for copy in range(-(-count // len(spans))):
                    file.write(text.replace("@@@@", f"{copy:04x}"))
                file.write(last)
            run = timing.once([etiology, "locate", path, "--split-at", "+30m", "--json"])
            size = f"{path.stat().st_size / 1e9:.2f} GB"
            rows.append([suffix, f"{count:,}", size, run, f"{run.peak_bytes / 2**30:.2f} GiB"])
            path.unlink()
    timing.print_table(["format", "spans", "file", "time", "peak memory"], rows)


def main() -> None:
    parser = timing.parser(__doc__)
    parser.add_argument("--only", choices=["accuracy", "scale"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for part in (accuracy, scale):
            if arguments.only in (None, part.__name__):
                part(arguments.etiology, Path(folder))


if __name__ == "__main__":
    main()
