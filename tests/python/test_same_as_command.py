"""Each verb gives the command line's rows, bit for bit."""

import io
import os
import subprocess
from contextlib import suppress

import geoarc
import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
from conftest import DATA

COMMAND = os.environ.get("GEOARC_COMMAND")
pytestmark = pytest.mark.skipif(not COMMAND, reason="GEOARC_COMMAND does not name the command")


def read_csv(source):
    """Older versions of pandas round numbers wrongly."""
    table = pd.read_csv(source, dtype=object)
    for name in table:
        with suppress(ValueError):
            table[name] = table[name].astype(float)
    return table


def command(line, folder=DATA):
    text = subprocess.run(
        [COMMAND, *line.split(), "-q"], cwd=folder, check=True, stdout=subprocess.PIPE
    ).stdout
    return read_csv(io.BytesIO(text))


def assert_same(got, want):
    assert len(want) > 0
    for name, column in want.items():
        if name.endswith("_time"):
            assert (got[name] - pd.to_datetime(column, format="ISO8601")).abs().max() <= pd.Timedelta("1ms")
        elif pd.api.types.is_numeric_dtype(column):
            column = column.fillna(0) if name in ("side", "direction") else column
            np.testing.assert_array_equal(got[name].to_numpy(float, na_value=np.nan), column, name)
        else:
            assert list(got[name]) == list(column), name


@pytest.fixture(scope="module")
def airports():
    table = read_csv(DATA / "airports.csv")
    table.index += 1
    return geopandas.GeoDataFrame(table, geometry=geopandas.points_from_xy(table.lon, table.lat), crs=4326)


CASES = {
    "intersect routes.shp coast.shp --measures": lambda r, c, p: geoarc.intersect(r, c, measures=True),
    "intersect routes.shp --kind touch,overlap": lambda r, c, p: geoarc.intersect(
        r, kind=["touch", "overlap"]
    ),
    "intersect routes.shp --min-angle 80 --pairs between": (
        lambda r, c, p: geoarc.intersect(r, min_angle=80, pairs="between")
    ),
    "length coast.shp --radius 1000": lambda r, c, p: geoarc.length(c, radius=1000).reset_index(names="fid"),
    "length routes.shp --ellipsoid WGS84": (
        lambda r, c, p: geoarc.length(r, ellipsoid="WGS84").reset_index(names="fid")
    ),
    "nearest airports.csv coast.shp --within 50km": lambda r, c, p: geoarc.nearest(p, c, within=50e3),
    "on-arc airports.csv routes.shp --tolerance 5km": lambda r, c, p: geoarc.on_arc(p, r, tolerance=5e3),
    "clip routes.shp coast.shp": lambda r, c, p: geoarc.clip(r, c, edge_error=1e4),
    "clip routes.shp coast.shp --total": lambda r, c, p: geoarc.clip(r, c, total=True).reset_index(
        names="b_fid"
    ),
    "clip airports.csv coast.shp": lambda r, c, p: geoarc.clip(p, c),
    "bin routes.shp --cell 10 --bbox 170,-50,-100,50": lambda r, c, p: geoarc.bin(
        r, 10, bbox=(170, -50, -100, 50)
    ),
    "intersect routes.shp coast.shp --snap 30km": lambda r, c, p: geoarc.intersect(r, c, snap=3e4),
    "intersect routes.shp coast.shp --b-snap 50km": lambda r, c, p: geoarc.intersect(r, geoarc.snap(c, 5e4)),
    "nearest airports.csv coast.shp --snap 30km": lambda r, c, p: geoarc.nearest(
        p, geoarc.Index(c), snap=3e4
    ),
    "clip airports.csv coast.shp --snap 30km": lambda r, c, p: geoarc.clip(p, c, snap=3e4),
    "length coast.shp --snap 50km": lambda r, c, p: geoarc.length(c, snap=5e4).reset_index(names="fid"),
    "bin airports.csv --cell 2 --snap 90km": lambda r, c, p: geoarc.bin(p, 2, snap=9e4),
    "intersect routes.shp coast.shp": lambda r, c, p: geoarc.intersect(geoarc.Index(r), geoarc.Index(c)),
    "nearest airports.csv coast.shp": lambda r, c, p: geoarc.nearest(p, geoarc.Index(c)),
    "on-arc airports.csv routes.shp": lambda r, c, p: geoarc.on_arc(p, geoarc.Index(r)),
    "bin airports.csv --cell 30 --value lat": lambda r, c, p: geoarc.bin(p, 30, value="lat"),
}


@pytest.mark.parametrize("line", CASES)
def test_verb(line, routes, coast, airports):
    assert_same(CASES[line](routes, coast, airports), command(line))


IN_RADIANS = {
    "intersect fixes.csv --track-id ship --measures --min-angle 1": (
        lambda t, p, c: geoarc.intersect(t, measures=True, min_angle=1, radians=True)
    ),
    "intersect fixes.csv --track-id ship --snap 200km": (
        lambda t, p, c: geoarc.intersect(t, snap=2e5, radians=True)
    ),
    "length fixes.csv --track-id ship": (
        lambda t, p, c: geoarc.length(t, radians=True).reset_index(names="track").reset_index(names="fid")
    ),
    "intersect fixes.csv coast.shp --track-id ship": lambda t, p, c: geoarc.intersect(t, c, radians=True),
    "clip fixes.csv coast.shp --track-id ship": lambda t, p, c: geoarc.clip(t, c, radians=True),
    "clip fixes.csv coast.shp": lambda t, p, c: geoarc.clip(p, c, radians=True),
    "nearest fixes.csv coast.shp": lambda t, p, c: geoarc.nearest(p, geoarc.Index(c), radians=True),
    "bin fixes.csv --cell 10": lambda t, p, c: geoarc.bin(p, 10, radians=True),
}


@pytest.mark.parametrize("line", IN_RADIANS)
def test_radians(line, coast, tmp_path):
    fixes = pd.DataFrame(np.random.default_rng(1).uniform(0, 1, (40, 2)), range(1, 41), ["lon", "lat"])
    fixes["ship"] = ["Ada", "Bo"] * 20
    fixes.to_csv(tmp_path / "fixes.csv", index=False)
    for path in DATA.glob("coast.*"):
        (tmp_path / path.name).symlink_to(path)
    points = geopandas.GeoSeries.from_xy(fixes.lon, fixes.lat)
    got = IN_RADIANS[line](geoarc.tracks(fixes, "ship", radians=True), points, coast)
    assert_same(got, command(f"{line} --radians", tmp_path))
    assert getattr(got, "crs", None) is None


def test_densify(routes, coast):
    for name, frame in [("routes", routes), ("coast", coast)]:
        want = shapely.from_wkt(command(f"densify {name}.shp --edge-error 5000").WKT)
        got = geoarc.densify(frame, edge_error=5000)
        np.testing.assert_array_equal(shapely.get_coordinates(got.geometry), shapely.get_coordinates(want))
        assert list(shapely.get_num_geometries(got.geometry)) == list(shapely.get_num_geometries(want))
        pd.testing.assert_frame_equal(got.drop(columns="geometry"), frame.drop(columns="geometry"))


def test_tracks(tmp_path):
    random = np.random.default_rng(1)
    fixes = pd.DataFrame(random.uniform(0, 1, (200, 3)), columns=["lon", "lat", "depth"])
    fixes["ship"] = random.choice(["Ada", "Bo", "Cy"], 200)
    fixes["when"] = pd.to_datetime(1.7e9 + 60 * random.permutation(200), unit="s", utc=True)
    fixes.to_csv(tmp_path / "fixes.csv", index=False)
    tracks = geoarc.tracks(fixes, "ship", "when", values=["depth"], max_gap=8e4, max_gap_time="8min")
    options = "--track-id ship --time when --values depth --max-gap 80km --max-gap-time 8min --max-dt 1h"
    assert_same(geoarc.intersect(tracks, max_dt="1h"), command(f"intersect fixes.csv {options}", tmp_path))
