"""Times per-test coverage against a plain test run and the usual tools, and compares their lines.

The peer for pytest is pytest-cov with contexts, then `coverage json`. The peer for cargo is each
test in its own process, then llvm-profdata and llvm-cov, on all cores. Builds are warm, and
doctests are left out. Hits are compared on the lines that both report: constants and default
arguments are only ours, and Rust's signatures only the peer's.

It needs pytest-cov, and with `--llvm` the tools of rustc's LLVM version.
"""

import json
import os
import re
import sys
import tempfile
from pathlib import Path

from planted import SETS, Package, fetch
from timing import Timing, absolute, once, parser, print_table, timed

Hits = set[tuple[str, str]]  # (test, file:line)

FILLER = re.compile(r"[\s{}()\[\];,]*(else[\s{]*|//.*)?")
COVER_ONE = """
LLVM_PROFILE_FILE="$1.profraw" "$2" --exact "$3" >/dev/null &&
"$0/llvm-profdata" merge -sparse "$1.profraw" -o "$1.profdata" &&
"$0/llvm-cov" export -format=lcov -skip-functions -instr-profile "$1.profdata" "$2" >"$1.info"
"""


def ours(etiology: Path, folder: Path, saved: Path, arguments: list[str]) -> tuple[Timing, Hits]:
    # With no failing test there is nothing to rank, so only the saved run matters.
    quietly: list[str | Path] = ["sh", "-c", '"$@" >/dev/null 2>&1; true', "sh"]
    time = timed([*quietly, etiology, "locate", "--save-spectrum", saved, *arguments], 3, folder)
    spectrum = json.loads(saved.read_bytes())["spectrum"]
    names = spectrum["components"]
    return time, {(run["name"], names[hit]) for run in spectrum["runs"] for hit in run["hits"]}


def pytest_cov(folder: Path, scratch: Path, pytest: list[str]) -> tuple[Timing, Hits]:
    report = scratch / "coverage.json"
    script = '"$@" --cov=. --cov-context=test --cov-report= && "$1" -m coverage json -q '
    script += '--rcfile=/dev/null --show-contexts -o "$0"'
    time = timed(["sh", "-c", script, report, *pytest, "--cov-config=/dev/null"], 3, folder)
    files = json.loads(report.read_bytes())["files"]
    return time, {
        (context.rpartition("|")[0], f"{path}:{line}")
        for path, file in files.items()
        for line, contexts in file["contexts"].items()
        for context in contexts
        if context
    }


def llvm_cov(folder: Path, scratch: Path, llvm: Path) -> tuple[Timing, Hits]:
    flags = ["env", "RUSTFLAGS=-Cinstrument-coverage", f"LLVM_PROFILE_FILE={scratch}/unread"]
    build = ["cargo", "test", "-q", "--tests", "--no-run", "--message-format=json"]
    output = once([*flags, *build, "--target-dir=target/peer"], folder).output
    tests: dict[str, tuple[str, str, str]] = {}
    for message in map(json.loads, output.splitlines()):
        if message.get("executable") and message["profile"]["test"]:
            source = Path(message["target"]["src_path"]).relative_to(folder)
            listed = once([*flags, message["executable"], "--list"], folder).output
            for name in re.findall(r"^(.*): test$", listed, re.MULTILINE):
                tests[f"{source} - {name}"] = (
                    f"{scratch}/{len(tests)}",
                    message["executable"],
                    name,
                )
    jobs = scratch / "jobs"
    jobs.write_text("".join(f"{word}\0" for job in tests.values() for word in job))
    xargs = ["xargs", "-0", "-n3", f"-P{os.cpu_count()}", f"-a{jobs}", "sh", "-c", COVER_ONE]
    time = once([*xargs, llvm], folder)

    hits = set()
    for test, (stem, _, _) in tests.items():
        for section in Path(f"{stem}.info").read_text().split("SF:")[1:]:
            path = Path(section.partition("\n")[0]).resolve()
            if path.is_relative_to(folder):
                lines = path.read_text(encoding="utf-8").split("\n")
                ran = re.findall(r"^DA:(\d+),[1-9]", section, re.MULTILINE)
                code = [n for n in ran if not FILLER.fullmatch(lines[int(n) - 1])]
                hits |= {(test, f"{path.relative_to(folder)}:{n}") for n in code}
    return time, hits


def compare(package: Package, work: Path, etiology: Path, llvm: Path) -> list[object]:
    folder = fetch(package, work)
    with tempfile.TemporaryDirectory() as name:
        scratch, saved = Path(name), Path(name) / "run.json"
        os.environ.update(PYTHONPATH=str(folder / "src"), COVERAGE_FILE=str(scratch / "data"))
        if package.runner == "cargo":
            plain = timed(["sh", "-c", "cargo test --tests 2>&1"], 3, folder)
            own, own_hits = ours(etiology, folder, saved, ["--cargo", "--", "--tests"])
            peer, peer_hits = llvm_cov(folder, scratch, llvm)
        else:
            pytest = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-o", "addopts="]
            plain = timed(pytest, 3, folder)
            arguments = ["--pytest", "--python", sys.executable, "--", "-o", "addopts="]
            own, own_hits = ours(etiology, folder, saved, arguments)
            peer, peer_hits = pytest_cov(folder, scratch, pytest)
    own_lines, peer_lines = ({line for _, line in hits} for hits in (own_hits, peer_hits))
    for who, alone in (("ours", own_lines - peer_lines), ("the peer's", peer_lines - own_lines)):
        print(f"{package.name}: {len(alone)} lines only {who}", *sorted(alone)[:5], file=sys.stderr)
    own_hits = {hit for hit in own_hits if hit[1] in peer_lines}
    peer_hits = {hit for hit in peer_hits if hit[1] in own_lines}
    counts = (
        f"{len(own_hits & peer_hits)} / {len(own_hits - peer_hits)} / {len(peer_hits - own_hits)}"
    )
    return [package.name, plain, own, peer, f"{peer.wall / own.wall:.1f}", counts]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--packages", choices=SETS, default="main")
    options.add_argument("--llvm", type=absolute, help="the folder of llvm-cov and llvm-profdata")
    options.add_argument("--keep", type=absolute, help="a folder for the packages")
    arguments = options.parse_args()
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    packages = [p for p in SETS[arguments.packages] if arguments.llvm or p.runner == "pytest"]
    with tempfile.TemporaryDirectory() as temporary:
        work = arguments.keep or Path(temporary).resolve()
        work.mkdir(parents=True, exist_ok=True)
        rows = [compare(package, work, arguments.etiology, arguments.llvm) for package in packages]
    hits = "hits: both / only ours / only peer's"
    print_table(["package", "plain run", "etiology", "peer", "times faster", hits], rows)


if __name__ == "__main__":
    main()
