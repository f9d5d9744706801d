"""Times the Python package beside the C++ API, shapely and pyproj, and prints Markdown tables."""

import argparse
import gc
import statistics
import subprocess
import time
import timeit
from collections import defaultdict
from collections.abc import Callable, Sized
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import geoarc
import geopandas
import numpy as np
import pyarrow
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

    tables = [pyarrow.table(frame[["geometry"]].to_arrow(geometry_encoding="geoarrow")) for frame in (a, b)]
    timings = {
        "C++": in_cpp(name, options),
        "GeoArrow": timed(lambda: geoarc.intersect(*tables, engine=engine)["lon"], options.repeats),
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
    kept = geoarc.Index(b, engine=engine)
    timings["GeoDataFrame and a kept Index"] = timed(lambda: geoarc.intersect(a, kept), options.repeats)
    report(name, timings)


def time_real_layers(options: argparse.Namespace) -> None:
    rivers, routes, coast = (
        geopandas.read_file(options.layers / f"{name}.shp") for name in ("rivers", "routes", "coast")
    )
    print("| job | contender | rows | warm median, ms | against the group's first row |")
    print("|---|---|--:|--:|--:|")
    if options.only != "frames":
        time_arrays("rivers-x-coast", rivers, coast, options)
        time_arrays("routes-x-coast", routes, coast, options)
    if options.only != "arrays":
        time_frames("rivers-x-coast", rivers, coast, options)


class Scene:
    """Two layers of random walks, points and round zones, each of about `size` arcs or points."""

    def __init__(self, size: int) -> None:
        random, self.step = np.random.default_rng(1), 40 / np.sqrt(size)  # All sizes are as crowded.
        starts = random.uniform(-20, 20, (2, size // 10, 1, 2))
        walks = starts + np.cumsum(random.uniform(-0.5, 0.5, (2, size // 10, 11, 2)) * self.step, axis=2)
        points = random.uniform(-20, 20, (size, 2))
        centres = shapely.points(points[: max(size // 100, 1)])
        zones = shapely.buffer(centres, 3 * self.step, quad_segs=min(size // 4, 25))
        shapes = (*shapely.linestrings(walks), shapely.points(points), zones)
        self.frames = [geopandas.GeoDataFrame(geometry=layer, crs=4326) for layer in shapes]
        _, rings, offsets = shapely.to_ragged_array(zones)
        self.arrays: list[Any] = [*map(as_arrays, self.frames[:2]), points, geoarc.Polygons(rings, *offsets)]
        self.ends = random.uniform(-1, 1, (4, size)) * [[180], [90], [180], [90]]


class Verb(NamedTuple):
    name: str
    run: Callable[..., Any]  # Takes a, b, points and zones.
    peer_name: str
    peer: Callable[..., Any]  # Takes the same, as frames.


def pairs(a: Any, b: Any, **how: Any) -> Any:
    """With a new tree each time, which sjoin would keep."""
    return shapely.STRtree(b.geometry.array).query(a.geometry.array, **how)


def pieces(a: Any, b: Any) -> Any:
    of_a, of_b = pairs(a, b, predicate="intersects")
    return shapely.intersection(a.geometry.array[of_a], b.geometry.array[of_b])


def verbs(scene: Scene, engine: geoarc.Engine) -> list[Verb]:
    on: dict[str, Any] = {"engine": engine}
    geod, reach = pyproj.Geod(a=geoarc.EARTH_RADIUS, f=0), scene.step / 10
    reach_m = geoarc.distance(0, 0, reach, 0)
    added = len(geoarc.densify(scene.arrays[0], **on).coordinates) / len(scene.arrays[0].coordinates)
    lon, lat = scene.arrays[2].T
    # fmt: off
    return [
        Verb("intersect", lambda a, b, p, z: geoarc.intersect(a, b, **on),
             "STRtree, intersection*", lambda a, b, p, z: pieces(a, b)),
        Verb("length", lambda a, b, p, z: geoarc.length(a, **on),
             "Geod.line_lengths", lambda a, b, p, z: geod.line_lengths(*scene.arrays[0].coordinates.T)),
        Verb("nearest", lambda a, b, p, z: geoarc.nearest(p, a, **on),
             "STRtree.query_nearest*", lambda a, b, p, z: shapely.STRtree(a.geometry.array).query_nearest(
                 p.geometry.array, return_distance=True, all_matches=False)),
        Verb("on_arc", lambda a, b, p, z: geoarc.on_arc(p, a, tolerance=reach_m, **on),
             "STRtree dwithin*", lambda a, b, p, z: pairs(a, p, predicate="dwithin", distance=reach)),
        Verb("clip lines", lambda a, b, p, z: geoarc.clip(a, z, **on),
             "STRtree, intersection*", lambda a, b, p, z: pieces(z, a)),
        Verb("clip points", lambda a, b, p, z: geoarc.clip(p, z, **on),
             "STRtree intersects*", lambda a, b, p, z: pairs(z, p, predicate="intersects")),
        Verb("bin", lambda a, b, p, z: geoarc.bin(p, 1, **on),
             "histogram2d", lambda a, b, p, z: np.histogram2d(lon, lat, 40, [[-20, 20]] * 2)),
        Verb("densify", lambda a, b, p, z: geoarc.densify(a, **on),
             "segmentize*", lambda a, b, p, z: a.geometry.segmentize(0.45 * scene.step / added)),
        Verb("distance", lambda a, b, p, z: geoarc.distance(*scene.ends, **on),
             "Geod.inv", lambda a, b, p, z: geod.inv(*scene.ends)),
    ]
    # fmt: on


def quick_ms(work: Callable[[], Any]) -> float:
    """The median of warm calls that fill 0.1 s, and of at least three; or a first call that is over 0.3 s."""
    seconds = [timeit.timeit(work, "gc.enable()", number=1, globals={"gc": gc})]
    while seconds[0] < 0.3 and (len(seconds) < 4 or sum(seconds[1:]) < 0.1):
        seconds.append(timeit.timeit(work, "gc.enable()", number=1, globals={"gc": gc}))
    return 1000 * statistics.median(seconds[1:] or seconds)


def time_verbs(sizes: list[int]) -> None:
    engine, rows = geoarc.Engine("cpu"), defaultdict(list)
    for scene in map(Scene, sizes):
        for verb in verbs(scene, engine):
            calls = [(verb.run, scene.arrays), (verb.run, scene.frames), (verb.peer, scene.frames)]
            times = [f"{float(f'{quick_ms(partial(call, *inputs)):.3g}'):g}" for call, inputs in calls]
            if verb.name == "distance":
                times[1] = "-"
            rows[verb.name, verb.peer_name].append(" / ".join(times))
    print("Milliseconds from NumPy / from GeoDataFrames / for the peer. A peer with * is planar.\n")
    print(f"| verb | peer | {' | '.join(f'{size:,} arcs or points' for size in sizes)} |")
    print("|---|---|" + "--:|" * len(sizes))
    for names, cells in rows.items():
        print(f"| {' | '.join([*names, *cells])} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["arrays", "frames", "verbs"])
    parser.add_argument("--layers", type=Path, default="build/layers")
    parser.add_argument("--bench", type=Path, default="build/bin/geoarc-bench")
    parser.add_argument("--repeats", type=int, default=7, help="for the real layers")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 10_000, 500_000], help="for the verbs")
    options = parser.parse_args()
    if options.only != "verbs":
        time_real_layers(options)
        print()
    if options.only in (None, "verbs"):
        time_verbs(options.sizes)


if __name__ == "__main__":
    main()
