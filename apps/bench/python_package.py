"""Times the Python package beside the C++ API, shapely and pyproj, and prints a Markdown table."""

import argparse
import statistics
import subprocess
import time
from collections.abc import Callable, Sized
from pathlib import Path
from typing import Any

import geoarc
import geopandas
import numpy as np
import pyproj
import shapely

Timing = tuple[int, float]  # Rows and seconds.


def timed(work: Callable[[], Sized], repeats: int) -> Timing:
    """The median of warm calls; or with no repeats, the first call."""
    seconds = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        rows = len(work())
        seconds.append(time.perf_counter() - start)
    return rows, statistics.median(seconds[1:] or seconds)


def in_cpp(job: str, options: argparse.Namespace) -> Timing:
    command = [options.bench, job, "--layers", options.layers, "--device", "cpu", "--no-peers"]
    text = subprocess.check_output([*command, "--repeats", str(options.repeats)], text=True)
    cells = next(line for line in text.splitlines() if line.startswith(f"| {job} |")).split("|")
    return int(cells[3]), float(cells[5]) / 1000


def as_arrays(frame: Any) -> geoarc.Lines:
    _, coordinates, offsets = shapely.to_ragged_array(frame.geometry)
    return geoarc.Lines(coordinates, *offsets)


def in_shapely(a: Any, b: Any) -> Sized:
    a, b = a.geometry.to_numpy(), b.geometry.to_numpy()
    of_a, of_b = shapely.STRtree(b).query(a, predicate="intersects")
    parts: Sized = shapely.get_parts(shapely.intersection(a[of_a], b[of_b]))
    return parts


def report(job: str, timings: dict[str, Timing]) -> None:
    first = next(iter(timings.values()))[1]
    for name, (rows, seconds) in timings.items():
        print(f"| {job} | {name} | {rows} | {1000 * seconds:.1f} | {seconds / first:.3g}x |", flush=True)


def time_arrays(name: str, a: Any, b: Any, options: argparse.Namespace) -> None:
    engine, lines = geoarc.Engine("cpu"), (as_arrays(a), as_arrays(b))

    def all_columns() -> Sized:
        return np.asarray(dict(geoarc.intersect(*lines, engine=engine))["lon"])

    timings = {
        "C++": in_cpp(name, options),
        "NumPy": timed(lambda: geoarc.intersect(*lines, engine=engine)["lon"], options.repeats),
        "NumPy, reading every derived column": timed(all_columns, options.repeats),
    }
    report(name, timings)


def time_frames(name: str, a: Any, b: Any, options: argparse.Namespace) -> None:
    engine = geoarc.Engine("cpu")
    timings = {
        "GeoDataFrames": timed(lambda: geoarc.intersect(a, b, engine=engine), options.repeats),
        "shapely's STRtree.query and intersection (planar), one call": timed(lambda: in_shapely(a, b), 0),
    }
    report(name, timings)


def time_distances(options: argparse.Namespace) -> None:
    engine, geod = geoarc.Engine("cpu"), pyproj.Geod(a=geoarc.EARTH_RADIUS, f=0)
    lon1, lat1, lon2, lat2 = np.random.default_rng(1).uniform(-1, 1, (4, 10**6)) * [[180], [90], [180], [90]]
    timings = {
        "NumPy": timed(lambda: geoarc.distance(lon1, lat1, lon2, lat2, engine=engine), options.repeats),
        "pyproj's Geod.inv on the sphere": timed(lambda: geod.inv(lon1, lat1, lon2, lat2)[2], 1),
    }
    report("distance", timings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["arrays", "frames", "distance"])
    parser.add_argument("--layers", type=Path, default="build/layers")
    parser.add_argument("--bench", type=Path, default="build/bin/geoarc-bench")
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    print(
        "| job | contender | rows | warm median, ms | against the group's first row |\n|---|---|--:|--:|--:|"
    )
    if options.only != "distance":
        rivers, coast = (geopandas.read_file(options.layers / f"{name}.shp") for name in ("rivers", "coast"))
        if options.only != "frames":
            time_arrays("rivers-x-coast", rivers, coast, options)
            time_arrays("routes-x-coast", geopandas.read_file(options.layers / "routes.shp"), coast, options)
        if options.only != "arrays":
            time_frames("rivers-x-coast", rivers, coast, options)
    if options.only in (None, "distance"):
        time_distances(options)


if __name__ == "__main__":
    main()
