"""Times overlay beside CDO, spherely and exactextract, each on one thread, and prints a Markdown table."""

import argparse
import contextlib
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import exactextract
import geoarc
import geopandas
import netCDF4
import numpy as np
import shapely
import spherely
from exactextract.raster import NumPyRasterSource

QUARTER_DEGREES = (
    "gridtype=lonlat\nxsize=1440\nysize=720\nxfirst=-179.875\nxinc=0.25\nyfirst=-89.875\nyinc=0.25\n"
)


def cpu_s(work: Callable[[], object]) -> float:
    """With that of child processes. The median of five runs, or of as many as start within five seconds."""

    def clock() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    runs: list[float] = []
    while len(runs) < 5 and sum(runs) < 5:
        start = clock()
        work()
        runs.append(clock() - start)
    return statistics.median(runs)


def command(*words: object) -> Callable[[], object]:
    return lambda: subprocess.run(list(map(str, words)), check=True)


def report(job: str, ours_s: float, peer: str, peer_s: float) -> None:
    print(f"| {job} | {ours_s:.3f} | {peer} | {peer_s:.3f} | {peer_s / ours_s:.1f}x |", flush=True)


def write_mesh(name: str, folder: Path, programs: Path) -> tuple[Path, geoarc.Polygons]:
    """As a SCRIP file, and as rings."""
    content = subprocess.check_output([programs / "geoarc-bench", "--print-layer", name])
    cells = int(np.frombuffer(content, np.int64, 1)[0])
    offsets = np.frombuffer(content, np.int64, cells + 1, 8)
    vertices = np.frombuffer(content, np.float64, offset=8 + offsets.nbytes).reshape(-1, 2)
    counts = np.diff(offsets)[:, None] - 1
    corners = offsets[:-1, None] + np.minimum(np.arange(counts.max()), counts - 1)
    with netCDF4.Dataset(folder / f"{name}.nc", "w", format="NETCDF3_64BIT_OFFSET") as file:
        file.set_fill_off()
        sizes = {"grid_size": cells, "grid_corners": corners.shape[1], "grid_rank": 1}
        for dimension, size in sizes.items():
            file.createDimension(dimension, size)
        file.createVariable("grid_dims", "i4", ["grid_rank"])
        file.createVariable("grid_imask", "i4", ["grid_size"])
        for axis in ("lon", "lat"):
            file.createVariable(f"grid_center_{axis}", "f8", ["grid_size"]).units = "degrees"
            file.createVariable(f"grid_corner_{axis}", "f8", ["grid_size", "grid_corners"]).units = "degrees"
        file["grid_dims"][:], file["grid_imask"][:] = cells, 1
        for axis, values in zip(("lon", "lat"), vertices.T, strict=True):
            file[f"grid_corner_{axis}"][:] = values[corners]
            file[f"grid_center_{axis}"][:] = values[offsets[:-1]]  # Conservative weights do not use them.
    return folder / f"{name}.nc", geoarc.Polygons(vertices, offsets)


def compare_with_cdo(folder: Path, programs: Path, engine: geoarc.Engine) -> None:
    (ico7, ico7_rings), (ne120, ne120_rings) = (
        write_mesh(name, folder, programs) for name in ("ico7", "ne120")
    )
    (folder / "grid.txt").write_text(QUARTER_DEGREES)

    def compare(job: str, files: list[object], in_memory: Callable[[], object], cdo_target: Path) -> None:
        command("cdo", "-s", "-f", "nc", f"const,1,{files[0]}", folder / "one.nc")()
        peer_s = cpu_s(
            command("cdo", "-s", "-P", 1, f"gencon,{cdo_target}", folder / "one.nc", folder / "cdo.nc")
        )
        report(
            f"{job}, in memory",
            cpu_s(in_memory),
            "CDO",
            peer_s,
        )
        options = [
            "--device",
            "cpu",
            "-j1",
            "-q",
            "--overwrite",
            "--lco",
            "CONVENTION=SCRIP",
            "-o",
            folder / "map.nc",
        ]
        report(
            f"{job}, files to file",
            cpu_s(command(programs / "geoarc", "overlay", *files, *options)),
            "CDO",
            peer_s,
        )

    overlay = partial(geoarc.overlay, a_edges="arc", engine=engine)
    compare("ico7 to ne120", [ico7, ne120], lambda: overlay(ico7_rings, ne120_rings, b_edges="arc"), ne120)
    compare(
        "ne120 to 0.25 degree",
        [ne120, "grid:0.25"],
        lambda: overlay(ne120_rings, "grid:0.25"),
        folder / "grid.txt",
    )


def read_polygons(path: Path) -> Any:
    """The benchmark's own layers have each ring as a line."""
    shapes = geopandas.read_file(path, on_invalid="fix").geometry
    return (
        shapes
        if shapes.geom_type.iloc[0] != "LineString"
        else geopandas.GeoSeries([shapely.Polygon(line.coords) for line in shapes], crs=4326)
    )


def in_spherely(a: Any, b: Any) -> object:
    """It has no index, so shapely finds the pairs. The polygons that it refuses are left out."""

    def converted(shapes: Any) -> Any:
        geographies = np.full(len(shapes), None)
        for i, wkb in enumerate(shapely.to_wkb(shapes)):
            with contextlib.suppress(ValueError, RuntimeError):
                geographies[i] = spherely.from_wkb(wkb)
        return geographies

    of_a, of_b = shapely.STRtree(b).query(a)
    a, b = converted(a)[of_a], converted(b)[of_b]
    kept = spherely.is_geography(a) & spherely.is_geography(b)
    return spherely.area(spherely.intersection(a[kept], b[kept]))


def compare_on_polygons(countries: Any, airspaces: Any, engine: geoarc.Engine) -> None:
    a, b = countries.to_numpy(), airspaces.to_numpy()
    ours_s = cpu_s(lambda: geoarc.overlay(a, b, edges="arc", no_geometry=True, engine=engine))
    report("countries x airspaces", ours_s, "spherely", cpu_s(lambda: in_spherely(a, b)))
    raster = NumPyRasterSource(np.ones((720, 1440)), -180, -90, 180, 90)
    frame = geopandas.GeoDataFrame(geometry=countries)
    ours_s = cpu_s(lambda: geoarc.overlay(a, "grid:0.25", no_geometry=True, engine=engine))
    peer_s = cpu_s(lambda: exactextract.exact_extract(raster, frame, ["cell_id", "coverage"]))
    report("countries x 0.25 degree", ours_s, "exactextract", peer_s)


def time_large_job(folder: Path, programs: Path) -> None:
    files = [write_mesh(name, folder, programs)[0] for name in ("ne2048", "ne817")]
    options = ["--memory", "8G", "--timing", "--overwrite", "-o", folder / "map.nc"]
    seconds = cpu_s(command(programs / "geoarc", "overlay", *files, *options))
    print(f"{seconds:.1f} s of CPU time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path("build/bin"), help="geoarc's folder")
    parser.add_argument("--countries", type=Path, default=Path("build/layers/land.shp"))
    parser.add_argument("--airspaces", type=Path, default=Path("build/layers/sectors.shp"))
    parser.add_argument("--large", action="store_true", help="only 25M cells to 4M (needs 7 GB in TMPDIR)")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.large:
            return time_large_job(Path(folder), options.programs)
        print("| job | geoarc, CPU s | peer | its CPU s | ratio |\n|---|--:|---|--:|--:|")
        engine = geoarc.Engine("cpu", threads=1)
        compare_with_cdo(Path(folder), options.programs, engine)
        compare_on_polygons(read_polygons(options.countries), read_polygons(options.airspaces), engine)


if __name__ == "__main__":
    main()
