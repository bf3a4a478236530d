"""Times `locate` against flitsr and `hitting-sets` against python-sat's Hitman, whole commands."""

import sys
import tempfile
from pathlib import Path

from timing import once, parser, print_table, timed

HITMAN = """
import sys
from pysat.examples.hitman import Hitman
edges = [[int(word) for word in line.split()] for line in open(sys.argv[1])]
with Hitman(bootstrap_with=edges, htype=sys.argv[2]) as search:
    for found in search.enumerate():
        print(*found)
"""


def sets(output: str) -> set[frozenset[str]]:
    return {frozenset(line.split()) for line in output.splitlines()}


def main() -> None:
    args = parser(__doc__).parse_args()
    rows = []

    case = args.cases / "defects4j" / "Math-11"
    with tempfile.TemporaryDirectory() as folder:
        # flitsr writes beside where it runs.
        peer = once([Path(sys.executable).with_name("flitsr"), case], Path(folder))
    for method in ("bayes", "barinel", "ochiai"):
        ours = timed([args.etiology, "locate", case, "--method", method, "--json"], 5)
        rows.append((f"`locate --method {method}`, Math-11", ours, "flitsr", peer))

    for name in ("Lang-30", "sdfp30"):
        file = args.cases / "hypergraphs" / f"{name}.txt"
        ours = timed([args.etiology, "hitting-sets", file], 5)
        # The faster of Hitman's two enumerators of subset-minimal sets.
        peers = [once([sys.executable, "-c", HITMAN, file, kind]) for kind in ("lbx", "mcsls")]
        peer = min(peers, key=lambda run: run.wall)
        if sets(ours.output) != sets(peer.output):
            sys.exit(f"the hitting sets of {name} differ")
        rows.append((f"`hitting-sets`, {name}", ours, "Hitman", peer))

    print_table(
        ["task", "etiology", "peer", "its time", "ratio", "ratio of CPU"],
        [
            (*row, f"{row[3].wall / row[1].wall:.0f}x", f"{row[3].cpu / row[1].cpu:.0f}x")
            for row in rows
        ],
    )
    count = timed(
        [args.etiology, "hitting-sets", args.cases / "hypergraphs/Lang-34.txt", "--count"]
    )
    print(f"Counting the {int(count.output):,} sets of Lang-34 takes {count}.")


if __name__ == "__main__":
    main()
