"""Times the geoarc command on single-thread MPI ranks against one single-thread process, on this host.

It needs numpy and Open MPI's mpirun, and prints a Markdown table. Exits with 1 if ranks give other bytes.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import process_inputs
from process import ROOT, TRACK_OPTIONS, digest, run_once

# Shared memory and loopback, which also spares the search for network cards.
ON_THIS_HOST = ["--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo"]


@dataclass
class Shared:
    seconds: float
    start_seconds: float  # Outside the job: starting and ending the processes and MPI.
    peak_mb: int  # Of the largest rank.
    exchanged_mb: float  # By all, before the search for rows.


@dataclass
class Job:
    verb: str
    write: Callable[[Path, int], None]
    file: str
    size: float  # In arcs, fixes or cells.
    arguments: list[str | Path]  # After the first input.


def run_ranks(command: list[str | Path], ranks: int) -> Shared:
    launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", *ON_THIS_HOST, "-n", str(ranks)]
    start = time.perf_counter()
    done = subprocess.run([*launcher, *command, "--timing"], capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    peaks = re.findall(r"^rank \d+: peak (\d+) MB, ([\d.]+) MB exchanged", done.stderr, re.MULTILINE)
    job = re.search(r"^total +([\d.]+) ms", done.stderr, re.MULTILINE)
    if done.returncode != 0 or len(peaks) != ranks or not job:
        raise SystemExit(f"{ranks} ranks did not run together:\n{done.stderr}")
    peak_mb, exchanged_mb = max(int(peak) for peak, _ in peaks), sum(float(sent) for _, sent in peaks)
    return Shared(seconds, seconds - float(job[1]) / 1e3, peak_mb, exchanged_mb)


def compare(job: str, arguments: list[str | Path], options: argparse.Namespace, folder: Path) -> bool:
    """Whether every number of ranks gave the bytes of one process."""
    output = folder / "rows.csv"
    command = [options.geoarc, *arguments, "-o", output, "-q", "-j", "1", "--device", options.device]
    singles = []
    for _ in range(options.repeats):
        output.unlink(missing_ok=True)
        singles.append(run_once(command))
    single_s = statistics.median(run.seconds for run in singles)
    single_mb = max(run.peak_mb for run in singles)
    want = digest(output)
    print(f"| {job} | 1 | {single_s:.2f} | | | {single_mb:.0f} | | | |", flush=True)
    agrees = True
    for ranks in options.ranks:
        runs = []
        for _ in range(options.repeats):
            output.unlink()
            runs.append(run_ranks(command, ranks))
        run = sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]
        is_same = digest(output) == want
        agrees &= is_same
        times = f"{run.seconds:.2f} | {run.start_seconds:.2f} | {single_s / run.seconds:.1f}x"
        memory = f"{run.peak_mb} | {run.peak_mb / single_mb:.0%} | {run.exchanged_mb:.0f}"
        print(
            f"| {job} | {ranks} | {times} | {memory} | {'the same' if is_same else '**other**'} |", flush=True
        )
    return agrees


def parse_options() -> argparse.Namespace:
    cores = max(2, len(os.sched_getaffinity(0)))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--geoarc", type=Path, default=ROOT / "build/bin/geoarc", help="the program")
    parser.add_argument("--coast", type=Path, default=ROOT / "build/layers/coast.shp", help="the other layer")
    parser.add_argument("--scale", type=float, default=1, help="a factor for the size of every input (1)")
    parser.add_argument("--only", help="just the jobs with this in their names")
    parser.add_argument("--ranks", type=int, nargs="+", default=[cores], help="2 or more (one for each core)")
    parser.add_argument("--device", choices=("auto", "cpu", "gpu"), default="cpu")
    parser.add_argument("--repeats", type=int, default=3, help="runs, of which the median counts (3)")
    return parser.parse_args()


def list_jobs(coast: Path) -> dict[str, Job]:
    tracks, fixes, fleet = process_inputs.write_tracks, process_inputs.write_fixes, process_inputs.write_fleet
    return {
        "arcs of tracks alone": Job("intersect", tracks, "tracks.shp", 1.5e7, []),
        "arcs of tracks x coast": Job("intersect", tracks, "tracks.shp", 1e8, [coast]),
        "fixes x coast": Job("intersect", fixes, "fixes.csv", 1e7, [coast, *TRACK_OPTIONS]),
        "fixes of a fleet, within 50 m": Job(
            "near", fleet, "fleet.csv", 2.5e7, ["--within=50m", *TRACK_OPTIONS]
        ),
        "cells x a grid of 0.1 degree": Job(
            "overlay",
            process_inputs.write_cells,
            "cells.shp",
            4e6,
            ["grid:0.1", "--a-edges=arc", "--no-geometry"],
        ),
    }


def main() -> int:
    options = parse_options()
    if not shutil.which("mpirun"):
        print("There is no mpirun, so ranks are not timed.")
        return 0
    print(
        "| Job | Ranks | Seconds | To start and end | Speed-up | Peak MB | Of one's | MB exchanged | Bytes |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|---|", flush=True)
    agrees = True
    for kind, job in list_jobs(options.coast).items():
        size = int(job.size * options.scale)
        name = f"{size / 1e6:g}M {kind}"
        lacks_layer = not all(path.exists() for path in job.arguments if isinstance(path, Path))
        if lacks_layer or (options.only or "") not in name:
            print(f"| {name} | | | | | | | | skipped |")
            continue
        with tempfile.TemporaryDirectory(prefix="geoarc-bench-") as folder:
            tracks = Path(folder, job.file)
            # In another process, since a child's peak memory starts from its parent's.
            with get_context("fork").Pool(1) as pool:
                pool.apply(job.write, (tracks, size))
            agrees &= compare(name, [job.verb, tracks, *job.arguments], options, Path(folder))
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
