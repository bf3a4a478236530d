"""Plants one-line bugs in published packages, and compares `locate`'s default with Ochiai.

The rule: every source line outside the tests that holds one of the operators in SWAPS is a
candidate. Candidates are tried in the order of the SHA-256 of `package/path:line`, with the first
swap that applies. A bug counts if the package still builds, and a plain run of its tests ends, with
a failure. Both methods rank the same recorded run; a tie counts as a random order within it.

It needs cargo, and pytest in the Python that runs it. Packages are fetched by cargo and pip.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from timing import Timing, absolute, once, parser, print_table


@dataclass(frozen=True)
class Package:
    runner: str
    name: str
    version: str
    sources: str


SETS = {
    "main": [
        Package("cargo", "strsim", "0.11.1", "src/*.rs"),
        Package("cargo", "semver", "1.0.26", "src/*.rs"),
        Package("pytest", "parse", "1.20.2", "parse.py"),
        Package("pytest", "cachetools", "5.5.2", "src/cachetools/*.py"),
    ],
    "second": [
        Package("cargo", "shlex", "1.3.0", "src/*.rs"),
        Package("cargo", "roxmltree", "0.20.0", "src/*.rs"),
        Package("pytest", "toolz", "1.0.0", "toolz/*.py"),
        Package("pytest", "schema", "0.7.7", "schema.py"),
    ],
}

PAIRS = [(" == ", " != "), (" < ", " <= "), (" > ", " >= "), (" + ", " - "), (" += ", " -= ")]
PAIRS += [(" && ", " || "), (" and ", " or "), (" is not None", " is None")]
PAIRS += [("true", "false"), ("True", "False")]
SWAPS = [swap for a, b in PAIRS for swap in ((a, b), (b, a))] + [
    ("if not ", "if "),
    ("if !", "if "),
]
RUST_TESTS = re.compile(r"^#\[cfg\(test\)\]\nmod |^#\[test\]", re.MULTILINE)
NOT_CODE = re.compile(r'/\*.*?\*/|""".*?"""|//[^\n]*|# [^\n]*', re.DOTALL)


@dataclass(frozen=True)
class Bug:
    path: str
    line: int
    text: str

    @property
    def component(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(frozen=True)
class Result:
    default: float
    ochiai: float
    plain: Timing
    located: Timing


def fetch(package: Package, work: Path) -> Path:
    folder = work / f"{package.name}-{package.version}"
    if folder.exists():
        return folder
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if package.runner == "cargo":
            once(["cargo", "init", "-q", "--lib", "--name=fetch", "--vcs=none"], scratch)
            once(["cargo", "add", "-q", f"{package.name}@={package.version}"], scratch)
            listed = once(["cargo", "metadata", "-q", "--format-version=1"], scratch).output
            found = next(p for p in json.loads(listed)["packages"] if p["name"] == package.name)
            shutil.copytree(Path(found["manifest_path"]).parent, folder)
        else:
            download = [sys.executable, "-m", "pip", "download", "-q", "--no-deps"]
            wanted = f"{package.name}=={package.version}"
            once([*download, "--no-binary", package.name, wanted], scratch)
            shutil.unpack_archive(next(scratch.iterdir()), work)
    return folder


def candidates(package: Package, folder: Path) -> list[Bug]:
    bugs = []
    for file in folder.glob(package.sources):
        source = file.read_text(encoding="utf-8")
        blanked = NOT_CODE.sub(
            lambda match: "\n" * match[0].count("\n"), RUST_TESTS.split(source)[0]
        )
        for index, code in enumerate(blanked.split("\n")):
            swap = next((swap for swap in SWAPS if swap[0] in code), None)
            if swap:
                lines = source.split("\n")
                lines[index] = lines[index].replace(*swap, 1)
                bugs.append(Bug(str(file.relative_to(folder)), index + 1, "\n".join(lines)))
    return sorted(
        bugs, key=lambda b: hashlib.sha256(f"{package.name}/{b.component}".encode()).digest()
    )


def plain_run(package: Package, folder: Path, limit: float) -> tuple[Timing, str]:
    """The run, and whether it `passed`, `failed` or is `unusable`."""
    cargo = ["cargo", "test", "--no-fail-fast"]
    pytest = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-o", "addopts="]
    command = cargo if package.runner == "cargo" else pytest
    run = once(["sh", "-c", 'timeout "$@" 2>&1; echo " $?"', "sh", str(limit), *command], folder)
    status = int(run.output.split()[-1])
    failed = status == 1 or status == 101 and "could not compile" not in run.output
    return run, "passed" if status == 0 else "failed" if failed else "unusable"


def top_five(output: str, component: str) -> float:
    ranks = {c["name"]: int(c["rank"]) for c in json.loads(output)["components"]}
    if component not in ranks:
        return 0.0
    ahead = sum(rank < ranks[component] for rank in ranks.values())
    tied = sum(rank == ranks[component] for rank in ranks.values())
    return min(1.0, max(0.0, (5 - ahead) / tied))


def results(package: Package, work: Path, etiology: Path) -> Iterator[Result]:
    folder = fetch(package, work)
    os.environ["PYTHONPATH"] = str(folder / "src")
    locate = [str(etiology), "locate", "--json", f"--{package.runner}"]
    if package.runner == "pytest":
        locate += ["--python", sys.executable]
    arguments = ["--", "-o", "addopts="] if package.runner == "pytest" else []

    # Both builds are warm before anything is timed, as they are while one works on a project.
    clean, state = plain_run(package, folder, 600)
    if state != "passed":
        sys.exit(f"{package.name} fails its tests as published:\n{clean.output[-2000:]}")
    subprocess.run([*locate, *arguments], cwd=folder, capture_output=True, check=False)

    for bug in candidates(package, folder):
        original = (folder / bug.path).read_bytes()
        (folder / bug.path).write_text(bug.text, encoding="utf-8")
        try:
            plain, state = plain_run(package, folder, 5 + 4 * clean.wall)
            if state != "failed":
                continue
            case = work / "cases" / f"{package.name}-{Path(bug.path).stem}-{bug.line}"
            case.mkdir(parents=True, exist_ok=True)
            (case / "faults.txt").write_text(f"{bug.component}\n", encoding="utf-8")
            saved = str(case / "run.json")
            located = once([*locate, "--save-spectrum", saved, *arguments], folder)
        finally:
            (folder / bug.path).write_bytes(original)
        ochiai = once([etiology, "locate", saved, "--json", "--method", "ochiai"])
        scores = [top_five(run.output, bug.component) for run in (located, ochiai)]
        print(f"{case.name}: default {scores[0]:.2f}, Ochiai {scores[1]:.2f}", file=sys.stderr)
        yield Result(scores[0], scores[1], plain, located)


def row(name: str, found: list[Result]) -> list[object]:
    def mean(runs: list[Timing]) -> Timing:
        return Timing(
            sum(r.wall for r in runs) / len(runs), sum(r.cpu for r in runs) / len(runs), 0, ""
        )

    plain, located = mean([r.plain for r in found]), mean([r.located for r in found])
    tops = [f"{sum(r.default for r in found):.1f}", f"{sum(r.ochiai for r in found):.1f}"]
    return [name, len(found), *tops, plain, located, f"{located.wall / plain.wall:.2f}"]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--packages", choices=SETS, default="main")
    options.add_argument("--bugs", type=int, default=5, help="how many in each package")
    options.add_argument("--keep", type=absolute, help="a folder for the packages and the runs")
    arguments = options.parse_args()
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    os.environ.pop("RUST_BACKTRACE", None)

    with tempfile.TemporaryDirectory() as temporary:
        work = arguments.keep or Path(temporary)
        work.mkdir(parents=True, exist_ok=True)
        found = {
            f"{p.name} {p.version}": list(
                islice(results(p, work, arguments.etiology), arguments.bugs)
            )
            for p in SETS[arguments.packages]
        }
    found["all"] = [result for results_of_one in found.values() for result in results_of_one]
    header = ["package", "bugs", "top 5, default", "top 5, Ochiai", "plain run", "locate", "ratio"]
    print_table(header, [row(name, some) for name, some in found.items()])


if __name__ == "__main__":
    main()
