"""What the side-by-side comparisons share: arguments, timing and a Markdown table."""

import argparse
import os
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Timing:
    """One run of a whole command."""

    wall: float
    cpu: float
    peak_bytes: int
    output: str

    def __str__(self) -> str:
        return f"{self.wall:.3g} s ({self.cpu:.3g} s CPU)"


def parser(description: str | None) -> argparse.ArgumentParser:
    """The arguments that every comparison takes."""
    result = argparse.ArgumentParser(description=description)
    result.add_argument("--etiology", type=absolute, default="target/release/etiology")
    result.add_argument("--shared", type=absolute, help="the reference data and scorers")
    result.add_argument("--cases", type=absolute, help="its data/locate, unpacked")
    return result


def absolute(path: str) -> Path:
    return Path(path).resolve()


def once(command: Command, folder: Path | None = None, quiet: bool = False) -> Timing:
    """Runs a command. If `quiet`, all that it prints is dropped."""
    out, errors = (subprocess.DEVNULL, subprocess.DEVNULL) if quiet else (subprocess.PIPE, None)
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=out, stderr=errors) as child:
        output = child.stdout.read() if child.stdout else b""
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return Timing(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, output.decode())


def timed(command: Command, repeats: int = 3, folder: Path | None = None) -> Timing:
    """The fastest of several runs."""
    return min((once(command, folder) for _ in range(repeats)), key=lambda run: run.wall)


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
