"""Makes the sample in this folder, or the benchmark's layers, from Debian and PyPI packages."""

import argparse
import csv
import warnings
from pathlib import Path

import airportsdata
import netCDF4
import numpy as np
import pyogrio.raw
import shapely
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

GSHHG = Path("/usr/share/gmt-gshhg")
CRUDE_LAND = Path("/usr/share/cartopy/data/shapefiles/gshhs/c/GSHHS_c_L1.shp")


def write_shapefile(path: Path, shapes: NDArray[np.object_], fields: dict[str, NDArray[np.generic]]) -> None:
    wkb, kind = shapely.to_wkb(shapes), shapes[0].geom_type
    pyogrio.raw.write(path, wkb, list(fields.values()), list(fields), geometry_type=kind, crs="EPSG:4326")
    print(f"{path}: {len(shapes):,} features")


def write_lines(path: Path, lines: list[Floats], **fields: NDArray[np.generic]) -> None:
    shapes = np.array([shapely.linestrings(line) for line in lines])
    write_shapefile(path, shapes, fields or {"id": np.arange(len(lines))})


def gshhg_lines(name: str) -> list[Floats]:
    """GMT stores lines cut into one-degree tiles, as 16-bit offsets from each tile's south-west corner."""
    with netCDF4.Dataset(GSHHG / f"binned_{name}_f.nc") as file:
        file.set_auto_mask(False)
        starts = file["Id_of_first_point_in_a_segment"][:]
        lines_in_tile = file["N_segments_in_a_bin"][:]
        axes = [file[f"Relative_{axis}_from_SW_corner_of_bin"][:] for axis in ("longitude", "latitude")]
    offsets = np.stack(axes, axis=1).astype(np.uint16)
    row, column = np.divmod(np.arange(len(lines_in_tile)).repeat(lines_in_tile), 360)
    corners = np.stack([np.where(column < 180, column, column - 360), 89 - row], axis=1)
    tile_steps = 0xFFFF
    pieces = zip(corners, np.split(offsets, starts[1:]), strict=True)
    return [(corner * tile_steps + piece) / tile_steps for corner, piece in pieces if len(piece) > 1]


def satellite_tracks(count: int = 3000, seconds_each: int = 3000) -> list[Floats]:
    """The ground track of a sun-synchronous orbit, with a fix each second, cut into half orbits."""
    period_s, inclination, solar_day_s = 6000.37, np.radians(98.5), 86400
    time_s = np.arange(count * seconds_each)
    phase = 2 * np.pi * time_s / period_s
    lon = np.degrees(np.arctan2(np.sin(phase) * np.cos(inclination), np.cos(phase)))
    lon = (lon - 360 * time_s / solar_day_s + 180) % 360 - 180
    lat = np.degrees(np.arcsin(np.sin(phase) * np.sin(inclination)))
    return np.split(np.stack([lon, lat], axis=1).round(7), count)


def weighted_sample(random: np.random.RandomState, log_weights: Floats, count: int) -> Integers:
    """Indices drawn without replacement, in ascending order."""
    return np.sort(np.argsort(log_weights + random.gumbel(size=len(log_weights)))[-count:])


def airline_network(airport_count: int, route_count: int) -> tuple[list[airportsdata.Airport], Integers]:
    """Real airports, and invented routes as pairs of their indices.

    Each airport draws a size, larger if it is international. A route's odds grow with the sizes of its
    ends and fall with its length, which gives hubs, many regional routes and a few across oceans.
    """
    random = np.random.RandomState(1)  # Unlike Generator, it gives the same stream in every NumPy version.
    airports = [airport for _, airport in sorted(airportsdata.load("IATA").items())]
    log_size = random.normal(size=len(airports)) + [2.5 * ("International" in a["name"]) for a in airports]
    chosen = weighted_sample(random, log_size, airport_count)
    airports, log_size = [airports[i] for i in chosen], log_size[chosen]

    lon, lat = np.radians([(airport["lon"], airport["lat"]) for airport in airports]).T
    i, j = np.triu_indices(airport_count, 1)
    cosine = np.sin(lat[i]) * np.sin(lat[j]) + np.cos(lat[i]) * np.cos(lat[j]) * np.cos(lon[i] - lon[j])
    length_km = 6371 * np.arccos(cosine.clip(-1, 1))
    log_odds = log_size[i] + log_size[j] - 3.12 * np.log(length_km + 900)
    routes = weighted_sample(
        random, np.where((length_km > 50) & (length_km < 15000), log_odds, -np.inf), route_count
    )
    return airports, np.stack([i[routes], j[routes]], axis=1)


def write_routes(path: Path, airports: list[airportsdata.Airport], routes: Integers) -> None:
    positions = np.array([(airport["lon"], airport["lat"]) for airport in airports])
    codes = np.array([airport["iata"] for airport in airports])[routes]
    write_lines(path, list(positions[routes]), origin=codes[:, 0], dest=codes[:, 1])


def write_flights(path: Path, airports: list[airportsdata.Airport], routes: Integers) -> None:
    """A fix every five minutes along the longer routes within Europe, at 800 km/h on one morning."""
    random = np.random.RandomState(2)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["flight", "airline", "time", "lon", "lat", "altitude"])
        for origin, dest in ((airports[i], airports[j]) for i, j in routes):
            if not all(-12 < end["lon"] < 30 and 36 < end["lat"] < 62 for end in (origin, dest)):
                continue
            lon, lat = np.radians([(end["lon"], end["lat"]) for end in (origin, dest)]).T
            ends = np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=1)
            angle = np.arccos(ends[0] @ ends[1])
            minutes = 5 * round(6371 * angle / 800 * 12)
            if minutes < 60:
                continue
            airline = random.choice(["Amber", "Cobalt", "Jade"])
            start = np.datetime64("2024-06-01T08:00:00") + np.timedelta64(random.randint(120), "m")
            for minute in range(0, minutes + 1, 5):
                x, y, z = np.sin(angle * np.array([minutes - minute, minute]) / minutes) @ ends
                position = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]).round(4)
                altitude = min(11000, 500 * min(minute, minutes - minute))
                time = f"{start + np.timedelta64(minute, 'm')}Z"
                writer.writerow([f"{origin['iata']}-{dest['iata']}", airline, time, *position, altitude])


def wavy_rings(shapes: NDArray[np.object_], step_deg: float) -> list[Floats]:
    """Each ring, with a vertex every step. A smooth shift bends the edges, and neighbours stay adjacent."""
    polygons = shapely.get_parts(shapes)
    rings = shapely.get_rings(polygons[shapely.get_type_id(polygons) == shapely.GeometryType.POLYGON])
    lines = [shapely.get_coordinates(ring) for ring in shapely.segmentize(rings, step_deg)]
    return [line + 0.2 * step_deg * np.sin(line[:, ::-1] * 2 / step_deg) for line in lines]


def cells_around(airports: list[airportsdata.Airport], count: int) -> NDArray[np.object_]:
    """Voronoi cells of some airports: small where traffic is dense, and large over oceans."""
    positions = [(airport["lon"], airport["lat"]) for airport in airports[:: len(airports) // count]]
    world = shapely.box(-179, -85, 179, 85)
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(positions), extend_to=world))
    return np.asarray(shapely.intersection(cells, world))


def write_zones(folder: Path, airports: list[airportsdata.Airport]) -> None:
    """Stand-ins for airspace, as regions under sectors, and for countries. Each ring is one closed line."""
    sectors = np.concatenate([cells_around(airports, 300), cells_around(airports, 800)])
    write_lines(folder / "sectors.shp", wavy_rings(sectors, 0.7))
    land = shapely.make_valid(shapely.from_wkb(pyogrio.raw.read(Path(__file__).with_name("coast.shp"))[2]))
    countries = shapely.intersection(cells_around(airports, 200), shapely.union_all(land))
    write_lines(folder / "land.shp", wavy_rings(countries, 0.2))


def make_sample(folder: Path) -> None:
    warnings.filterwarnings("ignore", "Non closed ring")  # Shapely closes them.
    _, _, wkb, (area_km2,) = pyogrio.raw.read(CRUDE_LAND, columns=["area"])
    land = shapely.from_wkb(wkb, on_invalid="fix")
    write_shapefile(folder / "coast.shp", land, {"area_km2": area_km2.round().astype(np.int32)})
    airports, routes = airline_network(500, 1000)
    write_routes(folder / "routes.shp", airports, routes)
    write_flights(folder / "flights.csv", airports, routes)
    with (folder / "airports.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(
            file, ["iata", "name", "lon", "lat"], extrasaction="ignore", lineterminator="\n"
        )
        writer.writeheader()
        writer.writerows(airports)


def make_benchmark(folder: Path) -> None:
    for layer, source in {"coast": "GSHHS", "rivers": "river", "borders": "border"}.items():
        write_lines(folder / f"{layer}.shp", gshhg_lines(source))
    airports, routes = airline_network(3200, 18858)
    write_routes(folder / "routes.shp", airports, routes)
    write_zones(folder, airports)
    write_lines(folder / "tracks.shp", satellite_tracks())


def main() -> None:
    makers = {"sample": make_sample, "benchmark": make_benchmark}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layers", choices=makers)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    makers[arguments.layers](arguments.folder)


if __name__ == "__main__":
    main()
