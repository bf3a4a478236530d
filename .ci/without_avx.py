"""Runs each command natively and on an emulated processor without AVX, and compares the answers."""

import json
import math
import platform
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
EMULATOR = ["qemu-x86_64", "-cpu", "Nehalem"]
# Emulated, a repair is several hundred times slower, so it gets few rows.
FEW_RUNS = ROOT / "target/few-runs.csv"
SQLITE = "../../target/few-runs.csv --roles sqlite/roles.toml"
SERVICE = "service.csv --ignore compression,log_level --bootstrap 5"
METHODS = ("boss-fci", "fci", "notears", "cadet")
COMMANDS = [
    "locate shop",
    "locate shop --method barinel",
    "hitting-sets shop",
    "locate traces/slow.csv --baseline traces/healthy.csv",
    "locate wear/incident.csv --feedback wear/feedback.csv",
    "goodness wear/feedback.csv --at wear/states.csv",
    "goodness wear/feedback.csv --at wear/states.csv --bandwidth silverman",
    *(f"discover {SERVICE} --method {method}" for method in METHODS),
    f"repair {SQLITE} --suggest 3",
    f"repair {SQLITE} --method cadet",
    f"what-if {SQLITE} --set cache_kib=2048",
]


def agree(a: object, b: object) -> bool:
    """The C library and matrix products round their last bit differently with fused multiplies."""
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-12)
    if isinstance(a, dict) and isinstance(b, dict):
        return list(a) == list(b) and all(map(agree, a.values(), b.values()))
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(agree, a, b))
    return a == b


def answer(prefix: list[str], command: str) -> object:
    words = [*prefix, str(ROOT / "target/release/etiology"), *command.split(), "--json"]
    ran = subprocess.run(words, cwd=ROOT / "docs/samples", capture_output=True, check=True)
    return json.loads(ran.stdout)


def main() -> None:
    if platform.machine() != "x86_64":
        print("skipped: AVX is a matter of x86-64")
        return
    runs = (ROOT / "docs/samples/sqlite/runs.csv").read_text().splitlines(keepends=True)
    FEW_RUNS.write_text("".join(runs[:15]))
    differing = [line for line in COMMANDS if not agree(answer([], line), answer(EMULATOR, line))]
    for command in differing:
        print(f"another answer without AVX: {command}")
    print(f"{len(COMMANDS) - len(differing)} of {len(COMMANDS)} commands answer alike without AVX")
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
