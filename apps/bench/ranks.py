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
    peaks_mb: list[int]


@dataclass
class Job:
    name: str
    write: Callable[[Path, int], None]
    file: str
    size: float
    arguments: list[str | Path]  # After the first input.


def run_ranks(command: list[str | Path], ranks: int) -> Shared:
    launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", *ON_THIS_HOST, "-n", str(ranks)]
    start = time.perf_counter()
    done = subprocess.run([*launcher, *command, "--timing"], capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    peaks = re.findall(r"^rank \d+: peak (\d+) MB", done.stderr, re.MULTILINE)
    job = re.search(r"^total +([\d.]+) ms", done.stderr, re.MULTILINE)
    if done.returncode != 0 or len(peaks) != ranks or not job:
        raise SystemExit(f"{ranks} ranks did not run together:\n{done.stderr}")
    return Shared(seconds, seconds - float(job[1]) / 1e3, [int(peak) for peak in peaks])


def compare(job: str, arguments: list[str | Path], options: argparse.Namespace, folder: Path) -> bool:
    """Whether every number of ranks gave the bytes of one process."""
    output = folder / "rows.csv"
    command = [
        options.geoarc,
        "intersect",
        *arguments,
        "-o",
        output,
        "-q",
        "-j",
        "1",
        "--device",
        options.device,
    ]
    command += ["--count"] if options.count else []
    singles = []
    for _ in range(options.repeats):
        output.unlink(missing_ok=True)
        singles.append(run_once(command))
    single_s = statistics.median(run.seconds for run in singles)
    single_mb = max(run.peak_mb for run in singles)
    want = digest(output)
    print(f"| {job} | 1 | {single_s:.2f} | | | {single_mb:.0f} | | |", flush=True)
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
        memory = f"{' '.join(map(str, run.peaks_mb))} | {max(run.peaks_mb) / single_mb:.0%}"
        print(
            f"| {job} | {ranks} | {times} | {memory} | {'the same' if is_same else '**other**'} |", flush=True
        )
    return agrees


def parse_options() -> argparse.Namespace:
    cores = max(2, len(os.sched_getaffinity(0)))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--geoarc", type=Path, default=ROOT / "build/bin/geoarc", help="the program")
    parser.add_argument("--coast", type=Path, default=ROOT / "build/layers/coast.shp", help="the other layer")
    parser.add_argument("--arcs", type=float, default=9e6, help="of the tracks alone (9e6)")
    parser.add_argument("--coast-arcs", type=float, default=1e8, help="of the tracks against the coast (1e8)")
    parser.add_argument("--fixes", type=float, default=1e7, help="of the table of interleaved tracks (1e7)")
    parser.add_argument("--count", action="store_true", help="count the contacts, and write no rows")
    parser.add_argument("--ranks", type=int, nargs="+", default=[cores], help="2 or more (one for each core)")
    parser.add_argument("--device", choices=("auto", "cpu", "gpu"), default="cpu")
    parser.add_argument("--repeats", type=int, default=3, help="runs, of which the median counts (3)")
    return parser.parse_args()


def list_jobs(options: argparse.Namespace) -> list[Job]:
    def of_tracks(name: str, arcs: float, *rest: str | Path) -> Job:
        title = f"{arcs / 1e6:g}M arcs of tracks {name}"
        return Job(title, process_inputs.write_tracks, "tracks.shp", arcs, list(rest))

    def of_fixes(name: str, *rest: str | Path) -> Job:
        title = f"{options.fixes / 1e6:g}M fixes in a table {name}"
        return Job(title, process_inputs.write_fixes, "fixes.csv", options.fixes, [*rest, *TRACK_OPTIONS])

    return [
        of_tracks("alone", options.arcs),
        of_tracks("x coast", options.coast_arcs, options.coast),
        of_fixes("alone, within 10 min", "--max-dt", "10min"),
        of_fixes("x coast", options.coast),
    ]


def main() -> int:
    options = parse_options()
    if not shutil.which("mpirun"):
        print("There is no mpirun, so ranks are not timed.")
        return 0
    print("| Job | Ranks | Seconds | To start and end | Speed-up | Peak MB of each | Of one's | Bytes |")
    print("|---|--:|--:|--:|--:|--:|--:|---|", flush=True)
    agrees = True
    for job in list_jobs(options):
        if job.size == 0 or not all(path.exists() for path in job.arguments if isinstance(path, Path)):
            print(f"| {job.name} | | | | | | | skipped |")
            continue
        with tempfile.TemporaryDirectory(prefix="geoarc-bench-") as folder:
            tracks = Path(folder, job.file)
            # In another process, since a child's peak memory starts from its parent's.
            with get_context("fork").Pool(1) as pool:
                pool.apply(job.write, (tracks, int(job.size)))
            agrees &= compare(job.name, [tracks, *job.arguments], options, Path(folder))
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
