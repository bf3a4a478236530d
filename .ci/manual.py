"""Runs every `sh` block of the README and the manual, as a reader would type it.

Each page runs in its own fresh copy of `docs/`, its blocks in one shell and in order. Blocks that
call cargo run in the checkout, except `cargo test` and `cargo bench`, which CI runs itself.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^```sh\n(.*?)^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!\w+:)([^)#]+)")
RUN_ELSEWHERE = re.compile(r"^cargo (test|bench|install)\b.*\n", re.MULTILINE)


def succeeds(script: str, folder: Path) -> bool:
    command = ["bash", "-euxo", "pipefail", "-c", script]
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        sys.stdout.buffer.write(done.stdout[-4000:] + done.stderr[-4000:])
    return done.returncode == 0


def check(page: Path) -> bool:
    text = page.read_text()
    broken = [link for link in LINK.findall(text) if not (page.parent / link).exists()]
    blocks = [RUN_ELSEWHERE.sub("", block) for block in BLOCK.findall(text)]
    with_cargo = [block for block in blocks if re.search(r"^cargo ", block, re.MULTILINE)]
    others = [block for block in blocks if block not in with_cargo]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "docs", Path(folder, "docs"))
        good = succeeds("".join(with_cargo), ROOT) and succeeds("".join(others), Path(folder))
    links = "".join(f", broken link {link}" for link in broken)
    print(f"{page.relative_to(ROOT)}: {len(blocks)} blocks {'ran' if good else 'FAILED'}{links}")
    return good and not broken


def main() -> int:
    os.environ["PATH"] = f"{ROOT / 'target/release'}{os.pathsep}{os.environ['PATH']}"
    every = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    results = [check(page) for page in [Path(name).resolve() for name in sys.argv[1:]] or every]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
