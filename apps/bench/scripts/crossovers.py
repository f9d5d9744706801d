"""Times whole runs of `geoarc intersect` and `gmt x2sys_cross` on the same fixes, as text files."""

import argparse
import os
import resource
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pyogrio.raw
import shapely


@dataclass
class Timing:
    rows: int
    wall_s: float
    cpu_s: float


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_once(command: list[str], folder: Path) -> Timing:
    environment = os.environ | {"X2SYS_HOME": str(folder), "GMT_USERDIR": str(folder)}
    start_s, start_cpu_s = time.perf_counter(), children_cpu_s()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    wall_s, cpu_s = time.perf_counter() - start_s, children_cpu_s() - start_cpu_s
    if done.returncode != 0:
        raise SystemExit(done.stderr.decode())
    rows = sum(not line.startswith((b"#", b">", b"kind,")) for line in done.stdout.splitlines())
    return Timing(rows, wall_s, cpu_s)


def median_run(command: list[str], folder: Path) -> Timing:
    """Of seven runs, or of as many as start within five seconds."""
    runs: list[Timing] = []
    while len(runs) < 7 and sum(run.wall_s for run in runs) < 5:
        runs.append(run_once(command, folder))
    walls, cpus = [run.wall_s for run in runs], [run.cpu_s for run in runs]
    return Timing(runs[0].rows, statistics.median(walls), statistics.median(cpus))


def compare(job: str, tracks: list[list[str]], program: Path, with_gmt: bool) -> None:
    """Each fix is "lon lat z". One track is crossed with itself, and several with each other."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = [",".join([str(i), *fix.split()]) for i, track in enumerate(tracks) for fix in track]
        (folder / "all.csv").write_text("\n".join(["track,lon,lat,depth", *rows, ""]))
        pairs, scope = ("within", "-Qi") if len(tracks) == 1 else ("between", "-Qe")
        options = ["--track-id", "track", "--values", "depth", "--pairs", pairs, "-q"]
        ours = median_run([str(program), "intersect", "all.csv", *options], folder)
        print(f"| {job} | geoarc | {ours.rows} | {ours.wall_s:.3f} | {ours.cpu_s:.3f} | |", flush=True)
        if not with_gmt:
            return
        files = [f"track{i}.geoz" for i in range(len(tracks))]
        for file, track in zip(files, tracks, strict=True):
            (folder / file).write_text("\n".join(["lon lat z", *track, ""]))
        run_once(["gmt", "x2sys_init", "TAG", "-Dgeoz", "-Egeoz", "-Gg", "-Rg"], folder)
        peer = median_run(["gmt", "x2sys_cross", *files, "-TTAG", scope], folder)
        times = f"{peer.wall_s:.3f} | {peer.cpu_s:.3f} | {peer.cpu_s / ours.wall_s:.1f}x"
        print(f"| {job} | GMT | {peer.rows} | {times} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--geoarc", type=Path, default=Path("build/bin/geoarc"), help="the program")
    parser.add_argument("--layers", type=Path, default=Path("build/layers"), help="make_layers.py's folder")
    parser.add_argument("--ship", type=Path, help="GMT's tut_ship.xyz, or another table of lon, lat, depth")
    parser.add_argument("--tracks", type=int, default=100, help="how many satellite tracks (100); 0 for none")
    parser.add_argument("--no-peers", action="store_true", help="time geoarc alone")
    arguments = parser.parse_args()
    jobs = {}
    if arguments.ship:
        jobs["ship"] = [arguments.ship.read_text().splitlines()]
    if arguments.tracks > 0:
        wkb = pyogrio.raw.read(arguments.layers / "tracks.shp", max_features=arguments.tracks)[2]
        lines = [shapely.get_coordinates(line).tolist() for line in shapely.from_wkb(wkb)]
        jobs[f"{len(lines)} tracks"] = [[f"{lon} {lat} {lat:.1f}" for lon, lat in line] for line in lines]
    print("| job | contender | rows | wall, s | CPU, s | its CPU time against geoarc's wall time |")
    print("|---|---|--:|--:|--:|--:|")
    for job, tracks in jobs.items():
        compare(job, tracks, arguments.geoarc.resolve(), not arguments.no_peers)


if __name__ == "__main__":
    main()
