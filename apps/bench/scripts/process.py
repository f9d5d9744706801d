"""Times the geoarc command as a whole process, files included, and prints a Markdown table.

It needs numpy, and skips each job whose layers or peer it lacks. Exits with 1 if a capped run gives
other bytes than an uncapped one.
"""

import argparse
import hashlib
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

ROOT = Path(__file__).resolve().parents[3]
TRACK_OPTIONS = ("--track-id", "id", "--time", "time", "--time-unit", "s")


@dataclass
class Run:
    seconds: float
    peak_mb: float


def run_once(command: list[str | Path]) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Run(seconds, usage.ru_maxrss * 1024 / 1e6)


def count_rows(table: Path) -> int:
    with table.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b"")) - 1


def digest(path: Path) -> bytes:
    checksum = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum.update(block)
    return checksum.digest()


def report(job: str, run: Run, result: str = "", target: str = "", is_met: bool = True) -> None:
    verdict = "" if is_met else " **missed**"
    print(f"| {job} | {run.seconds:.3f} | {run.peak_mb:.0f} | {result} | {target}{verdict} |", flush=True)


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.results = folder / "results"
        self.csv = self.results / "rows.csv"
        self.agrees = True

    def layer(self, name: str) -> Path:
        return Path(self.options.layers, f"{name}.shp").resolve(strict=True)

    def make(self, write: Callable[[Path, int], None], name: str, count: int) -> Path:
        """In another process, since a child's peak memory starts from its parent's."""
        with get_context("fork").Pool(1) as pool:
            pool.apply(write, (self.folder / name, count))
        return self.folder / name

    def time(self, *command: str | Path) -> Run:
        """The median time and the greatest peak. Each run starts with no results."""
        runs = []
        for _ in range(self.options.repeats):
            shutil.rmtree(self.results, ignore_errors=True)
            self.results.mkdir()
            runs.append(run_once(list(command)))
        return Run(statistics.median(run.seconds for run in runs), max(run.peak_mb for run in runs))

    def geoarc(self, *arguments: str | Path) -> Run:
        return self.time(self.options.geoarc, *arguments, "-q", "--device", self.options.device)

    def s2_seconds(self, job: str) -> float | None:
        program = self.options.geoarc.with_name("geoarc-bench")
        if not program.exists():
            return None
        command = [program, job, "--layers", self.options.layers, "--device", "cpu", "--repeats", "1"]
        table = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        row = re.search(r"\| S2 \| \d+ \| [\d.]+ \| ([\d.]+) \|", table)
        return float(row[1]) / 1e3 if row else None

    def demo(self) -> None:
        inputs = [(ROOT / "data" / name).resolve(strict=True) for name in ("routes.shp", "coast.shp")]
        run = self.geoarc("intersect", *inputs, "-o", self.csv)
        report("demo sample to CSV", run, f"{count_rows(self.csv):,} rows", "0.15 s", run.seconds < 0.15)

    def rivers(self) -> None:
        job = "rivers x coast to CSV"
        run = self.geoarc("intersect", self.layer("rivers"), self.layer("coast"), "-o", self.csv)
        if s2_s := self.s2_seconds("rivers-x-coast"):
            ratio = s2_s / run.seconds
            report(job, run, f"{ratio:.1f}x S2's {s2_s:.2f} s without files", "6x", ratio >= 6)
        else:
            report(job, run, "no S2 here")

    def routes(self) -> None:
        run = self.geoarc("intersect", self.layer("routes"), "-o", self.csv)
        rate = count_rows(self.csv) / run.seconds / 1e6
        report("routes alone to CSV", run, f"{rate:.2f}M rows/s", "2M rows/s", rate >= 2)

    def table(self) -> None:
        rows = 5_000_000
        run = self.geoarc("length", self.make(process_inputs.write_fixes, "fixes.csv", rows), *TRACK_OPTIONS)
        rate = rows / run.seconds / 1e6
        report("lengths from id,time,lon,lat", run, f"{rate:.2f}M rows/s", "3M rows/s", rate >= 3)

    def reshaped(self) -> None:
        """The rates leave out reading, which has its own jobs, and so are of clip, the option and writing."""
        rows = 5_000_000
        fixes, world = self.make(process_inputs.write_fixes, "fixes.csv", rows), self.folder / "world.csv"
        world.write_text('WKT\n"POLYGON ((-180 -90,180 -90,180 90,-180 90,-180 -90))"\n')
        for option in ("--by=id", "--annotate"):
            command = [self.options.geoarc, "clip", fixes, world, option, "-q", "--timing"]
            stages = subprocess.run(
                command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=True
            ).stderr
            ms = {name: float(took) for name, took in re.findall(r"^(read|total) +([\d.]+) ms", stages, re.M)}
            rate = rows / (ms["total"] - ms["read"]) / 1e3
            report(
                f"5M points in a zone, {option}",
                self.time(*command[:-1]),
                f"{rate:.1f}M rows/s once read",
                "5M rows/s",
                rate >= 5,
            )

    def inputs(self) -> None:
        """Points are the worst case for a reader, since it pays for each feature."""
        rows = 1_000_000
        table = self.make(process_inputs.write_fixes, "fixes.csv", rows)
        for extension in ("csv", "shp", "gpkg", "fgb", "geojson"):
            source = table.with_suffix(f".{extension}")
            if source != table:
                run_once([self.options.geoarc, "densify", table, "--fields", "time", "-q", "-o", source])
            run = self.geoarc(
                "bin", source, "--cell", "1", "--value", "time" if source == table else "a_time"
            )
            report(
                f"1M points and a column from .{extension}", run, f"{rows / run.seconds / 1e6:.2f}M rows/s"
            )

    def formats(self) -> None:
        """ogr2ogr converts the same rows. The time it takes only to read them is taken off."""
        if not shutil.which("ogr2ogr"):
            raise FileNotFoundError("ogr2ogr")
        job = ("intersect", self.layer("routes"), "--where", "fid < 3000")
        source = self.folder / "rows.fgb"
        run_once([self.options.geoarc, *job, "-q", "-o", source, "--lco", "SPATIAL_INDEX=NO"])
        reading = self.time("ogr2ogr", self.results / "none.csv", source, "-where", "a_fid < 0")
        counting = self.geoarc(*job, "--count")
        for extension in ("gpkg", "fgb", "shp", "geojson"):
            target = self.results / f"rows.{extension}"
            run = self.geoarc(*job, "-o", target)
            peer_s = self.time("ogr2ogr", target, source).seconds - reading.seconds
            ratio = (run.seconds - counting.seconds) / peer_s
            result = f"writing takes {ratio:.2f}x ogr2ogr's {peer_s:.2f} s"
            report(f"3,000 routes to .{extension}", run, result, "1.2x", ratio <= 1.2)

    def devices(self) -> None:
        """A fresh process on each device, with few threads and with all."""
        version = subprocess.run([self.options.geoarc, "--version"], capture_output=True, check=True).stdout
        if b"NVIDIA" not in version:
            raise FileNotFoundError("GPU")
        for names in (["rivers", "coast"], ["routes"], ["tracks"]):
            for threads in sorted({1, 2, len(os.sched_getaffinity(0))}):
                command = ["intersect", *map(self.layer, names), "--bin", "1", "-q", "-j", str(threads)]
                cpu, gpu, auto = (
                    self.time(self.options.geoarc, *map(str, command), "--device", device)
                    for device in ("cpu", "gpu", "auto")
                )
                job = f"{' x '.join(names)} in cells, -j {threads} --device auto"
                is_met = auto.seconds <= 1.2 * min(cpu.seconds, gpu.seconds)
                report(job, auto, f"CPU {cpu.seconds:.3f} s, GPU {gpu.seconds:.3f} s", "within 20%", is_met)

    def compare_capped(self, job: str, *arguments: str | Path) -> None:
        free = self.geoarc(*arguments, "-o", self.csv)
        report(job, free, f"{count_rows(self.csv):,} rows")
        want = digest(self.csv)
        capped = self.geoarc(*arguments, "-o", self.csv, "--memory", "1G")
        is_same = digest(self.csv) == want
        self.agrees &= is_same
        ratio = capped.seconds / free.seconds
        result = f"{ratio:.2f}x the time, {'the same' if is_same else '**other**'} bytes"
        report("the same, --memory 1G", capped, result, "2x, 1250 MB", ratio <= 2 and capped.peak_mb < 1250)

    def capped(self) -> None:
        coast = self.layer("coast")
        tracks = self.make(process_inputs.write_tracks, "tracks.shp", 100_000_000)
        self.compare_capped("100M arcs of tracks x coast", "intersect", tracks, coast)

    def capped_table(self) -> None:
        coast = self.layer("coast")
        fixes = self.make(process_inputs.write_fixes, "fixes.csv", 60_000_000)
        self.compare_capped("60M fixes in a table x coast", "intersect", fixes, coast, *TRACK_OPTIONS)


JOBS = {
    "demo": Bench.demo,
    "rivers": Bench.rivers,
    "routes": Bench.routes,
    "table": Bench.table,
    "results": Bench.reshaped,
    "inputs": Bench.inputs,
    "formats": Bench.formats,
    "devices": Bench.devices,
    "capped": Bench.capped,
    "capped-table": Bench.capped_table,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(JOBS)} (all)")
    parser.add_argument("--geoarc", type=Path, default=ROOT / "build/bin/geoarc", help="the program")
    parser.add_argument("--layers", type=Path, default=ROOT / "build/layers", help="from make_layers.py")
    parser.add_argument("--device", choices=("auto", "cpu", "gpu"), default="auto")
    parser.add_argument("--repeats", type=int, default=3, help="runs, of which the median counts (3)")
    options = parser.parse_args()
    if unknown := [name for name in options.jobs if name not in JOBS]:
        parser.error(f"no job is named {unknown[0]}")
    if not options.geoarc.is_file():
        parser.error(f"there is no {options.geoarc}")
    options.geoarc = options.geoarc.resolve()

    print("| Whole process | Seconds | Peak MB | Result | Target |\n|---|--:|--:|---|---|", flush=True)
    agrees = True
    for name in options.jobs or JOBS:
        with tempfile.TemporaryDirectory(prefix="geoarc-bench-") as folder:
            bench = Bench(options, Path(folder))
            try:
                JOBS[name](bench)
            except FileNotFoundError as error:
                print(f"| {name} | | | skipped: no {error.filename or error} | |", flush=True)
            agrees &= bench.agrees
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
